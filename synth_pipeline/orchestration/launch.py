"""Run a job in this process, as the command does."""

import logging
import os
from collections.abc import Callable

import dagster as dg

from synth_pipeline.errors import InputError
from synth_pipeline.faults import MachineFault
from synth_pipeline.gate.card import Card
from synth_pipeline.orchestration.context import BAD_INPUT, asset_key
from synth_pipeline.settings import Settings
from synth_pipeline.store.history import History
from synth_pipeline.store.run import out_folder

_INTERRUPTED = "DagsterExecutionInterruptedError"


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


def _instance() -> dg.DagsterInstance:
    if not os.environ.get("DAGSTER_HOME"):
        return dg.DagsterInstance.ephemeral()
    try:
        return dg.DagsterInstance.get()
    except dg.DagsterInvariantViolationError as error:
        raise InputError(str(error)) from None


def launch(
    definitions: dg.Definitions, job: str, settings: Settings, on_step: Callable[[str], None]
) -> Card:
    """Run to the verdict and give the scorecard. With `DAGSTER_HOME` set, the UI shows the run."""
    quiet = dg.Definitions.merge(
        definitions, dg.Definitions(loggers={"progress": _progress_logger(on_step)})
    )
    with _instance() as instance:
        result = quiet.resolve_job_def(job).execute_in_process(
            {"loggers": {"progress": {}}}, instance, raise_on_error=False
        )
    failures = [event.step_failure_data for event in result.get_step_failure_events()]
    for failure in (failure.user_failure_data for failure in failures):
        if failure and BAD_INPUT in failure.metadata and failure.metadata[BAD_INPUT].value:
            raise InputError(failure.description)
    made = {event.asset_key for event in result.get_asset_materialization_events()}
    history = History(out_folder(settings))
    card = history.load(history.latest(run_id=result.run_id))
    if card and asset_key(settings, "scorecard" if card.verdict == "block" else "release") in made:
        return card
    # Dagster turns Ctrl-C into a failure of the step, or of the run if it falls between steps.
    errors = [getattr(event.event_specific_data, "error", None) for event in result.all_events]
    if any(error and error.cls_name == _INTERRUPTED for error in errors):
        raise KeyboardInterrupt
    for error in errors:
        while error and error.cls_name != MachineFault.__name__:
            error = error.cause
        if error:
            raise MachineFault(error.message.partition(": ")[2].strip())
    raise Crash("\n".join(failure.error_display_string for failure in failures))
