"""References and noise against a plain simulation of fresh samples."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, gamma, kstwo

from synth_pipeline import evaluate
from synth_pipeline.functions import measure_alone
from synth_pipeline.metrics.registry import METRICS
from synth_pipeline.noise import compare_shares, margin
from synth_pipeline.noise.estimate import TAIL, from_draws
from synth_pipeline.noise.permutation import DRAWS
from synth_pipeline.noise.shares import error_of_sum
from synth_pipeline_tests.metrics import plain
from synth_pipeline_tests.samples import VISITS, blockers, find, people, visits


def numbers(rng, size):
    return pd.DataFrame({"x": rng.normal(size=size)})


def categories(count):
    return lambda rng, size: pd.DataFrame({"x": rng.integers(count, size=size)})


def alike(rng, size):
    """Ten nearly equal rows for each entity."""
    values = rng.normal(size=size).repeat(10) + rng.normal(0, 0.01, size * 10)
    return pd.DataFrame({"x": values, "user_id": np.arange(size).repeat(10)})


@pytest.mark.parametrize(
    ("metric", "draw", "sizes"),
    [
        ("ks", numbers, (500, 500)),
        ("ks", numbers, (3_000, 100)),
        ("ks", numbers, (100, 3_000)),
        ("ks", numbers, (100, 40_000)),
        ("ks", alike, (150, 100)),
        ("tv", categories(6), (400, 900)),
        ("tv", categories(300), (600, 600)),
        ("tv", categories(12_000), (9_000, 6_000)),
    ],
)
def test_the_reference_and_noise_are_those_of_fresh_samples(metric, draw, sizes):
    rng, kinds = np.random.default_rng(0), {"x": "categorical"} if metric == "tv" else {}
    runs = 30 if min(sizes) > 5_000 else 120
    fresh = [getattr(plain, metric)(*(draw(rng, n)["x"] for n in sizes)) for _ in range(runs)]
    tables = (draw(rng, size) for size in sizes)
    (found,) = measure_alone(METRICS[metric], *tables, None, columns=kinds).measurements
    assert found.reference == pytest.approx(np.mean(fresh), rel=0.2)
    assert 0.7 < found.noise / np.std(fresh) < 2.2
    assert found.reference + margin(found.noise, 0, TAIL) > max(fresh)


@pytest.mark.parametrize("sizes", [(100, 3_000), (400, 400)])
def test_the_limit_of_ks_is_rarely_exceeded(sizes):
    rng, limits = np.random.default_rng(1), []
    for _ in range(25):
        tables = (numbers(rng, size) for size in sizes)
        (found,) = measure_alone(METRICS["ks"], *tables, None).measurements
        limits.append(found.reference + margin(found.noise, 0, TAIL))
    assert kstwo.sf(limits, round(np.prod(sizes) / sum(sizes))).mean() < 3 * TAIL


def test_a_fault_does_not_raise_its_own_reference():
    source, fresh = people(800), people(800, 1)
    good, bad = (
        find(evaluate(source, synthetic, families=["marginals"]), "ks", "age")
        for synthetic in (fresh, fresh.assign(age=fresh["age"] + 40))
    )
    assert bad.reference < 1.2 * good.reference


@pytest.mark.parametrize("seed", [0, 3])
def test_small_fresh_samples_pass(seed):
    families = ["validity", "marginals", "dependence", "sessions", "privacy"]
    rows = (people(size, seed + n) for n, size in enumerate((60, 400, 40)))
    sessions = (visits(size, seed + n) for n, size in enumerate((40, 25, 25)))
    assert blockers(evaluate(*rows, families=families)) == set()
    assert blockers(evaluate(*sessions, sessions=VISITS, families=families)) == set()


def test_the_margin_from_a_few_draws_covers_the_long_tail_of_a_distance():
    draws = np.random.default_rng(0).gamma(4, size=(2_000, 1 + DRAWS))
    estimates = [from_draws(own) for own in draws]
    assert [one[:2] for one in estimates[:9]] == [(own[0], own[1:].mean()) for own in draws[:9]]
    limits = [one.reference + margin(one.noise, 0, TAIL) for one in estimates]
    assert gamma.sf(limits, 4).mean() < TAIL
    assert np.median(limits) < 1.25 * gamma.isf(TAIL, 4)


@pytest.mark.parametrize(("share", "together"), [(0.002, 1), (0.05, 1), (0.05, 10), (0.5, 10)])
def test_equal_shares_stay_within_their_noise(share, together):
    rng, gaps, noises = np.random.default_rng(0), [], []
    for _ in range(300):
        hits = [(rng.random(size) < share).repeat(together) for size in (400, 900)]
        owners = [np.arange(len(own), dtype=np.int32) // together for own in hits]
        value, reference, noise = compare_shares(hits[0], owners[0], hits[1], owners[1])
        assert (value, reference) == (hits[0].mean(), hits[1].mean())
        gaps.append(value - reference)
        noises.append(noise)
    beyond = sum(gap > margin(noise, 0, 0.01) for gap, noise in zip(gaps, noises, strict=True))
    assert beyond <= binom.isf(0.01, len(gaps), 0.01)
    assert 0.85 < np.mean(noises) / np.std(gaps) < 3


def test_with_no_real_event_the_limit_is_the_binomials():
    none, owners = np.zeros(1_000, bool), np.arange(1_000, dtype=np.int32)
    events = 1_000 * margin(compare_shares(none, owners, none, owners).noise, 0, TAIL)
    assert binom.pmf(*[np.ceil(events)] * 2, 0.5) < TAIL < binom.pmf(*[np.floor(events)] * 2, 0.5)


def test_the_error_of_a_sum_counts_entities_not_rows():
    terms = np.random.default_rng(0).normal(size=200)
    found = error_of_sum(terms.repeat(5), np.arange(200).repeat(5))
    assert found == pytest.approx(5 * terms.std() * np.sqrt(200))
