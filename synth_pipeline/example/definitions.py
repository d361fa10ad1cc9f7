"""What `workspace.yaml` loads. Results go to out/flights, below the working folder."""

import os

from synth_pipeline.example.project import example_definitions, example_settings

defs = example_definitions(example_settings(os.path.abspath("out/flights")))
