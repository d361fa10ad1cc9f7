"""The plots for notebooks draw the tables' own numbers."""

import numpy as np
import pytest

from synth_pipeline import InputError, evaluate, plots
from synth_pipeline.report.figures import draw
from synth_pipeline_tests.samples import VISITS, people, trio, visits

SOURCE, FRESH, HOLDOUT = trio(people, 400)
SESSIONS = visits(80), visits(80, 1)
FIGURES = {
    "income": lambda: plots.histogram(SOURCE, FRESH, "income"),
    "joined": lambda: plots.density(SOURCE, FRESH, "joined", holdout=HOLDOUT),
    "north": lambda: plots.bars(SOURCE, FRESH, "region"),
    "session length": lambda: plots.session_length(*SESSIONS, sessions=VISITS),
    "interarrival": lambda: plots.interarrival(*SESSIONS, sessions=VISITS),
    "home → home": lambda: plots.transitions(*SESSIONS, "page", sessions=VISITS),
    "session paths": lambda: plots.transitions(*SESSIONS, "page", "session_paths", sessions=VISITS),
    "not tall": lambda: plots.pair_density(SOURCE, FRESH, "tall", "height"),
    "height": lambda: plots.correlation_heatmap(SOURCE, FRESH),
    "member": lambda: plots.association_heatmap(SOURCE, FRESH),
    "ROC": lambda: plots.plot("adversarial_auc", SOURCE, FRESH),
}


def words(figure):
    figure.draw_without_rendering()
    return " ".join(text.get_text() for text in figure.findobj(lambda a: hasattr(a, "get_text")))


@pytest.mark.parametrize("word", FIGURES)
def test_each_plot_is_a_figure_of_its_subject(word):
    assert word in words(FIGURES[word]())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: plots.histogram(SOURCE, FRESH, "region"), "no plot for region.*'age'"),
        (lambda: plots.plot("kss", SOURCE, FRESH), "kss.*ks"),
        (lambda: plots.pair_density(SOURCE, FRESH, "age", "hieght"), "hieght.*height"),
        (lambda: plots.interarrival(SOURCE, FRESH), "does not apply"),
    ],
)
def test_a_plot_that_cannot_be_drawn_says_why(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.fixture(scope="module")
def charts():
    card = evaluate(SOURCE, FRESH, HOLDOUT, families=["marginals", "dependence"])
    return {(name, *chart.subject): chart for name, own in card.charts.items() for chart in own}


def test_a_histogram_holds_each_tables_shares_with_the_tails_in_its_end_bins(charts):
    chart = charts["ks", "income"]
    for role, table in {"source": SOURCE, "synthetic": FRESH, "holdout": HOLDOUT}.items():
        counts, _ = np.histogram(table["income"], [-np.inf, *chart.x[1:-1], np.inf])
        np.testing.assert_allclose(chart.series[role], counts / len(table))


def test_bars_hold_each_categorys_share(charts):
    chart = charts["tv", "region"]
    expected = FRESH["region"].value_counts(normalize=True).to_dict()
    assert dict(zip(chart.x, chart.series["synthetic"], strict=True)) == pytest.approx(expected)
    assert "holdout" in words(draw(chart))


def test_the_heatmap_holds_pearsons_r(charts):
    chart = charts["correlation",]
    at = [chart.x.index(name) for name in ("age", "income", "height")]
    found = np.array(chart.series["source"])[np.ix_(at, at)]
    np.testing.assert_allclose(found, SOURCE[["age", "income", "height"]].corr(), atol=1e-9)
