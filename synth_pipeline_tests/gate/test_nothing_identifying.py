"""Marker values planted in the tables appear in nothing that is passed around."""

import base64
import logging
import re
from dataclasses import replace

import dagster as dg
import numpy as np
import pytest

from synth_pipeline import build_definitions, evaluate
from synth_pipeline.report.canvas import data_url
from synth_pipeline.report.figures import draw
from synth_pipeline_tests.samples import PAGES, VISITS, blockers, visits

MARKERS = {
    "a key": "zqkey",
    "an address": "zqmail",
    "an ignored note": "zqnote",
    "an id": r"7391\d{6}(?<![.\d]\d{10})",
    "a rare category": "zqrare",
    "a rare state": "zqstate",
    "a rare path": "cart → item",
    "an invented category": "zqnew",
    "an unreadable value": "zqtext",
    "an extreme number": r"(?<![.\d])(864,?2\d\d|864,000|8\.64\d*e\+?0?5)",
}
SETTINGS = {
    "sessions": VISITS,
    "columns": {"note": "ignore"},
    "sensitive": ["device"],
    "rules": {"countable": "clicks >= 0 AND email LIKE '%@%'"},
    "topology": {"draws": 2, "landmarks": 16},
    "compute": {"threads": 1},
}


def marked(seed):
    """Sessions with identifiers. Four long ones hold all that is rare."""
    table, rng = visits(80, seed), np.random.default_rng(seed)
    longest = table["visit"].value_counts().index[:4]
    rare, step = table["visit"].isin(longest), table.groupby("visit").cumcount()
    return table.assign(
        visit="zqkey" + table["visit"],
        email="zqmail" + table["visit"] + "@example.org",
        note="zqnote" + table["visit"],
        ticket_id=7_391_000_000 + rng.choice(10**6, len(table), replace=False),
        device=table["device"].mask(rare, "zqrare"),
        page=table["page"].mask(rare, np.where(step > 7, "zqstate", PAGES[-step % 4])),
        load=table["load"].mask(rare, 864_213.5),
    )


@pytest.fixture(scope="module")
def tables():
    """The candidate copies half the source, loses what is rare, and makes up values."""
    source = marked(0)
    synthetic = source.iloc[: len(source) // 2].astype({"clicks": str})
    synthetic = synthetic.replace({"device": {"zqrare": "zqnew"}, "page": {"zqstate": "zqnew"}})
    synthetic.loc[::10, "clicks"] = "zqtext"
    return source, synthetic, marked(2)


@pytest.fixture(scope="module")
def card(tables):
    return evaluate(*tables, **SETTINGS)


def readable(text):
    """The text with its SVG images decoded, and other images and hashes left out."""
    images = re.findall(r"data:image/svg\+xml;base64,([\w+/=]+)", text)
    drawn = "".join(base64.b64decode(image).decode() for image in images)
    return re.sub(r"base64,[\w+/=]+|\b[0-9a-f]{32,}\b", "", text + drawn)


def shown(text):
    text = readable(text)
    return {name for name, marker in MARKERS.items() if re.search(marker, text, re.IGNORECASE)}


def test_the_search_finds_every_marker_in_the_tables_and_in_a_picture(tables, card):
    assert shown(tables[0].to_csv() + tables[1].to_csv() + "cart → item") == set(MARKERS)
    chart = card.charts["tv"][0]
    picture = data_url(draw(replace(chart, x=["zqrare", *chart.x[1:]])))
    assert shown(picture) == {"a rare category"}


def test_the_scorecard_and_its_charts(card):
    assert {("replayed_values", "email"), ("unreadable_values", "clicks")} <= blockers(card)
    assert "home → search" in repr(card.charts)
    assert shown(repr(card.to_dict()) + repr(card.charts)) == set()


def test_the_report(card):
    report = card.to_html()
    assert "phone" in readable(report)
    assert shown(report) == set()


def test_logs_metadata_and_files_of_a_dagster_run(tables, tmp_path, capfd, caplog):
    paths = {role: tmp_path / f"{role}.parquet" for role in ("source", "synthetic", "holdout")}
    for table, path in zip(tables, paths.values(), strict=True):
        table.to_parquet(path)
    caplog.set_level(logging.INFO)
    job = build_definitions(name="marked", out=tmp_path / "out", **paths, **SETTINGS)
    with dg.instance_for_test() as instance:
        result = job.resolve_job_def("marked").execute_in_process(
            instance=instance, raise_on_error=False
        )
        events = repr(instance.all_logs(result.run_id))
    assert "values of the source are in the candidate" in events
    files = [(tmp_path / "out" / name).read_text() for name in ("scorecard.json", "report.html")]
    assert shown("\n".join([events, *files, *capfd.readouterr(), caplog.text])) == set()


@pytest.mark.parametrize(("holders", "named"), [(4, False), (5, True)])
def test_a_category_is_named_from_five_entities_however_many_rows_it_has(holders, named):
    source = visits(200, longest=30)
    rare = source["visit"].isin(source["visit"].value_counts().index[:holders])
    source = source.assign(device=source["device"].mask(rare, "zqrare"))
    families = ["validity", "marginals", "dependence"]
    card = evaluate(source, visits(2_000, 1), sessions=VISITS, families=families)
    assert ("zqrare" in repr(card.to_dict()) + repr(card.charts)) == named


def test_one_long_session_among_few_is_not_a_crowd():
    source, synthetic = (visits(6, seed, longest=300) for seed in (0, 1))
    tables = source.assign(who="zqrare" + source["visit"]), synthetic.assign(who="someone")
    sessions = {"key": "visit", "time": "at", "metadata": ["who"]}
    card = evaluate(*tables, sessions=sessions, families=["validity", "marginals", "dependence"])
    assert ("invented_categories", "who") in blockers(card)
    assert "zqrare" not in repr(card.to_dict()) + repr(card.charts)
