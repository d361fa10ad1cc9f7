"""A small generator of aircraft and their flights. It stands in for yours."""

import numpy as np
import pandas as pd

_DELAYS = ["dep_delay", "arr_delay"]
_ROUTE = ["carrier", "origin", "dest"]
_SMALLEST_FLEET = 12
_ALIKE = 15
_CHOICES = 3  # flights at about that time, of which the nearest in origin and length is followed
_SAME_HOUR = 25  # flights before and after one, which left within about an hour of it
_TURNAROUND, _MILES_A_MINUTE = 60, 9
_DAY = pd.Timedelta(days=1)


def _fleets(flights: pd.DataFrame) -> pd.Series:
    """Each flight's fleet: aircraft of one carrier that are about as busy and fly about as far."""
    aircraft = flights.groupby("tailnum").agg(
        carrier=("carrier", "first"), flights=("dest", "size"), reach=("distance", "mean")
    )
    fleet = aircraft["carrier"]
    for trait, most in (("flights", 5), ("reach", 3)):
        peers = aircraft.groupby(fleet)[trait]
        parts = (peers.transform("size") // _SMALLEST_FLEET).clip(1, most)
        fleet = fleet + "/" + np.ceil(peers.rank(method="first", pct=True) * parts).astype(str)
    return flights["tailnum"].map(fleet)


def _fly(fleet: pd.DataFrame, last_day: int, random: np.random.Generator) -> pd.DataFrame:
    """As many new aircraft as the fleet has, each a random walk to the end of the period.

    After a flight at some time of day, an aircraft pauses, then takes a route and an hour, as one
    of the fleet did after a flight of about that time and length.
    """
    days, minutes = fleet["day"].to_numpy(), fleet["minute"].to_numpy()
    distances, origins = fleet["distance"].to_numpy(), fleet["origin"].to_numpy()
    first = fleet["tailnum"].ne(fleet["tailnum"].shift()).to_numpy()
    by_time = np.argsort(minutes, kind="stable")
    place = np.argsort(by_time)
    steps = []
    for plane in range(first.sum()):
        flight = random.choice(np.flatnonzero(first))
        day = days[flight]
        while day <= last_day:
            steps.append((plane, day, flight))
            near = place[flight] + random.integers(-_ALIKE, _ALIKE, _CHOICES)
            alike = by_time[np.clip(near, 0, len(days) - 1)]
            unlike = np.abs(distances[alike] - distances[flight]), origins[alike] != origins[flight]
            before = alike[np.lexsort(unlike)[0]]
            flight = (before + 1) % len(days)
            # An aircraft's last pause runs into the next one's first, as if the period repeated.
            day += days[flight] - days[before] + first[flight] * (last_day + 1)
    planes, flown, flights = np.array(steps).T
    made = fleet.iloc[flights].assign(plane=planes, day=flown)
    moves = random.normal(0, 3, len(made))
    moves = 5 * np.sign(moves) * np.ceil(np.abs(moves))  # never none: no real departure is repeated
    made["minute"] = (made["minute"] + moves).clip(300, 1439)
    made = made.sort_values(["plane", "day", "minute"], ignore_index=True)
    # An aircraft cannot leave again before it is back, nor from another airport that day.
    pause = made.groupby(["plane", "day"])["minute"].diff()
    away = 2 * (_TURNAROUND + made["distance"].shift() / _MILES_A_MINUTE)
    elsewhere = pause.notna() & (made["origin"] != made["origin"].shift())
    return made[~(pause < away) & ~elsewhere]


def _delays(flights: pd.DataFrame, made: pd.DataFrame, random: np.random.Generator) -> np.ndarray:
    """Those of another flight on the same day and at about the same hour, a little changed."""
    real = flights.sort_values("departure")
    near = np.searchsorted(real["departure"], made["departure"]) + random.integers(
        -_SAME_HOUR, _SAME_HOUR + 1, len(made)
    )
    near = near.clip(1, len(real) - 1)
    # Never those of the flight that it may be modelled on, or it would be a copy.
    near -= (real[_ROUTE].to_numpy()[near] == made[_ROUTE].to_numpy()).all(axis=1)
    delays = real[_DELAYS].to_numpy()[near]
    return (delays + random.normal(0, 1.5 + 0.1 * np.abs(delays))).round()


def generate(flights: pd.DataFrame, seed: int = 0, bad: bool = False) -> pd.DataFrame:
    """Learn from real flights and sample new ones.

    The `bad` generator has two faults that an average score hides: it draws destinations without
    regard to the rest of the flight, and it replays some real aircraft under new names.
    """
    random, start = np.random.default_rng(seed), flights["departure"].min().normalize()
    flights = flights.sort_values(["tailnum", "departure"], ignore_index=True)
    since = flights["departure"] - start
    real = flights.assign(day=since // _DAY, minute=since % _DAY // pd.Timedelta(minutes=1))
    made = pd.concat(
        _fly(fleet, real["day"].max(), random).assign(fleet=name)
        for name, fleet in real.groupby(_fleets(flights))
    ).reset_index(drop=True)
    made["departure"] = start + pd.to_timedelta(made["day"] * 1440 + made["minute"], "min")
    made[_DELAYS] = _delays(flights, made, random)
    made["tailnum"] = made.groupby(["fleet", "plane"]).ngroup().map("SYN{:04}".format)
    made = made[flights.columns]
    if bad:
        made["dest"] = random.permutation(made["dest"].to_numpy())
        names = random.choice(flights["tailnum"].unique(), 60, replace=False)
        replayed = flights[flights["tailnum"].isin(names)]
        renamed = replayed.groupby("tailnum").ngroup().map("SYN9{:03}".format)
        made = pd.concat([made, replayed.assign(tailnum=renamed)], ignore_index=True)
    return made
