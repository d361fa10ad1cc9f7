"""A blind trial of the release gate: 30 broken candidates and 15 honest ones, model-labelled.

Each case takes the public data folder and returns keyword arguments for `evaluate`. The gate
should block every `fault_*` and release every `honest_*`. Most candidates start as real data
that is in neither the source nor the holdout, so the stated change is the only difference.
"""

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture

START = pd.Timestamp("2023-01-02")
SEPSIS = {"key": "case_id", "time": "timestamp", "states": ["activity"]}
SEASONS = {"key": "players_id", "time": "year", "states": ["team"]}
VOWELS = {"key": "sequence_id", "time": "step"}
TICKETS = {"key": "ticket", "time": "at", "states": ["status"]}
LEDGER = {"key": "account", "time": "posted", "states": ["kind"]}
METERS = {"key": "meter", "time": "read_at"}


def _read(data, name):
    return pd.read_parquet(data / f"{name}.parquet")


def _split(table, seed, size=None, key=None, holdout=True, **settings):
    """Deal rows or whole entities into equal parts; return the case, its candidate and an rng."""
    rng = np.random.default_rng(seed)
    names = ["source", "synthetic", "holdout"][: 3 if holdout else 2]
    units = pd.factorize(table[key])[0] if key else np.arange(len(table))
    order = rng.permutation(units.max() + 1)
    size = size or len(order) // len(names)
    case = dict(settings)
    for i, name in enumerate(names):
        case[name] = table[np.isin(units, order[i * size : (i + 1) * size])].reset_index(drop=True)
    return case, case["synthetic"], rng


def _some(rng, table, share, key=None):
    """Mark a random share of the rows, or of whole entities."""
    units = pd.factorize(table[key])[0] if key else np.arange(len(table))
    return (rng.random(units.max() + 1) < share)[units]


def _shuffle(rng, table, columns, rows=None, within=None):
    """Move the columns together between the chosen rows, in place, optionally inside groups."""
    part = table if rows is None else table[rows]
    for index in part.groupby(within).groups.values() if within else [part.index]:
        table.loc[index, columns] = table.loc[rng.permutation(index), columns].set_axis(index)


def _adult(data, seed, size, **settings):
    table = pd.concat([_read(data, "adult/source"), _read(data, "adult/holdout")])
    return _split(table, seed, size, **settings)


def _adult_generator(data, name, seed, size):
    """Sample a published generator's output, less any rows equal to a training row."""
    source, output = _read(data, "adult/source"), _read(data, f"adult/{name}")
    copied = pd.MultiIndex.from_frame(output).isin(pd.MultiIndex.from_frame(source))
    holdout = _read(data, "adult/holdout")
    parts = {"source": source, "synthetic": output[~copied], "holdout": holdout}
    return {k: v.sample(size, random_state=seed, ignore_index=True) for k, v in parts.items()}


def _flights(data, seed, size, **settings):
    table = _read(data, "flights").drop(columns=["year", "tailnum", "flight", "time_hour"])
    return _split(table, seed, size, **settings)


def _taxis(data, seed, **settings):
    return _split(_read(data, "taxis"), seed, **settings)


def _weather(data, seed, size, **settings):
    table = _read(data, "nycflights13/weather").drop(columns=["year", "time_hour"])
    return _split(table, seed, size, **settings)


def _sepsis(data, seed, **settings):
    kept = ["case_id", "timestamp", "activity", "resource", "age", "crp", "leucocytes"]
    return _split(_read(data, "sepsis")[kept], seed, key="case_id", sessions=SEPSIS, **settings)


def _seasons(data, seed, **settings):
    return _split(_read(data, "baseball/source"), seed, 900, "players_id", **settings)


def _vowels(data, seed, **settings):
    table = _read(data, "japanese_vowels").drop(columns="split")
    return _split(table, seed, key="sequence_id", sessions=VOWELS, **settings)


