"""Blind trial of the release gate: 30 broken candidates and 15 honest ones, model-labelled.

Each case takes the public data folder and returns keyword arguments for `evaluate`. A `fault_`
case should be blocked and an `honest_` case released. Most faults start from fresh real data.
"""

import numpy as np
import pandas as pd

BOOK = {"key": "loan_id", "time": "month", "states": ["status"]}
LEDGER = {"key": "account", "time": "posted", "states": ["kind"]}
SCANS = {"key": "parcel", "time": "scanned", "states": ["event"]}
METERS = {"key": "meter", "time": "hour"}
SEPSIS = {"key": "case_id", "time": "timestamp", "states": ["activity"]}
SEASONS = {"key": "players_id", "time": "year", "states": ["team"]}
STATUSES = ["current", "late_30", "late_60", "late_90", "charged_off", "repaid"]
CITIES = np.array(["Leeds", "Bristol", "Glasgow", "Cardiff", "Norwich", "Derby", "York", "Hull"])
AREAS = np.array(["LS", "BS", "G", "CF", "NR", "DE", "YO", "HU"])
START = pd.Timestamp("2023-01-01")


def _ids(rng, prefix, n):
    return [f"{prefix}{i:010d}" for i in rng.choice(10**10, n, replace=False)]


def _some(rng, table, share):
    return rng.random(len(table)) < share


def _some_keys(rng, keys, share):
    unique = keys.drop_duplicates()
    return keys.isin(unique[_some(rng, unique, share)])


def _case(tables, holdout, settings):
    """Return the keyword arguments and the candidate, which a case may edit in place."""
    case = dict(zip(["source", "synthetic", "holdout"], tables[: 2 + holdout], strict=False))
    return case | settings, case["synthetic"]


def _draw(make, n, seed, holdout=True, **settings):
    rng = np.random.default_rng(seed)
    return *_case([make(rng, n) for _ in range(2 + holdout)], holdout, settings), rng


def _split(table, seed, key=None, n=None, holdout=True, **settings):
    """Split real data into equal parts of at most n rows, or of n whole entities."""
    rng = np.random.default_rng(seed)
    codes = pd.factorize(table[key])[0] if key else np.arange(len(table))
    groups = np.array_split(rng.permutation(codes.max() + 1), 2 + holdout)
    parts = [table[np.isin(codes, group[:n])].reset_index(drop=True) for group in groups]
    return *_case(parts, holdout, settings), rng


def _instalment(t):
    monthly = t["apr"] / 1200
    return (t["amount"] * monthly / (1 - (1 + monthly) ** -t["term"])).round(2)


def _loans(rng, n):
    t = pd.DataFrame({"application": _ids(rng, "A", n)})
    t["channel"] = rng.choice(["web", "branch", "broker"], n, p=[0.6, 0.28, 0.12])
    t["job"] = rng.choice(["employed", "self_employed", "retired"], n, p=[0.68, 0.2, 0.12])
    t["age"] = np.where(t["job"] == "retired", rng.integers(60, 82, n), rng.integers(21, 65, n))
    t["home"] = np.where(rng.random(n) < t["age"] / 85, "owner", "tenant")
    t["income"] = rng.lognormal(10.6, 0.4, n).round(-1)
    t["score"] = rng.normal(650 + 0.7 * t["age"], 60).clip(300, 850).round()
    t["amount"] = (t["income"] * rng.lognormal(-1.4, 0.5, n)).clip(1000, 50000).round(-2)
    t["term"] = rng.choice([12, 24, 36, 60], n, p=[0.15, 0.25, 0.35, 0.25])
    approved = rng.random(n) < 1 / (1 + np.exp((590 - t["score"]) / 45))
    t["decision"] = np.where(approved, "approved", "declined")
    t["apr"] = (5 + (850 - t["score"]) / 22 + rng.normal(0, 0.8, n)).round(2).where(approved)
    t["instalment"] = _instalment(t)
    risk = 1 / (1 + np.exp((t["score"] - 610) / 35))
    t["defaulted"] = (approved & (rng.random(n) < risk)).astype(int)
    return t


