"""What `workspace.yaml` loads. Results go to out/flights, below the working folder."""

import os

import dagster as dg

from synth_pipeline.example.project import example_definitions, example_settings

defs = dg.Definitions.merge(
    example_definitions(example_settings(os.path.abspath("out/flights"))),
    dg.Definitions(executor=dg.in_process_executor),  # the tables are small
)
