"""What starts a run. Each launches the whole job, as a blocking check holds only within one run."""

import time

import dagster as dg

from synth_pipeline.errors import InputError
from synth_pipeline.orchestration.tables import upstream_keys
from synth_pipeline.orchestration.upstream import outcome_of
from synth_pipeline.orchestration.watch import Watch
from synth_pipeline.settings import Settings


def schedules(settings: Settings) -> list[dg.ScheduleDefinition]:
    if not settings.triggers.cron:
        return []
    try:
        schedule = dg.ScheduleDefinition(
            name=f"{settings.name}_schedule",
            job_name=settings.name,
            cron_schedule=settings.triggers.cron,
            execution_timezone=settings.triggers.timezone,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError as error:
        raise InputError(f"triggers: {error}") from None
    return [schedule]


def _upstream_sensor(settings: Settings) -> dg.SensorDefinition:
    keys = [key for role in settings.tables for key in upstream_keys(settings, role)]
    if not keys:
        raise InputError("triggers.upstream: no table has `deps` or an `asset` to follow.")

    @dg.sensor(
        name=f"{settings.name}_after_upstream",
        job_name=settings.name,
        minimum_interval_seconds=settings.triggers.poll_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Evaluates the candidate when an asset that a table follows has been made.",
    )
    def after_upstream(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        instance, seen = context.instance, int(context.cursor or -1)
        latest = {
            key: record
            for key in keys
            for record in instance.fetch_materializations(key, 1).records
        }
        new = [record for record in latest.values() if record.storage_id > seen]
        if not new:
            return dg.SkipReason("Nothing upstream is new.")
        # Every table is read again, so the assets that are not new must be sound too.
        runs = {record.run_id for record in latest.values()}
        outcomes = {run: outcome_of(instance, run, settings, keys) for run in runs}
        if any(outcome.under_way for outcome in outcomes.values()):
            return dg.SkipReason("The upstream run is still under way.")
        for key, record in latest.items():
            # Real tables often come from a run of a whole warehouse, where any step may fail.
            outcome, generated = (
                outcomes[record.run_id],
                key in upstream_keys(settings, "synthetic"),
            )
            if not outcome.made_well or (generated and not outcome.ended_well):
                # The cursor stays, as a retry of that run may yet succeed.
                return dg.SkipReason(
                    f"The run that made {key.to_user_string()} failed or was cancelled."
                )
        cursor = str(max(record.storage_id for record in new))
        context.update_cursor(cursor)
        if all(outcomes[record.run_id].scored for record in new):
            return dg.SkipReason("The upstream run evaluated the candidate itself.")
        return dg.RunRequest(run_key=cursor)

    return after_upstream


def _file_sensor(settings: Settings) -> dg.SensorDefinition:
    path = settings.synthetic.path
    if not path:
        raise InputError("triggers.files: the synthetic table has no `path` to watch.")

    @dg.sensor(
        name=f"{settings.name}_after_file",
        job_name=settings.name,
        minimum_interval_seconds=settings.triggers.poll_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Evaluates the candidate when its file has changed and lies still.",
    )
    def after_file(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        watch = Watch.model_validate_json(context.cursor or "{}")
        reason = watch.look(path, time.time(), settings.triggers.settle_seconds)
        context.update_cursor(watch.model_dump_json())
        # The time is in the key, or a file that returns to an earlier state would find it spent.
        return (
            dg.SkipReason(reason) if reason else dg.RunRequest(f"{watch.state[:16]}-{watch.since}")
        )

    return after_file


def sensors(settings: Settings) -> list[dg.SensorDefinition]:
    wanted = (
        (settings.triggers.upstream, _upstream_sensor),
        (settings.triggers.files, _file_sensor),
    )
    return [make(settings) for on, make in wanted if on]
