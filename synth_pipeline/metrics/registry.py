"""Every metric, as family.module.name. A new one is one more line here.

The order matters in one way: of several checks that fail on a column, the earliest explains it.
"""

from importlib import import_module
from typing import get_args

from synth_pipeline.metrics.base import Metric
from synth_pipeline.settings import Family, Settings

_LISTED = (
    "validity.shape.min_rows",
    "validity.shape.schema",
    "validity.shape.unreadable_values",
    "validity.null_rate.null_rate",
    "validity.shape.min_entities",
    "validity.numbers.out_of_range",
    "validity.learned_rule.learned_rule",
    "validity.numbers.fractions",
    "validity.invented.invented_categories",
    "validity.repeats.repeated_ids",
    "validity.repeats.repeated_times",
    "validity.repeats.changing_metadata",
    "validity.repeated_rows.repeated_rows",
    "validity.rule.rule",
    "validity.holdout.holdout_drift",
    "marginals.columns.ks",
    "marginals.columns.tv",
    "marginals.text.text_length",
    "marginals.text.text_vocabulary",
    "marginals.text.text_repeats",
    "validity.lost.lost_categories",
    "marginals.overall.overall",
    "dependence.combinations.unseen_combinations",
    "dependence.pair.pair",
    "dependence.subgroups.subgroup",
    "dependence.correlation.correlation",
    "dependence.association.association",
    "dependence.timestamps.time_of_day",
    "dependence.timestamps.weekday",
    "dependence.timestamps.duration",
    "dependence.calendar.calendar_relation",
    "dependence.durations.duration_relation",
    "sessions.length.session_length",
    "sessions.interarrival.interarrival",
    "sessions.length.start_times",
    "sessions.transitions.transitions",
    "sessions.transitions.collapsed_transitions",
    "sessions.transitions.session_paths",
    "sessions.transitions.unseen_transitions",
    "sessions.transitions.repeated_states",
    "sessions.autocorrelation.autocorrelation",
    "sessions.step_changes.step_changes",
    "sessions.steps.step_relation",
    "sessions.lagged.lagged_relation",
    "sessions.volatility.volatility",
    "detection.regions.invented_region",
    "detection.regions.lost_region",
    "detection.rows.adversarial_auc",
    "detection.rows.adversarial_accuracy",
    "detection.sessions.session_adversarial_auc",
    "utility.tabular.tabular_efficacy",
    "utility.sequential.lstm_efficacy",
    "privacy.copies.exact_copies",
    "privacy.copies.rare_copies",
    "privacy.near.near_copies",
    "privacy.session_copies.session_copies",
    "privacy.replayed.replayed_values",
    "privacy.passages.replayed_passages",
    "privacy.attacks.membership",
    "privacy.anonymeter.singling_out",
    "privacy.anonymeter.linkability",
    "privacy.attacks.attribute_inference",
    "privacy.distances.dcr_score",
    "topology.geometry.geometry_score",
)
METRICS: dict[str, Metric] = {
    name: getattr(import_module(f"synth_pipeline.metrics.{module}"), name)
    for module, name in (line.rsplit(".", 1) for line in _LISTED)
}
FAMILIES: tuple[Family, ...] = get_args(Family)


def metrics_for(settings: Settings) -> list[Metric]:
    """The metrics that these settings call for."""
    families = settings.families or FAMILIES
    return [m for m in METRICS.values() if m.family in families and m.applies(settings)]
