"""The scorecard with its blocking checks, and the release."""

from typing import Any

import dagster as dg

from synth_pipeline.gate.card import Card
from synth_pipeline.metrics.registry import metrics_for
from synth_pipeline.orchestration.context import asset_key, spec, step, stored_run
from synth_pipeline.orchestration.measures import metric_asset_name
from synth_pipeline.orchestration.metadata import group_metadata, text_table
from synth_pipeline.report.summary import Group, headline
from synth_pipeline.settings import Settings
from synth_pipeline.store.history import RELEASE, report_name

OVERALL = "overall_score"


def _check_result(card: Card, name: str) -> dg.AssetCheckResult:
    checks = [
        c for c in card.checks if (c.metric == "overall" if name == OVERALL else c.family == name)
    ]
    return dg.AssetCheckResult(
        check_name=name,
        passed=not any(check.blocks for check in checks),
        metadata=group_metadata(Group.of(name, checks)),
    )


def scorecard_asset(settings: Settings) -> dg.AssetsDefinition:
    metrics, key = metrics_for(settings), asset_key(settings, "scorecard")
    checks: dict[str, str] = {m.family: f"No {m.family} check fails." for m in metrics}
    if "marginals" in checks:
        checks[OVERALL] = "The overall score is within its limit."
    about = "The verdict, every check, and the report. It is written for a blocked candidate too."
    deps = [metric_asset_name(metric) for metric in metrics]

    @step(
        settings,
        "scorecard",
        [spec(settings, "scorecard", about, deps, group="verdict")],
        check_specs=[
            dg.AssetCheckSpec(name, asset=key, blocking=True, description=description)
            for name, description in checks.items()
        ],
    )
    def scorecard(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        with stored_run(settings, context) as run:
            card = run.score()
        metadata: dict[str, Any] = {
            "verdict": card.verdict,
            "summary": headline(card),
            "failed checks": sum(check.blocks for check in card.checks),
            "warnings": sum(check.status == "warn" for check in card.checks),
            "report": dg.MetadataValue.path(run.folder.address(report_name(card.id))),
            "scorecard": card.id,
        }
        if card.overall is not None:
            metadata["overall"] = card.overall
        if card.findings:
            rows = [{"status": one.status, "finding": one.message} for one in card.findings]
            metadata["findings"] = text_table(rows)
        results = [_check_result(card, name) for name in checks]
        return dg.MaterializeResult(metadata=metadata, check_results=results)

    return scorecard


def release_asset(settings: Settings) -> dg.AssetsDefinition:
    about = "The latest candidate that passed, in the source's types. It checks the verdict itself."
    released = spec(settings, "release", about, ["scorecard"], group="verdict", kinds={"parquet"})

    @step(settings, "release", [released])
    def release(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        with stored_run(settings, context, before_verdict=False) as run:
            card, unreadable = run.release()
        return dg.MaterializeResult(
            data_version=dg.DataVersion(card.inputs["synthetic"]["hash"]),
            metadata={
                "dagster/row_count": card.inputs["synthetic"]["rows"],
                "dagster/uri": run.folder.address(RELEASE),
                "unreadable values released as null": sum(unreadable.values()),
                "scorecard": card.id,
            },
        )

    return release
