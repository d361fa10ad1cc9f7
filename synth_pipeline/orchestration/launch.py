"""Run a job in this process, as the command does."""

import logging
import os
from collections.abc import Callable
from contextlib import nullcontext

import dagster as dg

from synth_pipeline.errors import InputError
from synth_pipeline.gate.card import Card
from synth_pipeline.orchestration.context import BAD_INPUT, asset_key
from synth_pipeline.settings import Settings
from synth_pipeline.store.run import StoredRun


class Crash(Exception):
    """A step failed for a reason other than its input or the verdict."""


def _progress_logger(on_step: Callable[[str], None]) -> dg.LoggerDefinition:
    """A logger that prints nothing, and reports each step as it starts."""

    class Steps(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            event = getattr(record, "dagster_event", None)
            if event and event.is_step_start:
                on_step(event.step_key.rpartition("__")[2])

    logger = logging.Logger("synth_pipeline.progress")
    logger.addHandler(Steps())
    return dg.LoggerDefinition(lambda _: logger)


def launch(
    definitions: dg.Definitions, job: str, settings: Settings, on_step: Callable[[str], None]
) -> Card:
    """Run to the verdict and give the scorecard. With `DAGSTER_HOME` set, the UI shows the run."""
    quiet = dg.Definitions.merge(
        definitions, dg.Definitions(loggers={"progress": _progress_logger(on_step)})
    )
    with dg.DagsterInstance.get() if os.environ.get("DAGSTER_HOME") else nullcontext() as instance:
        result = quiet.resolve_job_def(job).execute_in_process(
            {"loggers": {"progress": {}}}, instance, raise_on_error=False
        )
    failures = [event.step_failure_data for event in result.get_step_failure_events()]
    for failure in (failure.user_failure_data for failure in failures):
        if failure and BAD_INPUT in failure.metadata and failure.metadata[BAD_INPUT].value:
            raise InputError(failure.description)
    made = {event.asset_key for event in result.get_asset_materialization_events()}
    card = StoredRun(settings, result.run_id).history.latest(run_id=result.run_id)
    if card and asset_key(settings, "scorecard" if card.verdict == "block" else "release") in made:
        return card
    raise Crash("\n".join(failure.error_display_string for failure in failures))
