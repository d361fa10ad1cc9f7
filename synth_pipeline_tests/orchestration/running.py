"""Run a project's Dagster job in this process."""

import dagster as dg

from synth_pipeline import build_definitions

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def key(name):
    return dg.AssetKey(["people", name])


def definitions(project, *assets, **changes):
    """The evaluation, among a user's own assets."""
    own = build_definitions(**project.given | changes)
    return dg.Definitions.merge(own, dg.Definitions(assets=assets))


def launch(defs, selection=None, config=None, **options):
    """Run a selection, by default every asset."""
    job = dg.define_asset_job("selected", selection)
    resolved = dg.Definitions.merge(defs, dg.Definitions(jobs=[job])).resolve_job_def("selected")
    return resolved.execute_in_process(QUIET | (config or {}), raise_on_error=False, **options)


def made(result):
    """Each materialization, by the last part of its key."""
    events = result.get_asset_materialization_events()
    return {event.asset_key.path[-1]: event.materialization for event in events}


def failures(result):
    return " ".join(e.step_failure_data.error.to_string() for e in result.get_step_failure_events())


def deploy_asset(**options):
    return dg.asset(name="deploy", deps=[key("release")], **options)(lambda: None)
