"""A small generator of aircraft and their flights. It stands in for yours."""

import numpy as np
import pandas as pd

_ROUTE = ["origin", "dest", "distance"]
_DELAYS = ["dep_delay", "arr_delay"]
_SMALLEST_FLEET = 12
_STAY_ON_ROUTE = 0.07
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


def _fly(fleet: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """As many new aircraft as the fleet has, with its pauses, routes and hours."""
    days, pauses = (
        fleet["day"].to_numpy(),
        fleet.groupby("tailnum")["day"].diff().dropna().to_numpy(),
    )
    lengths, firsts = fleet.groupby("tailnum")["day"].agg(["size", "first"]).to_numpy().T
    planes, flown = [], []
    for plane in range(len(lengths)):
        length = random.choice(lengths) if len(pauses) else 1
        options = np.c_[
            random.choice(firsts, 20), random.choice(np.r_[pauses, 0], (20, length - 1))
        ]
        options = options.cumsum(axis=1)
        own = options[np.argmin(np.maximum(options[:, -1], days.max()))]  # the first that fits
        flown.append(np.minimum(own, days.max()))
        planes.append(np.full(length, plane))
    made = fleet.iloc[random.integers(len(fleet), size=sum(map(len, flown)))].reset_index(drop=True)
    made = made.assign(plane=np.concatenate(planes), day=np.concatenate(flown))
    made["minute"] = (made["minute"] + 5 * random.normal(0, 4, len(made)).round()).clip(300, 1439)
    made = made.sort_values(["plane", "day", "minute"], ignore_index=True)
    stays = (random.random(len(made)) < _STAY_ON_ROUTE) & (made["plane"].diff() == 0)
    made.loc[stays, _ROUTE] = made[_ROUTE].shift()[stays].astype(made[_ROUTE].dtypes)
    return made


def _delays(flights: pd.DataFrame, made: pd.DataFrame, random: np.random.Generator) -> np.ndarray:
    """Those of some flight on the same day and at about the same hour, a little changed."""
    real = flights.sort_values("departure")
    near = np.searchsorted(real["departure"], made["departure"]) + random.integers(
        -40, 41, len(made)
    )
    delays = real[_DELAYS].to_numpy()[near.clip(0, len(real) - 1)]
    return (delays + random.normal(0, 0.6 + 0.1 * np.abs(delays))).round()


def generate(flights: pd.DataFrame, seed: int = 0, bad: bool = False) -> pd.DataFrame:
    """Learn from real flights and sample new ones.

    The `bad` generator has two faults that an average score hides: it draws destinations without
    regard to the rest of the flight, and it replays some real aircraft under new names.
    """
    random, start = np.random.default_rng(seed), flights["departure"].min().normalize()
    since = flights["departure"] - start
    real = flights.assign(day=since // _DAY, minute=since % _DAY // pd.Timedelta(minutes=1))
    made = pd.concat(
        _fly(fleet, random).assign(fleet=name) for name, fleet in real.groupby(_fleets(flights))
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