def _orders(seed, size, **settings):
    """Shop orders with list prices, tax by country, totals, and returns that have a reason."""
    rng, n = np.random.default_rng([seed, 1]), 3 * size
    item, place = rng.integers(0, 40, n), rng.choice(4, n, p=[0.45, 0.3, 0.18, 0.07])
    table = pd.DataFrame({"order_id": [f"O{i}" for i in rng.permutation(n) + 100_000]})
    table["ordered"] = START + pd.to_timedelta(rng.integers(0, 365, n), unit="D")
    table["shipped"] = table.ordered + pd.to_timedelta(rng.poisson(2.5, n), unit="D")
    table["country"] = np.array(["DE", "FR", "GB", "SE"])[place]
    table["product"] = [f"P{i:02d}" for i in item]
    table["price"] = (rng.lognormal(3.2, 0.7, 40).round() + 0.99)[item]
    table["quantity"] = rng.geometric(0.5, n)
    table["postage"] = rng.uniform(2, 12, n).round(2)
    net = table.price * table.quantity
    table["tax"] = (net * np.array([0.19, 0.2, 0.2, 0.25])[place]).round(2)
    table["total"] = (net + table.tax + table.postage).round(2)
    table["status"] = rng.choice(["kept", "returned"], n, p=[0.8, 0.2])
    reason = pd.Series(rng.choice(["damaged", "wrong size", "late", "unwanted"], n))
    table["return_reason"] = reason.where(table.status == "returned")
    return _split(table, seed, size, **settings)


def _patients(seed, size, **settings):
    """A trial at eight sites in which the drug lowers blood pressure."""
    rng, n = np.random.default_rng([seed, 2]), 3 * size
    table = pd.DataFrame({"site": rng.choice(list("ABCDEFGH"), n), "age": rng.integers(30, 85, n)})
    table["sex"] = rng.choice(["F", "M"], n)
    table["arm"] = rng.choice(["drug", "placebo"], n)
    table["height_cm"] = rng.normal(np.where(table.sex == "F", 164, 177), 7).round(1)
    table["weight_kg"] = (rng.lognormal(3.28, 0.15, n) * (table.height_cm / 100) ** 2).round(1)
    table["pressure_before"] = rng.normal(125 + 0.4 * table.age, 12).round()
    change = rng.normal(np.where(table.arm == "drug", -14, -1), 6)
    table["pressure_after"] = (table.pressure_before + change).round()
    return _split(table, seed, size, **settings)


def _tickets(seed, size, **settings):
    """A help desk log: tickets are opened, assigned, worked on, resolved and closed."""
    rng, rows = np.random.default_rng([seed, 3]), []
    for i in range(3 * size):
        priority = rng.choice(["urgent", "normal", "low"], p=[0.2, 0.5, 0.3])
        hours = {"urgent": 0.5, "normal": 6, "low": 24}[priority]
        channel, at = rng.choice(["mail", "phone", "web"]), rng.uniform(0, 4000)
        work = ["working", *["waiting", "working"] * (rng.geometric(0.6) - 1)]
        for status in ["opened", "assigned", *work, "resolved", "closed"]:
            rows.append((f"T{i:05d}", int(at * 3600), status, priority, channel))
            at += 0.02 + rng.gamma(2, hours / 2)
    table = pd.DataFrame(rows, columns=["ticket", "at", "status", "priority", "channel"])
    table["at"] = START + pd.to_timedelta(table["at"], unit="s")
    return _split(table, seed, size, key="ticket", sessions=TICKETS, **settings)


def _ledger(seed, size, **settings):
    """Bank postings whose balance is the previous balance plus the amount."""
    rng, rows = np.random.default_rng([seed, 4]), []
    for i in range(3 * size):
        balance, at = round(rng.lognormal(7.8, 0.6), 2), rng.integers(0, 10**6)
        for kind in rng.choice(["card", "bill", "deposit"], rng.integers(8, 30), p=[0.6, 0.2, 0.2]):
            usual = {"card": -30, "bill": -120, "deposit": 230}[kind]
            amount = round(usual * rng.lognormal(0, 0.6), 2)
            balance, at = round(balance + amount, 2), at + rng.integers(600, 500_000)
            rows.append((f"A{i:05d}", at, kind, amount, balance))
    table = pd.DataFrame(rows, columns=["account", "posted", "kind", "amount", "balance"])
    table["posted"] = START + pd.to_timedelta(table.posted, unit="s")
    return _split(table, seed, size, key="account", sessions=LEDGER, **settings)


