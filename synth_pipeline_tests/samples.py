"""Seeded tables, where another seed gives fresh real data, and ways to read a scorecard."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2024-01-01")
PAGES = np.array(["home", "search", "item", "cart"])
VISITS = {"key": "visit", "time": "at", "states": ["page"], "metadata": ["device"]}
SERIES = {"time": "hour"}


def people(rows=600, seed=0):
    """Independent rows of every type. Height explains `tall`, and age explains income."""
    rng = np.random.default_rng([1, seed])
    age, height = rng.integers(18, 80, rows), rng.normal(170, 10, rows).round(3)
    region = rng.choice(["north", "south", "east", "west"], rows, p=[0.4, 0.3, 0.2, 0.1])
    joined = START + pd.to_timedelta(rng.integers(300 * 86_400, size=rows), "s")
    return pd.DataFrame(
        {
            "age": age,
            "income": (age * rng.gamma(30, 20, rows)).round(2),
            "height": np.where(rng.random(rows) < 0.05, np.nan, height),
            "region": region,
            "member": rng.random(rows) < np.where(region == "north", 0.8, 0.3),
            "joined": joined,
            "left": joined + pd.to_timedelta(rng.integers(3_600, 30 * 86_400, rows), "s"),
            "tall": np.where(height + rng.normal(0, 3, rows) > 173, "yes, tall", "not tall"),
        }
    )


def identified(table, seed=0):
    """The table with a counter and an address, both new for each seed."""
    numbers = np.random.default_rng([2, seed]).integers(10**11, 10**12, len(table))
    emails = [f"user{number}@example.org" for number in numbers]
    return table.assign(row_id=np.arange(len(table)) + 100_000 * seed, email=emails)


def visits(sessions=120, seed=0, longest=12):
    """Sessions whose page stays or moves one on, and whose load drifts from the device's level."""
    rng = np.random.default_rng([3, seed])
    lengths = rng.integers(1, longest + 1, sessions)
    session, rows = np.repeat(np.arange(sessions), lengths), lengths.sum()

    def running(steps):
        return pd.Series(steps).groupby(session).cumsum().to_numpy()

    phone = (rng.random(sessions) < 0.5)[session]
    seconds = rng.integers(60 * 86_400, size=sessions)[session] + running(
        rng.integers(1, 600, rows)
    )
    return pd.DataFrame(
        {
            "visit": np.array([f"v{rng.bytes(6).hex()}x" for _ in range(sessions)])[session],
            "at": START + pd.to_timedelta(seconds, "s"),
            "page": PAGES[running(rng.random(rows) < 0.6) % len(PAGES)],
            "device": np.where(phone, "phone", "desktop"),
            "load": (8 * phone + running(rng.normal(size=rows))).round(4),
            "clicks": rng.poisson(3, rows),
        }
    )


def purchases(customers, seed=0):
    """Five rows for each of these people, under ids and with amounts that are new for each seed."""
    rows = customers.assign(customer_id=np.arange(len(customers)) + 100_000 * seed)
    rows = rows.loc[rows.index.repeat(5)].reset_index(drop=True)
    return rows.assign(amount=np.random.default_rng([4, seed]).gamma(2, 30, len(rows)).round(2))


def series(rows=1_500, seed=0):
    """One hourly series with a daily cycle."""
    hours, noise = np.arange(rows), np.random.default_rng([5, seed]).normal(size=rows)
    return pd.DataFrame({"hour": hours, "level": (3 * np.sin(hours * np.pi / 12) + noise).round(4)})


def trio(make, size):
    """A source, fresh real data to stand for a perfect generator, and a holdout."""
    return make(size, 0), make(size, 1), make(size, 2)


def scrambled(table, *columns):
    """Each of these columns permuted on its own."""
    rng = np.random.default_rng(6)
    return table.assign(**{name: rng.permutation(table[name].to_numpy()) for name in columns})


def find(card, metric, *subject):
    """The one check of a metric about this subject."""
    (found,) = (c for c in card.checks if c.metric == metric and set(c.subject) == set(subject))
    return found


def having(card, *statuses):
    """The metric and subject of every check with one of these statuses."""
    return {(c.metric, *c.subject) for c in card.checks if c.status in statuses}


def blockers(card):
    """The checks that fail or crash, after making sure that the verdict agrees with them."""
    found = having(card, "fail", "error")
    assert card.verdict == ("block" if found else "pass")
    return found


def differences(card, other, digits=9):
    """The checks that are not the same in two scorecards, whatever their order."""

    def by_name(one):
        return {(c.metric, *sorted(c.subject)): c for c in one.checks}

    def same(ours, theirs):
        numbers = np.array([[c.value, c.reference, c.limit] for c in (ours, theirs)], float)
        close = np.allclose(*numbers, rtol=0, atol=10.0**-digits, equal_nan=True)
        return close and ours.status == theirs.status

    ours, theirs = by_name(card), by_name(other)
    unequal = {name for name in ours.keys() & theirs.keys() if not same(ours[name], theirs[name])}
    return unequal | (ours.keys() ^ theirs.keys())


SYLLABLES = np.array([first + last for first in "bdfgklmnprstvz" for last in "aeiou"])


def made_up_words(count, seed, syllables=3):
    """Capitalised words that mean nothing."""
    drawn = np.random.default_rng([7, seed]).choice(SYLLABLES, (count, syllables))
    return np.array(["".join(word).capitalize() for word in drawn])


FIRST_NAMES, LAST_NAMES = made_up_words(300, 0, 2), made_up_words(2_000, 1)
WORDS = np.char.lower(made_up_words(1_500, 2))


def customers(rows=1_000, seed=0):
    """People with names from shared lists, and contact details and a note of their own."""
    rng = np.random.default_rng([8, seed])
    first, last = (pd.Series(rng.choice(names, rows)) for names in (FIRST_NAMES, LAST_NAMES))
    digits = pd.Series(rng.integers(2 * 10**9, 9 * 10**9, rows)).astype(str)
    odds = 1 / np.arange(1, len(WORDS) + 1)
    notes = [
        " ".join(rng.choice(WORDS, size, p=odds / odds.sum())) for size in rng.integers(8, 30, rows)
    ]
    return pd.DataFrame(
        {
            "first_name": first,
            "last_name": last,
            "email": (first + "." + last).str.lower() + digits.str[-2:] + "@example.org",
            "phone": "+1 " + digits.str[:3] + " " + digits.str[3:6] + " " + digits.str[6:],
            "born": START - pd.to_timedelta(rng.integers(6_500, 30_000, rows), "D"),
            "postcode": rng.choice([f"Z{number}" for number in range(300)], rows),
            "plan": rng.choice(["basic", "plus", "family"], rows),
            "months": rng.integers(1, 60, rows),
            "spent": rng.gamma(2, 300, rows).round(2),
            "note": notes,
        }
    )
