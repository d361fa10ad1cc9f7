import pytest

from synth_pipeline import InputError
from synth_pipeline.steps import resolve_settings

TABLES = {"source": "a.csv", "synthetic": "b.csv"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"tresholds": {}}, "Unknown setting 'tresholds'. Did you mean 'thresholds'?"),
        ({"sessions": {"kye": "a"}}, "sessions: Unknown setting 'kye'. Did you mean 'key'?"),
        ({"source": {"paht": "a"}}, "source: Unknown setting 'paht'. Did you mean 'path'?"),
        ({"families": ["marginal"]}, "Did you mean 'marginals'?"),
        ({"families": ["sessions"]}, "none of them applies"),
        ({"families": []}, "families:"),
        ({"columns": {"a": "categoric"}}, "columns.a: Unknown value 'categoric'. Did you mean"),
        ({"compute": {"device": "gpu"}}, "Use 'auto', 'cpu' or 'cuda'."),
        ({"compute": {"threads": 0}}, "compute.threads:"),
        ({"compute": {"memory_limit": "lots"}}, "compute.memory_limit:"),
        ({"thresholds": {"overal": 0.9}}, "Unknown metric 'overal'. Did you mean 'overall'?"),
        ({"thresholds": {"interarrival": 0.1}}, "'interarrival' does not run"),
        ({"thresholds": {"ks": float("nan")}}, "thresholds.ks:"),
        ({"thresholds": {"ks": {"a": "low"}}}, "thresholds.ks.a:"),
        ({"weights": {"a": -1}}, "weights.a:"),
        ({"accept": {"a": ""}}, "accept.a:"),
        ({"name": "two words"}, "name:"),
        ({"keep_snapshots": 0}, "keep_snapshots:"),
        ({"sessions": {"states": ["a"]}}, "Give at least one of"),
        ({"sessions": {"key": "a", "time": "a"}}, "cannot also be the time"),
        ({"synthetic": {"path": "b.csv", "asset": "b"}}, "synthetic: Give exactly one of"),
    ],
)
def test_a_bad_setting_is_named(given, message):
    with pytest.raises(InputError) as caught:
        resolve_settings(TABLES | given)
    assert message in str(caught.value)


def judged(**changes):
    return resolve_settings(TABLES | changes).judged()


@pytest.mark.parametrize(
    "change",
    [
        {"name": "other"},
        {"out": "other"},
        {"compute": {"threads": 1}},
        {"triggers": {"files": True}},
        {"synthetic": {"path": "other.csv", "deps": ["sample"]}},
    ],
)
def test_where_and_how_it_runs_is_no_part_of_a_verdict(change):
    assert judged(**change) == judged()


@pytest.mark.parametrize(
    "change",
    [
        {"thresholds": {"ks": 0.5}},
        {"accept": {"a": "on purpose"}},
        {"families": ["marginals"]},
        {"seed": 1},
        {"synthetic": {"path": "b.csv", "missing": ["?"]}},
    ],
)
def test_what_could_change_a_verdict_is_part_of_it(change):
    assert judged(**change) != judged()
