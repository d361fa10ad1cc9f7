"""What became of the run that made an asset which a table follows."""

from dataclasses import dataclass

import dagster as dg

from synth_pipeline.orchestration.context import asset_key
from synth_pipeline.settings import Settings

_Event = dg.DagsterEventType
_STEP_ENDS = {_Event.STEP_SUCCESS, _Event.STEP_FAILURE}
_PLANS = {_Event.ASSET_MATERIALIZATION_PLANNED, _Event.ASSET_CHECK_EVALUATION_PLANNED}


@dataclass(frozen=True)
class Outcome:
    """A run together with its retries and re-executions."""

    under_way: bool = False
    scored: bool = False  # it has evaluated the candidate itself
    made_well: bool = True  # the steps that make and check the followed assets succeeded
    ended_well: bool = True  # it succeeded, or stopped only on its way through the evaluation


def outcome_of(
    instance: dg.DagsterInstance, run_id: str, settings: Settings, followed: list[dg.AssetKey]
) -> Outcome:
    """Judge by what the run did, not by what it planned."""
    attempts = _attempts(instance, run_id)
    if not attempts:  # the asset was reported from outside a run
        return Outcome()
    if not all(run.is_finished for run in attempts):
        return Outcome(under_way=True)
    events = [
        entry.get_dagster_event()
        for run in attempts
        for entry in instance.all_logs(
            run.run_id, _STEP_ENDS | _PLANS | {_Event.ASSET_MATERIALIZATION}
        )
    ]

    def assets(type: dg.DagsterEventType) -> set[dg.AssetKey | None]:
        return {event.asset_key for event in events if event.event_type == type}

    scorecard = asset_key(settings, "scorecard")
    if scorecard in assets(_Event.ASSET_MATERIALIZATION):
        return Outcome(scored=True)

    last_end = {event.step_key: event for event in events if event.event_type in _STEP_ENDS}
    succeeded = {step for step, event in last_end.items() if event.is_step_success}
    upstream = {e.step_key for e in events if e.event_type in _PLANS and _subject(e) in followed}
    ours_alone_failed = all(
        str(step).startswith(f"{settings.name}__") for step in last_end.keys() - succeeded
    )
    was_to_score = scorecard in assets(_Event.ASSET_MATERIALIZATION_PLANNED)
    return Outcome(
        made_well=upstream <= succeeded,
        ended_well=ours_alone_failed and (attempts[-1].is_success or was_to_score),
    )


def _subject(planned: dg.DagsterEvent) -> dg.AssetKey | None:
    """The asset that is to be made or checked."""
    return getattr(planned.event_specific_data, "asset_key", None)


def _attempts(instance: dg.DagsterInstance, run_id: str) -> list[dg.DagsterRun]:
    """The run and those that descend from it, oldest first."""
    if not (first := instance.get_run_by_id(run_id)):
        return []
    family = dg.RunsFilter(tags={"dagster/root_run_id": first.root_run_id or run_id})
    attempts = [first]
    for run in instance.get_runs(family, ascending=True):
        if run.tags.get("dagster/parent_run_id") in {attempt.run_id for attempt in attempts}:
            attempts.append(run)
    return attempts