def _meters(seed, size, **settings):
    """Three days of hourly household power use, with an evening peak."""
    rng, hour, parts = np.random.default_rng([seed, 5]), np.arange(72), []
    shape = 0.4 + np.exp(-(((hour % 24 - 19) / 3) ** 2))
    for i in range(3 * size):
        use = rng.lognormal(0, 0.3) * shape * rng.lognormal(0, 0.18, 72)
        times = START + pd.to_timedelta(hour + 24 * rng.integers(0, 28), unit="h")
        part = {"meter": f"M{i:04d}", "read_at": times, "kwh": use.round(3)}
        parts.append(pd.DataFrame(part).assign(volts=rng.normal(232 - 2 * use, 1).round(1)))
    return _split(pd.concat(parts), seed, size, key="meter", sessions=METERS, **settings)


def _prices(seed, n=1500):
    """One business-day price series that reverts slowly to its mean."""
    level = [0.0]
    for shock in np.random.default_rng(seed).normal(0, 0.012, n - 1):
        level.append(0.95 * level[-1] + shock)
    days = pd.bdate_range("2015-01-01", periods=n)
    return pd.DataFrame({"market": "north", "day": days, "price": (50 * np.exp(level)).round(3)})


# Broken flat tables


def fault_spouses_of_the_wrong_sex(data):
    """In about 4% of rows sex is flipped, giving female husbands and male wives."""
    case, out, rng = _adult(data, 1, 5000)
    rows = out.relationship.isin(["Husband", "Wife"]) & _some(rng, out, 0.09)
    out.loc[rows, "sex"] = out.sex.map({"Male": "Female", "Female": "Male"})
    return case


def fault_children_with_careers(data):
    """About 4% of rows keep a married, degree-holding life but get an age of 17 or 18."""
    case, out, rng = _adult(data, 2, 4000, holdout=False)
    settled = (out["education-num"] >= 13) & (out["marital-status"] == "Married-civ-spouse")
    rows = settled & _some(rng, out, 0.28)
    out.loc[rows, "age"] = rng.integers(17, 19, rows.sum())
    return case


def fault_no_high_earning_women(data):
    """The generator collapses on a subgroup, so that no woman earns over 50K."""
    case, out, _ = _adult(data, 3, 6000, target="income")
    out.loc[out.sex == "Female", "income"] = "<=50K"
    return case


def fault_copula_census(data):
    """A real Gaussian copula gives negative capital gains and mismatched education codes."""
    return _adult_generator(data, "gaussian_copula", 4, 3000)


def fault_distance_from_another_route(data):
    """A bad join gives 6% of flights the distance and air time of another route."""
    case, out, rng = _flights(data, 5, 6000)
    _shuffle(rng, out, ["distance", "air_time"], _some(rng, out, 0.06))
    return case


def fault_carriers_on_foreign_routes(data):
    """In 15% of flights the carrier is redrawn, often onto a route it never flies."""
    case, out, rng = _flights(data, 6, 7000, holdout=False)
    _shuffle(rng, out, ["carrier"], _some(rng, out, 0.15))
    return case


def fault_clock_times_treated_as_numbers(data):
    """Noise on HHMM clock times leaves about 15% of flights with minutes of 60 to 99."""
    case, out, rng = _flights(data, 7, 4000)
    out["arr_time"] = (out.arr_time + rng.normal(0, 12, len(out))).round().clip(1, 2400)
    return case


def fault_dropoff_before_pickup(data):
    """The two times are exchanged in 3-4% of taxi trips."""
    case, out, rng = _taxis(data, 8)
    rows = _some(rng, out, 0.04)
    out.loc[rows, ["pickup", "dropoff"]] = out.loc[rows, ["dropoff", "pickup"]].to_numpy()
    return case


def fault_tips_on_cash_trips(data):
    """Payment type is drawn on its own, so cash trips carry tips, which no real one records."""
    case, out, rng = _taxis(data, 9, holdout=False)
    _shuffle(rng, out, ["payment"])
    return case


def fault_trip_length_unrelated_to_duration(data):
    """Durations are dealt out at random, so long taxi trips finish in a few minutes."""
    case, out, rng = _taxis(data, 10)
    out["dropoff"] = out.pickup + rng.permutation((out.dropoff - out.pickup).to_numpy())
    return case


