import json
from pathlib import Path

import duckdb
import pytest

from synth_pipeline import InputError
from synth_pipeline.gate.card import Card
from synth_pipeline.report.page import render_report
from synth_pipeline_tests.store.manual import example
from synth_pipeline_tests.store.project import ALSO_GOOD, BAD, GOOD, Project

FORMAT_1 = Path(__file__).with_name("scorecard_format_1.json").read_bytes()


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    project = Project(folder, out=str(folder / "out/people"))
    return project, [project.ship("a", GOOD), project.ship("b", ALSO_GOOD), project.score("c", BAD)]


def query(project, holding):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        sql = example("storage.md", holding).replace("'out/", f"'{project.folder}/out/")
        return connection.sql(sql).fetchall()


def test_every_scorecard_is_kept_and_the_latest_is_on_top(runs):
    project, cards = runs
    history = project.history
    assert [history.load(entry.id) for entry in history.entries()] == cards
    assert Card.from_json(history.folder.read("scorecard.json")) == cards[-1]
    assert history.load(history.released()) == cards[1]
    assert history.load(history.latest(run_id="a")) == cards[0]


def test_the_documented_query_lists_the_runs(runs):
    project, cards = runs
    rows = query(project, "verdict, overall")
    assert [row[1:] for row in rows] == [(card.verdict, card.overall) for card in cards]


def test_the_documented_query_follows_one_check(runs):
    project, cards = runs
    checks = [check for card in cards for check in card.checks if check.metric == "ks"]
    assert [row[1:] for row in query(project, "unnest")] == [
        (check.value, check.limit, check.status) for check in checks
    ]


def test_the_documented_query_traces_the_release(runs):
    project, cards = runs
    assert query(project, "parquet_kv_metadata") == [(cards[1].id,)]


def test_history_never_enters_the_checks(runs, project):
    assert project.score("alone", BAD).checks == runs[1][-1].checks


def holds(whole, part):
    """Whether all of `part` is in `whole`, which may have gained keys."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_a_stored_scorecard_of_format_1_opens_whole():
    card = Card.from_json(FORMAT_1)
    assert holds(card.to_dict(), json.loads(FORMAT_1))
    assert card.findings and card.id in render_report(card, {}, released=card)


def test_a_later_format_is_refused_by_name():
    with pytest.raises(InputError, match="format 2"):
        Card.from_json(json.dumps(json.loads(FORMAT_1) | {"format": 2}).encode())
