"""The report, as text and in a browser."""

import shutil

import numpy as np
import pandas as pd
import pytest

from synth_pipeline import evaluate
from synth_pipeline.report.page import render_report

MARKUP = "<img src=x onerror=\"document.title='ran'\"></td><script>document.title='ran'</script>"
QUICK = ["validity", "marginals", "dependence"]


def shop(seed, rows=400, columns=0):
    random = np.random.default_rng(seed)
    table = {
        MARKUP: random.choice([f"<b>{MARKUP}", r"$\frac{ & 東京", "plain"], rows),
        "amount": random.gamma(2, 30, rows),
        "items": random.integers(1, 9, rows),
    }
    return pd.DataFrame(table | {f"x{n}": random.normal(size=rows) for n in range(columns)})


@pytest.fixture(scope="module")
def blocked():
    made = shop(1).assign(**{MARKUP: f"<b>{MARKUP}", "amount": lambda t: t["amount"] * 3})
    return evaluate(shop(0), made, shop(2), topology={"draws": 4})


@pytest.fixture(scope="module")
def open_page(blocked, tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    path = tmp_path_factory.mktemp("report") / "report.html"
    blocked.write_report(path)
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)

        def open_page(width, height):
            page, requests = browser.new_page(viewport={"width": width, "height": height}), []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(path.as_uri())
            return page, [url for url in requests if url != path.as_uri()]

        yield open_page


def test_markup_stays_text_and_nothing_is_fetched(open_page):
    page, requests = open_page(1280, 800)
    assert requests == []
    assert page.title() == "evaluation: block"
    assert page.locator("script, img:not([src^='data:'])").count() == 0
    assert MARKUP in page.locator(".findings").first.inner_text()
    widths = page.eval_on_selector_all("figure img", "all => all.map(one => one.naturalWidth)")
    assert len(widths) > 5
    assert min(widths) > 0


def test_a_laptops_first_screen_has_the_verdict_the_findings_and_every_family(open_page, blocked):
    page, _ = open_page(1280, 800)
    assert page.locator("h1").inner_text() == "Blocked"
    table = page.locator("#families")
    assert table.locator("tbody tr").count() == len({check.family for check in blocked.checks})
    box = table.bounding_box()
    assert page.locator(".findings").first.bounding_box()["y"] < box["y"]
    assert box["y"] + box["height"] <= 800


def test_a_phone_needs_no_sideways_scrolling(open_page):
    page, _ = open_page(360, 740)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_print_shows_what_the_screen_folds_away(open_page):
    page, _ = open_page(800, 1100)
    kinds = page.locator("#record details p").first
    assert not kinds.evaluate("one => one.checkVisibility()")
    page.emulate_media(media="print")
    assert kinds.evaluate("one => one.checkVisibility()")


def test_its_size_grows_with_neither_rows_nor_columns():
    def size(rows, columns):
        card = evaluate(*(shop(seed, rows, columns) for seed in (0, 1)), families=QUICK)
        return len(card.to_html().encode())

    small = size(400, 30)
    assert size(40_000, 30) < 1.2 * small
    assert size(400, 150) < 1.2 * small < 2e6


def test_changes_and_changed_kinds_since_the_release_are_shown():
    released = evaluate(shop(0), shop(1), families=["marginals"], columns={"items": "categorical"})
    released.id, released.created = "earlier", "2024-05-06T07:08:09+00:00"
    card = evaluate(
        shop(0), shop(1).assign(amount=lambda t: t["amount"] + 20), families=["marginals"]
    )
    before, now = (
        next(c.value for c in one.checks if c.subject == ["amount"]) for one in (released, card)
    )
    html = render_report(card, card.charts, released)
    assert f"+{now - before:.3f}" in html
    assert "items: categorical (number) → continuous (number)" in html
    assert "Since release" not in card.to_html()


def test_a_pass_never_claims_more_than_was_tested():
    assert "Privacy was not tested." in evaluate(shop(0), shop(1), families=QUICK).to_html()
    assert (
        "These attacks found no leak." in evaluate(shop(0), shop(1), families=["privacy"]).to_html()
    )