def fault_zones_in_the_wrong_borough(data):
    """A stale lookup puts the pickup zone in the wrong borough in 5% of trips."""
    case, out, rng = _taxis(data, 11)
    wrong = {"Manhattan": "Queens", "Queens": "Brooklyn", "Brooklyn": "Bronx", "Bronx": "Queens"}
    out.loc[_some(rng, out, 0.05), "pickup_borough"] = out.pickup_borough.map(wrong)
    return case


def fault_dew_point_above_temperature(data):
    """In 5% of weather rows the dew point is several degrees above the air temperature."""
    case, out, rng = _weather(data, 12, 3000, holdout=False)
    rows = _some(rng, out, 0.065) & (out.temp < 70)
    out.loc[rows, "dewp"] = (out.temp + 1.08 * rng.integers(3, 9, len(out))).round(2)
    return case


def fault_month_and_day_exchanged(data):
    """Dates are parsed day first where possible, putting summer weather in winter."""
    case, out, _ = _weather(data, 13, 5000)
    rows = out.day <= 12
    out.loc[rows, ["month", "day"]] = out.loc[rows, ["day", "month"]].to_numpy()
    return case


def fault_queries_under_the_wrong_label(data):
    """A batch sorted apart from its labels leaves 40% of queries under a random category."""
    table = _read(data, "banking77")
    table = table[table.category.isin(table.category.value_counts().index[:12])]
    case, out, rng = _split(table, 14, holdout=False, target="category")
    _shuffle(rng, out, ["category"], _some(rng, out, 0.4))
    return case


def fault_totals_do_not_add_up(data):
    """In 7% of orders the total leaves out the tax."""
    case, out, rng = _orders(15, 3000, columns={"order_id": "id"})
    out.loc[_some(rng, out, 0.07), "total"] = (out.total - out.tax).round(2)
    return case


def fault_return_reasons_on_kept_orders(data):
    """A forward fill leaks return reasons into about 6% of orders, which were never returned."""
    case, out, rng = _orders(16, 1500, holdout=False)
    out.loc[_some(rng, out, 0.075), "return_reason"] = out.return_reason.ffill()
    return case


def fault_one_site_weighs_in_pounds(data):
    """One of eight sites has its weights in pounds in the kilogram column."""
    case, out, _ = _patients(17, 700, holdout=False)
    out.loc[out.site == "F", "weight_kg"] = (out.weight_kg * 2.2046).round(1)
    return case


def fault_drug_effect_reversed_in_the_old(data):
    """Past age 70 the arms are exchanged, so the placebo works and the drug does not."""
    case, out, _ = _patients(18, 2500)
    out.loc[out.age > 70, "arm"] = out.arm.map({"drug": "placebo", "placebo": "drug"})
    return case


# Broken event logs and series


def fault_more_hits_than_at_bats(data):
    """Independent noise on small counts gives about 6% of seasons more hits than at-bats."""
    case, out, rng = _seasons(data, 19, entity="players_id")
    out["H"] = (out.H + rng.normal(0, 1.3, len(out))).round().clip(lower=0).astype(int)
    return case


def fault_teams_outside_their_era(data):
    """A fifth of careers move by 60 years, to seasons when many of their teams did not exist."""
    case, out, rng = _seasons(data, 20, sessions=SEASONS, holdout=False)
    shift = np.where(out.groupby("players_id").year.transform("max") > 1958, -60, 60)
    out["year"] += shift * _some(rng, out, 0.2, "players_id")
    return case


def fault_discharge_before_treatment(data):
    """A third of hospital cases run backwards, from discharge to registration."""
    case, out, rng = _sepsis(data, 21)
    times = out.groupby("case_id").timestamp
    mirrored = times.transform("min") + (times.transform("max") - out.timestamp)
    out.loc[_some(rng, out, 0.33, "case_id"), "timestamp"] = mirrored
    case["synthetic"] = out.sort_values(["case_id", "timestamp"], ignore_index=True)
    return case


def fault_lab_values_on_other_events(data):
    """About 6% of events carry a CRP result although they are not a CRP test."""
    case, out, rng = _sepsis(data, 22, holdout=False)
    rows = (out.activity != "CRP") & _some(rng, out, 0.065)
    out.loc[rows, "crp"] = rng.choice(out.crp.dropna(), rows.sum())
    return case