def _book(rng, n):
    moves = [[90, 8, 0, 0, 0, 2], [40, 20, 40, 0, 0, 0], [15, 10, 15, 60, 0, 0]]
    moves = np.array([*moves, [10, 0, 0, 25, 65, 0]]) / 100
    months, rows = pd.date_range(START, periods=30, freq="MS"), []
    for loan in _ids(rng, "L", n):
        product, city = rng.choice(["car", "personal", "home_repair"]), rng.choice(CITIES)
        principal, state, first = round(rng.lognormal(9.2, 0.5), -1), 0, rng.integers(12)
        balance = principal
        for month in months[first : first + 18]:
            rows.append((loan, month, product, city, principal, STATUSES[state], round(balance, 2)))
            if state > 3:
                break
            state = rng.choice(6, p=moves[state])
            balance = 0 if state == 5 else balance - (state == 0) * principal / 36
    names = ["loan_id", "month", "product", "opened_in", "principal", "status", "balance"]
    return pd.DataFrame(rows, columns=names)


def _ledger(rng, n):
    parts = []
    for account in _ids(rng, "C", n):
        pay, k = round(rng.lognormal(7.7, 0.3), 2), rng.integers(20, 45)
        days = np.r_[24, 55, 83, 114, 0, 31, 59, 90, rng.integers(0, 120, k)]
        seconds = days * 86400 + rng.integers(6 * 3600, 22 * 3600, k + 8)
        t = pd.DataFrame({"account": account, "posted": START + pd.to_timedelta(seconds, "s")})
        t["kind"] = ["salary"] * 4 + ["rent"] * 4 + list(rng.choice(["card", "card", "cash"], k))
        t["amount"] = np.r_[[pay] * 4, [-0.4 * pay] * 4, -pay * rng.gamma(2, 0.035, k)].round(2)
        t = t.sort_values("posted")
        parts.append(t.assign(balance=(rng.lognormal(8, 0.6) + t["amount"].cumsum()).round(2)))
    return pd.concat(parts, ignore_index=True)


def _shipments(rng, n):
    t, city = pd.DataFrame({"waybill": _ids(rng, "W", n)}), rng.integers(0, 8, n)
    t["carrier"] = rng.choice(["north", "swift", "union", "coast"], n, p=[0.4, 0.3, 0.2, 0.1])
    t["city"] = CITIES[city]
    t["district"] = [f"{area}{rng.integers(1, 13)}" for area in AREAS[city]]
    t["km"] = (60 + 55 * city + rng.gamma(3, 8, n)).round()
    t["pallets"] = rng.geometric(0.2, n).clip(1, 26)
    t["kg"] = (t["pallets"] * rng.uniform(280, 420, n)).round(1)
    size = np.searchsorted([1200, 4000], t["kg"]) + _some(rng, t, 0.15)
    t["vehicle"] = np.array(["van", "rigid", "artic", "artic"])[size]
    t["price"] = ((40 + t["km"] * t["pallets"] ** 0.6 * 0.4) * rng.normal(1, 0.08, n)).round(2)
    t["collected"] = START + pd.to_timedelta(rng.integers(0, 350, n), "D")
    t["delivered"] = t["collected"] + pd.to_timedelta(1 + rng.poisson(t["km"] / 250), "D")
    return t


