"""The example as a Dagster project: a generator asset, and the evaluation that follows it."""

from pathlib import Path

import dagster as dg
from pydantic import Field

from synth_pipeline.orchestration.definitions import definitions_for
from synth_pipeline.settings import Settings
from synth_pipeline.settings.files import load_settings
from synth_pipeline.steps import resolve_settings
from synth_pipeline.store.folder import Folder
from synth_pipeline.store.run import out_folder

JOB = "retrain_and_evaluate"
_CANDIDATE = "generator/candidate.parquet"


def example_settings(out: str) -> Settings:
    synthetic = {"path": Folder(out).address(_CANDIDATE), "deps": ["generator/sample"]}
    given = load_settings(Path(__file__).with_name("evaluation.yaml"))
    return resolve_settings(given | {"synthetic": synthetic, "out": out})


def example_definitions(settings: Settings, bad: bool = False) -> dg.Definitions:
    is_bad = bad

    class GeneratorConfig(dg.Config):
        bad: bool = Field(is_bad, description="Make a candidate that should be blocked.")
        seed: int = 0

    @dg.asset(key=["generator", "sample"], group_name="generator", kinds={"pandas"})
    def sample(config: GeneratorConfig) -> dg.MaterializeResult:
        """New aircraft and their flights, from a small model of the source."""
        import pandas as pd

        from synth_pipeline.example.generator import generate

        made = generate(pd.read_parquet(settings.source.path), config.seed, config.bad)
        with out_folder(settings).writing(_CANDIDATE) as file:
            made.to_parquet(file, index=False)
        return dg.MaterializeResult(metadata={"dagster/row_count": len(made), "bad": config.bad})

    job = dg.define_asset_job(JOB, description="Samples a new candidate, then gates it.")
    return dg.Definitions.merge(
        definitions_for(settings), dg.Definitions(assets=[sample], jobs=[job])
    )
