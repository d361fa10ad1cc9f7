"""Every metric. A new one is one more line here.

The order matters in one way: of several checks that fail on a column, the earliest explains it.
"""

from typing import get_args

from synth_pipeline.metrics.base import Metric
from synth_pipeline.metrics.dependence import association, correlation, pair, timestamps
from synth_pipeline.metrics.detection import rows, sessions
from synth_pipeline.metrics.marginals import columns, overall
from synth_pipeline.metrics.privacy import attacks, copies, distances, replayed, session_copies
from synth_pipeline.metrics.sessions import (
    autocorrelation,
    interarrival,
    length,
    step_changes,
    transitions,
)
from synth_pipeline.metrics.topology import geometry
from synth_pipeline.metrics.utility import sequential, tabular
from synth_pipeline.metrics.validity import (
    holdout,
    invented,
    lost,
    null_rate,
    numbers,
    repeats,
    rule,
    shape,
)
from synth_pipeline.settings import Family, Settings

METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        shape.min_rows,
        shape.schema,
        shape.unreadable_values,
        null_rate.null_rate,
        shape.min_entities,
        numbers.out_of_range,
        numbers.fractions,
        invented.invented_categories,
        repeats.repeated_ids,
        repeats.repeated_times,
        repeats.changing_metadata,
        rule.rule,
        holdout.holdout_drift,
        columns.ks,
        columns.tv,
        lost.lost_categories,
        overall.overall,
        pair.pair,
        correlation.correlation,
        association.association,
        timestamps.time_of_day,
        timestamps.weekday,
        timestamps.duration,
        length.session_length,
        interarrival.interarrival,
        length.start_times,
        transitions.transitions,
        transitions.collapsed_transitions,
        transitions.session_paths,
        transitions.unseen_transitions,
        transitions.repeated_states,
        autocorrelation.autocorrelation,
        step_changes.step_changes,
        rows.adversarial_auc,
        rows.adversarial_accuracy,
        sessions.session_adversarial_auc,
        tabular.tabular_efficacy,
        sequential.lstm_efficacy,
        copies.exact_copies,
        copies.rare_copies,
        distances.near_copies,
        session_copies.session_copies,
        replayed.replayed_values,
        attacks.membership,
        attacks.attribute_inference,
        distances.dcr_score,
        geometry.geometry_score,
    )
}
FAMILIES: tuple[Family, ...] = get_args(Family)


def metrics_for(settings: Settings) -> list[Metric]:
    """The metrics that these settings call for."""
    families = settings.families or FAMILIES
    return [m for m in METRICS.values() if m.family in families and m.applies(settings)]