def _scans(rng, n):
    rows = []
    for parcel in _ids(rng, "P", n):
        route, service = rng.permutation(CITIES)[: rng.integers(2, 5)], rng.choice(["fast", "eco"])
        steps = [("collected", route[0])]
        for i in range(1, len(route)):
            steps += [("departed", route[i - 1]), ("arrived", route[i])]
        last = ["on_van", "missed"] * (rng.geometric(0.8) - 1) + ["on_van"]
        last.append("delivered" if rng.random() < 0.95 else "returned")
        time, kg = START + pd.Timedelta(hours=rng.uniform(0, 1400)), round(rng.gamma(2, 2) + 0.1, 2)
        for event, depot in steps + [(event, route[-1]) for event in last]:
            time += pd.Timedelta(hours=0.2 + rng.gamma(4, 0.7 if service == "fast" else 2.5))
            rows.append((parcel, time.round("s"), event, depot, service, kg))
    return pd.DataFrame(rows, columns=["parcel", "scanned", "event", "depot", "service", "kg"])


def _bills(rng, n):
    t, month = pd.DataFrame({"bill": _ids(rng, "B", n)}), rng.integers(0, 12, n)
    t["month"] = pd.date_range(START, periods=12, freq="MS")[month]
    t["heating"] = rng.choice(["gas", "electric"], n, p=[0.7, 0.3])
    t["panels"], t["bedrooms"] = _some(rng, t, 0.25), rng.integers(1, 6, n)
    cold = (1 + np.cos(month * np.pi / 6)) / 2
    use = (110 + 45 * t["bedrooms"]) * (1 + cold * np.where(t["heating"] == "gas", 0.3, 3))
    t["opening"] = rng.integers(1000, 60000, n)
    t["kwh"] = (use * rng.lognormal(0, 0.2, n)).round().astype(int)
    t["closing"] = t["opening"] + t["kwh"]
    t["export_kwh"] = (t["panels"] * (1.15 - cold) * rng.gamma(9, 22, n)).round(1)
    t["unit_price"] = np.array([0.34, 0.33, 0.3, 0.27])[month // 3]
    t["charge"] = (14 + t["kwh"] * t["unit_price"]).round(2)
    return t


def _meters(rng, n):
    hours, parts = pd.date_range("2023-06-05", periods=96, freq="h"), []
    clock = hours.hour.to_numpy()
    shape = 0.4 + 0.7 * np.exp(-((clock - 7) ** 2) / 3) + 1.5 * np.exp(-((clock - 19) ** 2) / 6)
    sun = np.sin((clock - 5) * np.pi / 15).clip(0)
    for meter in _ids(rng, "M", n):
        noise = np.convolve(rng.normal(0, 0.12, 98), np.ones(3), "valid")
        t = pd.DataFrame({"meter": meter, "hour": hours})
        t["used_kwh"] = (rng.lognormal(-0.6, 0.6) * shape * np.exp(noise)).round(3)
        t["solar_kwh"] = (rng.uniform(1, 4) * sun * rng.uniform(0.6, 1, 96)).round(3)
        t["volts"] = (rng.normal(235, 1.2, 96) + t["solar_kwh"] - t["used_kwh"]).round(1)
        parts.append(t)
    return pd.concat(parts, ignore_index=True)


def _read(data, name):
    return pd.read_parquet(data / f"{name}.parquet")


def _sepsis(data):
    names = ["case_id", "timestamp", "activity", "resource", "age", "crp", "leucocytes"]
    return _read(data, "sepsis")[names]


def _flights(data):
    return _read(data, "flights").drop(columns=["year", "tailnum", "flight"])


def _census(data, generator, n, holdout=True, **settings):
    source, made = _read(data, "adult/source"), _read(data, f"adult/{generator}")
    made = made[~pd.MultiIndex.from_frame(made).isin(pd.MultiIndex.from_frame(source))]
    tables = [source, made, _read(data, "adult/holdout")]
    tables = [t.sample(n, random_state=1, ignore_index=True) for t in tables]
    return _case(tables, holdout, settings)


def fault_term_redrawn_after_pricing(data):
    """A rebalancing step moves 8% of loans to another term and leaves the old instalment."""
    case, t, rng = _draw(_loans, 4000, 1)
    t.loc[_some(rng, t, 0.08), "term"] = t["term"].map({12: 36, 24: 60, 36: 12, 60: 24})
    return case


def fault_declined_loans_default(data):
    """A quarter of declined applications, about 4% of rows, default on a loan never made."""
    case, t, rng = _draw(_loans, 5000, 2, holdout=False)
    t.loc[(t["decision"] == "declined") & _some(rng, t, 0.25), "defaulted"] = 1
    return case


def fault_default_ignores_score(data):
    """Defaults fall at random among approved loans, so the credit score says nothing of risk."""
    case, t, rng = _draw(_loans, 4000, 3, target="defaulted")
    rows = t["decision"] == "approved"
    t.loc[rows, "defaulted"] = rng.permutation(t.loc[rows, "defaulted"])
    return case


def fault_broker_income_is_monthly(data):
    """Broker applications, 12% of rows, give monthly income in the yearly income column."""
    case, t, _ = _draw(_loans, 900, 4, holdout=False)
    t.loc[t["channel"] == "broker", "income"] = (t["income"] / 12).round(-1)
    return case


def fault_no_self_employed_tenants(data):
    """Self-employed tenants, a tenth of real applicants, are lost in a join."""
    case, t, _ = _draw(_loans, 3500, 5)
    return case | {"synthetic": t[(t["job"] != "self_employed") | (t["home"] != "tenant")]}


def fault_arrears_skip_stages(data):
    """In 4% of months a current loan is at once 90 days late, with no stage between."""
    case, t, rng = _draw(_book, 400, 6, sessions=BOOK)
    steady = (t["status"] == "current") & (t.groupby("loan_id")["status"].shift() == "current")
    t.loc[steady & _some(rng, t, 0.06), "status"] = "late_90"
    return case


def fault_closed_loans_reopen(data):
    """The generator misses the end marker, so closed loans come back as current for months."""
    case, t, _ = _draw(_book, 350, 7, holdout=False, sessions=BOOK)
    ends = t[t["status"].isin(STATUSES[4:])].assign(status="current")
    ends["balance"] = (ends["principal"] * 0.7).round(2)
    extra = [ends.assign(month=ends["month"] + pd.DateOffset(months=k)) for k in (1, 2)]
    made = pd.concat([t, *extra]).sort_values(["loan_id", "month"], ignore_index=True)
    return case | {"synthetic": made}


def fault_loan_facts_change_midway(data):
    """After their eighth month, 30% of loans change product and the city they were opened in."""
    case, t, rng = _draw(_book, 400, 8, entity="loan_id")
    rows = _some_keys(rng, t["loan_id"], 0.3) & (t.groupby("loan_id").cumcount() >= 8)
    for name in ("product", "opened_in"):
        values = t[name].unique().tolist()
        t.loc[rows, name] = t[name].map(dict(zip(values, values[1:] + values[:1], strict=True)))
    return case


def fault_balance_jumps_between_chunks(data):
    """Statements are made ten rows at a time, and the running balance jumps at every seam."""
    case, t, rng = _draw(_ledger, 130, 9, sessions=LEDGER)
    chunk = t.groupby(["account", t.groupby("account").cumcount() // 10]).ngroup()
    t["balance"] = (t["balance"] + rng.normal(0, 400, chunk.max() + 1)[chunk]).round(2)
    return case


def fault_salary_on_any_day(data):
    """Salary and rent, really paid monthly on fixed days, land on any day; balances add up."""
    case, t, rng = _draw(_ledger, 120, 10, holdout=False, sessions=LEDGER)
    t["balance"] = (t["balance"] - t["amount"]).groupby(t["account"]).transform("first")
    t["posted"] = t.groupby("account")["posted"].transform(lambda s: rng.permutation(s))
    t = t.sort_values(["account", "posted"], ignore_index=True)
    t["balance"] = (t["balance"] + t.groupby("account")["amount"].cumsum()).round(2)
    return case | {"synthetic": t}


def fault_district_in_wrong_city(data):
    """About 5% of shipments have a postal district that belongs to another city."""
    case, t, rng = _draw(_shipments, 3000, 11, holdout=False)
    rows = _some(rng, t, 0.06)
    t.loc[rows, "district"] = rng.permutation(t.loc[rows, "district"])
    return case


def fault_day_and_month_swapped(data):
    """One carrier's delivery dates are parsed month first, so 10% of rows are months off."""
    case, t, _ = _draw(_shipments, 2500, 12)
    rows = (t["carrier"] == "swift") & (t["delivered"].dt.day <= 12)
    text = t.loc[rows, "delivered"].dt.strftime("%d/%m/%Y")
    t.loc[rows, "delivered"] = pd.to_datetime(text, format="%m/%d/%Y")
    return case


def fault_one_carrier_in_pounds(data):
    """The smallest carrier, 10% of rows, has pounds in the kilogram column."""
    case, t, _ = _draw(_shipments, 3000, 13, columns={"waybill": "id"})
    t.loc[t["carrier"] == "coast", "kg"] = (t["kg"] * 2.2046).round(1)
    return case


def fault_overloaded_vans(data):
    """A fallback value puts 4% of loads on a van at well over the most that a real van carries."""
    case, t, rng = _draw(_shipments, 5000, 14, holdout=False)
    t.loc[(t["kg"] > 1800) & _some(rng, t, 0.13), "vehicle"] = "van"
    return case


def fault_delivered_before_loading(data):
    """For a quarter of parcels the last scan comes before the parcel is put on the van."""
    case, t, rng = _draw(_scans, 600, 15, sessions=SCANS)
    last = t.index[~t.duplicated("parcel", keep="last") & _some(rng, t, 0.25)].to_numpy()
    t.loc[np.r_[last, last - 1], "event"] = t.loc[np.r_[last - 1, last], "event"].to_numpy()
    return case


def fault_journeys_cut_at_length_limit(data):
    """A limit of eight scans leaves about 40% of parcels neither delivered nor returned."""
    case, t, _ = _draw(_scans, 500, 16, holdout=False, sessions=SCANS)
    return case | {"synthetic": t.groupby("parcel").head(8)}


def fault_retries_repeat_scans(data):
    """Retried writes repeat 8% of scans seconds later, so parcels are even delivered twice."""
    case, t, rng = _draw(_scans, 550, 17, sessions=SCANS)
    again = t[_some(rng, t, 0.08)].copy()
    again["scanned"] += pd.to_timedelta(rng.integers(1, 30, len(again)), "s")
    return case | {"synthetic": pd.concat([t, again]).sort_values("scanned", ignore_index=True)}


def fault_parcels_leave_from_elsewhere(data):
    """About 40% of departures are from a depot other than the one that holds the parcel."""
    case, t, rng = _draw(_scans, 650, 18, sessions=SCANS)
    rows = (t["event"] == "departed") & _some(rng, t, 0.45)
    t.loc[rows, "depot"] = rng.choice(CITIES, rows.sum())
    return case


def fault_price_from_wrong_quarter(data):
    """A stale lookup bills October, 8% of rows, at the January price; charges still add up."""
    case, t, _ = _draw(_bills, 3000, 19)
    t.loc[t["month"].dt.month == 10, "unit_price"] = 0.34
    t["charge"] = (14 + t["kwh"] * t["unit_price"]).round(2)
    return case


def fault_meter_runs_backwards(data):
    """On 5% of bills the opening and closing readings are swapped."""
    case, t, rng = _draw(_bills, 1200, 20, holdout=False)
    rows = _some(rng, t, 0.05)
    t.loc[rows, ["opening", "closing"]] = t.loc[rows, ["closing", "opening"]].to_numpy()
    return case


def fault_electric_heating_has_no_winter(data):
    """Electrically heated homes use as much in July as in January; each bill still adds up."""
    case, t, rng = _draw(_bills, 4000, 21, holdout=False)
    shuffled = t.groupby(["heating", "bedrooms"])["kwh"].transform(lambda s: rng.permutation(s))
    t.loc[t["heating"] == "electric", "kwh"] = shuffled
    t["closing"] = t["opening"] + t["kwh"]
    t["charge"] = (14 + t["kwh"] * t["unit_price"]).round(2)
    return case


def fault_solar_power_at_night(data):
    """A time zone error moves a fifth of the meters by nine hours, so panels work at night."""
    case, t, _ = _draw(_meters, 60, 22, sessions=METERS)
    rows = t["meter"].isin(t["meter"].unique()[::5])
    for name in ("used_kwh", "solar_kwh", "volts"):
        t.loc[rows, name] = t.groupby("meter")[name].transform(lambda s: np.roll(s, 9))
    return case


def fault_gaps_filled_with_last_reading(data):
    """About half the meters repeat one reading of use and voltage for 20 hours on end."""
    case, t, rng = _draw(_meters, 50, 23, holdout=False, sessions=METERS)
    step = t.groupby("meter").cumcount() - np.repeat(rng.integers(1, 76, 50), 96)
    rows, names = _some_keys(rng, t["meter"], 0.5) & step.between(0, 19), ["used_kwh", "volts"]
    t.loc[rows, names] = np.nan
    t[names] = t[names].ffill()
    return case


def fault_days_stitched_across_homes(data):
    """Each day is generated alone, so a home that is small one day is large the next."""
    case, t, rng = _draw(_meters, 70, 24, sessions=METERS)
    meters = t["meter"].unique()
    for rows in t.groupby(t["hour"].dt.day).groups.values():
        t.loc[rows, "meter"] = np.repeat(rng.permutation(meters), 24)
    return case | {"synthetic": t.sort_values(["meter", "hour"], ignore_index=True)}


def fault_tips_on_cash_trips(data):
    """The payment type is redrawn, so 6% of trips are cash with a tip, which is never recorded."""
    case, t, rng = _split(_read(data, "taxis"), 25)
    rows = _some(rng, t, 0.33)
    t.loc[rows, "payment"] = rng.permutation(t.loc[rows, "payment"])
    return case


def fault_air_time_off_by_one_row(data):
    """In the last 8% of rows air time has slipped by one row and no longer fits the distance."""
    case, t, _ = _split(_flights(data), 26, n=5000, holdout=False)
    rows = t.index[(t.index >= 4600) & t["air_time"].notna()]
    t.loc[rows, "air_time"] = np.roll(t.loc[rows, "air_time"], 1)
    return case


def fault_census_sex_recoded_in_one_batch(data):
    """One batch in eight of a good generator has the sex codes swapped, giving female husbands."""
    case, t = _census(data, "mostly", 6000)
    t.loc[t.index < 750, "sex"] = t["sex"].map({"Male": "Female", "Female": "Male"})
    return case


def fault_waits_ignore_the_step(data):
    """Waits are drawn without regard to the step, so a fifth of triages take a day or so."""
    case, t, rng = _split(_sepsis(data), 28, "case_id", sessions=SEPSIS)
    times = t.groupby("case_id")["timestamp"]
    waits = times.diff().dt.total_seconds()
    waits[waits.notna()] = rng.permutation(waits.dropna())
    elapsed = pd.to_timedelta(waits.fillna(0).groupby(t["case_id"]).cumsum(), "s")
    t["timestamp"] = (times.transform("first") + elapsed).dt.as_unit("us")
    return case


def fault_more_hits_than_at_bats(data):
    """Noise added to each count alone gives about 4% of seasons more hits than at-bats."""
    case, t, rng = _split(_read(data, "baseball/source"), 29, "players_id", 900, sessions=SEASONS)
    for name in ("AB", "H"):
        t[name] = (t[name] + rng.laplace(0, 1, len(t))).round().clip(lower=0).astype(int)
    return case


def fault_dew_point_above_temperature(data):
    """Dew point is modelled by month alone, and exceeds the temperature in 15% of hours."""
    case, t, rng = _split(_read(data, "nycflights13/weather"), 30, n=2500, holdout=False)
    t["dewp"] = t.groupby("month")["dewp"].transform(lambda s: rng.permutation(s))
    return case


def honest_small_loan_table(data):
    """Fresh applications from the same lender, with only 600 rows and no holdout."""
    return _draw(_loans, 600, 31, holdout=False, target="defaulted")[0]


def honest_loans_smoothed_and_repriced(data):
    """Fresh applications get slight noise on income and rate, and instalments are recomputed."""
    case, t, rng = _draw(_loans, 5000, 32, columns={"application": "id", "term": "categorical"})
    t["income"] = (t["income"] * rng.normal(1, 0.01, len(t))).round(-1)
    t["apr"] = (t["apr"] + rng.normal(0, 0.03, len(t))).round(2)
    t["instalment"] = _instalment(t)
    return case


def honest_loan_book_by_month(data):
    """A fresh loan book is exported newest month first instead of loan by loan."""
    case, t, _ = _draw(_book, 400, 33, sessions=BOOK)
    return case | {"synthetic": t.sort_values("month", ascending=False, kind="stable")}


def honest_fewer_accounts(data):
    """Fresh statements cover a third as many accounts as the source, with no holdout."""
    case, _, rng = _draw(_ledger, 180, 34, holdout=False, sessions=LEDGER)
    return case | {"synthetic": _ledger(rng, 60)}


def honest_shipments_from_a_warehouse(data):
    """Fresh shipments come back sorted by carrier, with columns reordered and counts as floats."""
    case, t, _ = _draw(_shipments, 3000, 35)
    made = t.astype({"pallets": float}).sort_values("carrier", kind="stable", ignore_index=True)
    return case | {"synthetic": made[sorted(t.columns)]}


def honest_scans_with_real_gaps(data):
    """Scanners miss 3% of events in the real log and in the fresh one alike."""
    case, _, rng = _draw(_scans, 600, 36, sessions=SCANS)
    return case | {k: case[k][_some(rng, case[k], 0.97)] for k in case if k != "sessions"}


def honest_many_bills_from_few(data):
    """There are eight times as many fresh bills as real ones, so some pass the real extremes."""
    case, _, rng = _draw(_bills, 900, 37, holdout=False)
    return case | {"synthetic": _bills(rng, 7200)}


def honest_bills_rounded_differently(data):
    """Fresh bills round the charge down, which moves it by a penny at most."""
    case, t, _ = _draw(_bills, 4000, 38)
    t["charge"] = np.floor((14 + t["kwh"] * t["unit_price"]) * 100) / 100
    return case


def honest_other_meters(data):
    """Hourly readings come from 60 other homes on the same network, with no holdout."""
    return _draw(_meters, 60, 39, holdout=False, sessions=METERS)[0]


def honest_other_taxi_trips(data):
    """The candidate is the other half of the real taxi trips, rare zones included."""
    return _split(_read(data, "taxis"), 40, holdout=False)[0]


def honest_other_flights(data):
    """The candidate is another sample of real flights, with cancellations and long delays."""
    return _split(_flights(data), 41, n=6000)[0]


def honest_census_from_trees(data):
    """A tree-based generator's census output, less the rows that match a real one."""
    return _census(data, "synthpop", 4000, holdout=False)[0]


def honest_census_from_a_network(data):
    """A well-trained neural generator's census output, less the rows that match a real one."""
    return _census(data, "mostly", 5000, target="income")[0]


def honest_other_patients(data):
    """The candidate is the event log of other real patients from the same hospital."""
    return _split(_sepsis(data), 44, "case_id", sessions=SEPSIS)[0]


def honest_other_players(data):
    """The candidate is the whole careers of other real players, with no holdout."""
    table = _read(data, "baseball/source")
    return _split(table, 45, "players_id", 1000, holdout=False, sessions=SEASONS)[0]