def fault_speech_spliced_from_two_speakers(data):
    """Halfway through most utterances, the speaker and the sound jump to those of another."""
    case, out, rng = _vowels(data, 23)
    ids = out.sequence_id.unique()
    other = dict(zip(ids, rng.permutation(ids), strict=True))
    out.loc[out.step >= 7, "sequence_id"] = out.sequence_id.map(other)
    case["synthetic"] = out.sort_values(["sequence_id", "step"], ignore_index=True)
    return case


def fault_tickets_cut_off(data):
    """A length cap ends every ticket after five events, so about 40% are never closed."""
    case, out, _ = _tickets(24, 600, holdout=False)
    case["synthetic"] = out.groupby("ticket").head(5).reset_index(drop=True)
    return case


def fault_urgent_tickets_are_slowest(data):
    """Urgent and low priority are exchanged, so urgent tickets take days and low ones hours."""
    case, out, _ = _tickets(25, 600)
    out["priority"] = out.priority.replace({"urgent": "low", "low": "urgent"})
    return case


def fault_retried_events_logged_twice(data):
    """A retry writes 6% of ticket events a second time, a few seconds later."""
    case, out, rng = _tickets(26, 700)
    again = out[_some(rng, out, 0.06)].copy()
    again["at"] += pd.to_timedelta(rng.integers(1, 20, len(again)), unit="s")
    case["synthetic"] = pd.concat([out, again]).sort_values(["ticket", "at"], ignore_index=True)
    return case


def fault_balance_ignores_amounts(data):
    """In a fifth of accounts amounts are reordered, so the balance no longer follows them."""
    case, out, rng = _ledger(27, 250)
    _shuffle(rng, out, ["kind", "amount"], _some(rng, out, 0.2, "account"), "account")
    return case


def fault_meters_freeze(data):
    """A quarter of the meters repeat one reading for their last two days."""
    case, out, rng = _meters(28, 80)
    rows = _some(rng, out, 0.25, "meter") & (out.groupby("meter").cumcount() >= 24)
    out[["kwh", "volts"]] = out[["kwh", "volts"]].mask(rows, axis=0).ffill()
    return case


def fault_evening_peak_at_dawn(data):
    """A time zone error moves the evening peak in power use to five in the morning."""
    case, out, _ = _meters(29, 60, holdout=False)
    for column in ["kwh", "volts"]:
        out[column] = out.groupby("meter")[column].transform(lambda x: np.roll(x, 10))
    return case


def fault_exchange_rate_in_shuffled_blocks(data):
    """A block generator makes the exchange rate leap to an unrelated level every ten days."""
    source = _read(data, "eurusd").head(3000).astype({"Date": "datetime64[s]"})
    rng = np.random.default_rng(30)
    rates = rng.permutation(source.USD.to_numpy().reshape(-1, 10)).ravel()
    return {
        "source": source,
        "synthetic": source.assign(USD=(rates + rng.normal(0, 0.002, 3000)).round(4)),
    }


# Honest candidates


def honest_census_from_trees(data):
    """A real sequential tree generator's output, with copies of training rows taken out."""
    return _adult_generator(data, "synthpop", 31, 4000)


def honest_small_census_sample(data):
    """Five hundred fresh census rows stand against a much larger source, with no holdout."""
    case, out, _ = _adult(data, 32, 8000, holdout=False, target="income")
    case["synthetic"] = out.sample(500, random_state=32, ignore_index=True)
    return case


def honest_flights_in_another_order(data):
    """Fresh flights arrive sorted by carrier, with the columns in reverse order."""
    case, out, _ = _flights(data, 33, 5000)
    case["synthetic"] = out.sort_values("carrier", ignore_index=True).iloc[:, ::-1]
    return case


def honest_fresh_taxi_trips(data):
    """Fresh taxi trips, with rare zones that the source lacks, and no holdout."""
    return _taxis(data, 34, holdout=False)[0]


def honest_weather_rounded(data):
    """Fresh weather rows have their wind speeds rounded to two decimals."""
    case, out, _ = _weather(data, 35, 4000)
    case["synthetic"] = out.round({"wind_speed": 2, "wind_gust": 2})
    return case


def honest_wide_table_with_gaps(data):
    """Fresh days of a 74-column table with many nulls and a rare class."""
    return _split(_read(data, "ozone"), 36, target="Class")[0]


def honest_fresh_asteroids(data):
    """Other asteroids, each with repeated approaches and diameters that follow a formula."""
    table = _read(data, "neo_hazardous")
    return _split(table, 37, key="id", entity="id", columns={"name": "id"})[0]


def honest_orders_with_new_numbers(data):
    """Fresh orders are renumbered in sequence and hold their text as categories."""
    case, out, _ = _orders(38, 2500, holdout=False, columns={"order_id": "id"})
    out["order_id"] = [f"O{900_000 + i}" for i in range(len(out))]
    case["synthetic"] = out.astype(dict.fromkeys(["country", "product", "status"], "category"))
    return case


def honest_patients_from_a_mixture(data):
    """A Gaussian mixture fitted to each arm and sex, kept in range and rounded like the source."""
    case, _, rng = _patients(39, 2000)
    source, parts = case["source"], []
    digits = {"age": 0, "height_cm": 1, "weight_kg": 1, "pressure_before": 0, "pressure_after": 0}
    for seed, ((sex, arm), group) in enumerate(source.groupby(["sex", "arm"])):
        real = group[list(digits)]
        model = GaussianMixture(5, random_state=seed).fit(real.to_numpy())
        part = pd.DataFrame(model.sample(2 * len(real))[0], columns=real.columns).round(digits)
        part = part[((part >= real.min()) & (part <= real.max())).all(axis=1)]
        part = part.sample(len(real), random_state=seed)
        parts.append(part.assign(sex=sex, arm=arm, site=rng.choice(source.site, len(part))))
    out = pd.concat(parts).sample(frac=1, random_state=39, ignore_index=True)
    case["synthetic"] = out[source.columns].astype(source.dtypes)
    return case


def honest_fresh_hospital_cases(data):
    """Other hospital cases from the same event log."""
    return _sepsis(data, 40)[0]


def honest_fresh_careers(data):
    """Other players' careers, with no holdout."""
    return _seasons(data, 41, sessions=SEASONS, holdout=False)[0]


def honest_speech_with_faint_noise(data):
    """Fresh utterances carry noise of 1% of each channel's spread."""
    case, out, rng = _vowels(data, 42)
    for column in out.filter(like="dim_"):
        out[column] = (out[column] + rng.normal(0, 0.01 * out[column].std(), len(out))).round(6)
    return case


def honest_ledger_in_posting_order(data):
    """Fresh accounts are exported in time order, interleaved instead of grouped."""
    case, out, _ = _ledger(43, 300, holdout=False)
    case["synthetic"] = out.sort_values("posted", ignore_index=True)
    return case


def honest_tickets_from_a_fitted_chain(data):
    """A Markov chain fitted to the source draws new tickets, with waits fitted by priority."""
    case, _, rng = _tickets(44, 700)
    source, rows = case["source"], []
    following = source.groupby("ticket")[["status", "at"]].shift(-1)
    moves = {k: v.dropna().to_numpy() for k, v in following.status.groupby(source.status)}
    seconds = (following["at"] - source["at"]).dt.total_seconds()
    waits = seconds.groupby(source.priority).agg(["mean", "var"])
    opened = source[source.status == "opened"]
    for i in range(800):
        priority, channel = rng.choice(opened.priority), rng.choice(opened.channel)
        mean, variance = waits.loc[priority]
        at = opened["at"].min() + np.ptp(opened["at"]) * rng.random()
        status = "opened"
        while status:
            rows.append((f"T{50_000 + i}", at.floor("s"), status, priority, channel))
            status = rng.choice(moves[status]) if len(moves[status]) else None
            at += pd.Timedelta(seconds=60 + rng.gamma(mean**2 / variance, variance / mean))
    case["synthetic"] = pd.DataFrame(rows, columns=source.columns).astype(source.dtypes)
    return case


def honest_another_price_path(data):
    """A second run of the process behind one long, mean-reverting price series."""
    sessions = {"key": "market", "time": "day"}
    other = _prices(46).assign(market="simulated")
    return {"source": _prices(45), "synthetic": other, "sessions": sessions}
