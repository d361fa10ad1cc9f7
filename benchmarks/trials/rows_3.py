"""Broken and honest candidates from a hospital group, an online shop, a factory and public data.

Each case takes the public data folder and returns keyword arguments for `evaluate`. A `fault_`
case should be blocked and an `honest_` case released. The cases are model-labelled.
"""

import numpy as np
import pandas as pd
from scipy import signal
from sklearn.mixture import GaussianMixture

START = pd.Timestamp("2024-01-01")
VITALS = {"sessions": {"key": "patient", "time": "taken"}}
CLICKS = {"sessions": {"key": "visit", "time": "at", "states": ["page"]}}
PRESSES = {"sessions": {"key": "press", "time": "at", "states": ["state"]}}
LEDGER = {"sessions": {"key": "item", "time": "day", "states": ["move"]}}
SEPSIS = {"sessions": {"key": "case_id", "time": "timestamp", "states": ["activity"]}}
SEASONS = {"sessions": {"key": "players_id", "time": "year", "states": ["team"]}}
VOWELS = {"sessions": {"key": "sequence_id", "time": "step"}}


def after(start, amount, unit):
    """Add whole units of time to a start."""
    return start + pd.to_timedelta(np.round(amount).astype(int), unit=unit)


def keys(rng, prefix, n):
    """Draw n distinct identifiers."""
    return [f"{prefix}{k:09d}" for k in rng.choice(10**9, n, replace=False)]


def wander(rng, n, spread, memory=0.9):
    """Draw a stationary series in which each value stays near the one before."""
    shocks = rng.normal(0, spread * np.sqrt(1 - memory**2), n + 50)
    return signal.lfilter([1], [1, -memory], shocks)[50:]


def stays(rng, n=3000):
    """Draw hospital stays, one a row."""
    wards = ["medicine", "surgery", "cardiology", "maternity", "children", "intensive"]
    ward = rng.choice(wards, n, p=[0.34, 0.22, 0.16, 0.1, 0.1, 0.08])
    mother, child, severe = ward == "maternity", ward == "children", ward == "intensive"
    grown = 18 + 80 * rng.beta(4, 2.6, n)
    age = np.select([mother, child], [rng.uniform(19, 43, n), rng.uniform(2, 17, n)], grown)
    height = np.where(child, 80 + 5.7 * age, 170) * rng.normal(1, 0.05, n)
    weight = (np.where(child, 17, 27) * rng.lognormal(0, 0.14, n) * (height / 100) ** 2).round(1)
    nights = 1 + rng.poisson(rng.gamma(2, np.where(severe, 4, 1.6)))
    died = rng.random(n) < np.where(severe, 0.3, 0.05 * (age > 65))
    diabetic = rng.random(n) < np.where(age > 45, 0.25, 0.04)
    troponin = np.where((ward == "cardiology") | severe, rng.lognormal(3.5, 1, n), np.nan)
    d = pd.DataFrame({"stay": keys(rng, "S", n), "ward": ward, "age": age.astype(int)})
    d["site"] = rng.choice(["north", "city", "west", "coast"], n, p=[0.3, 0.4, 0.22, 0.08])
    d["sex"] = np.where(mother, "F", rng.choice(["F", "M"], n))
    d["height_cm"], d["weight_kg"] = height.round(), weight
    d["admitted"] = after(START, rng.integers(0, 365, n), "D")
    d["discharged"], d["nights"] = after(d.admitted, nights, "D"), nights
    d["diabetic"], d["troponin"] = diabetic, troponin.round(1)
    d["glucose"] = (np.where(diabetic, 9.5, 5.4) * rng.lognormal(0, 0.16, n)).round(1)
    d["outcome"] = np.where(died, "died", rng.choice(["home", "transfer"], n, p=[0.85, 0.15]))
    d["readmitted"] = ~died & (rng.random(n) < 0.06 + age / 600 + 0.2 * diabetic)
    d["cost"] = (nights * np.where(severe, 2600, 650) * rng.lognormal(0, 0.2, n)).round(2)
    return d


def vitals(rng, n=160):
    """Draw four-hourly bedside readings of n patients."""
    frames = []
    for key in keys(rng, "P", n):
        m = rng.integers(12, 40)
        fever, upper = wander(rng, m, 0.6), rng.normal(125, 12) + wander(rng, m, 8)
        d = pd.DataFrame({"patient": key, "temp": (37.2 + fever).round(1)}, index=range(m))
        d["taken"] = after(START, 4 * (rng.integers(2000) + np.arange(m)), "h")
        d["blood_group"] = rng.choice(["O", "A", "B", "AB"], p=[0.44, 0.4, 0.11, 0.05])
        d["pulse"] = (rng.normal(78, 8) + 9 * fever + rng.normal(0, 3, m)).round()
        d["systolic"], d["diastolic"] = upper.round(), (0.62 * upper + wander(rng, m, 5)).round()
        frames.append(d)
    return pd.concat(frames, ignore_index=True)


def orders(rng, n=4000):
    """Draw shop orders, one a row, with busy evenings."""
    prices = {"books": 14, "toys": 25, "clothes": 40, "garden": 60, "electronics": 220}
    towns = {"DE": ["Berlin", "Bonn", "Kiel"], "FR": ["Paris", "Lyon"], "NL": ["Delft", "Breda"]}
    d = pd.DataFrame({"order": keys(rng, "O", n), "category": rng.choice(list(prices), n)})
    hour = np.where(rng.random(n) < 0.6, rng.normal(20, 1.8, n), rng.normal(12.5, 2.5, n)) % 24
    d["placed"] = after(START, (24 * rng.integers(0, 180, n) + hour) * 3600, "s")
    d["country"] = rng.choice(list(towns), n, p=[0.5, 0.3, 0.2])
    d["town"] = [rng.choice(towns[c]) for c in d.country]
    d["price"] = (np.ceil(d.category.map(prices) * rng.lognormal(0, 0.4, n)) - 0.01).round(2)
    d["quantity"] = rng.geometric(0.65, n)
    d["discount"] = rng.choice([0, 0.1, 0.25], n, p=[0.7, 0.2, 0.1])
    d["shipping"] = np.where(d.price * d.quantity >= 50, 0, 4.95)
    d["total"] = (d.price * d.quantity * (1 - d.discount) + d.shipping).round(2)
    d["status"] = rng.choice(["delivered", "returned", "cancelled"], n, p=[0.78, 0.12, 0.1])
    d["delivered"] = after(d.placed, 86400 * (1 + rng.gamma(2, 1, n)), "s")
    d["delivered"] = d.delivered.where(d.status != "cancelled")
    d["refund"] = d.total.where(d.status == "returned", 0)
    return d


def clicks(rng, n=800):
    """Draw the pages seen in n visits to the shop."""
    moves = {
        "home": {"search": 0.6, "product": 0.35, "exit": 0.05},
        "search": {"search": 0.2, "product": 0.7, "exit": 0.1},
        "product": {"search": 0.25, "product": 0.2, "cart": 0.4, "exit": 0.15},
        "cart": {"product": 0.2, "checkout": 0.65, "exit": 0.15},
        "checkout": {"payment": 0.8, "exit": 0.2},
        "payment": {"receipt": 0.9, "exit": 0.1},
        "receipt": {"exit": 1.0},
    }
    rows = []
    for key in keys(rng, "V", n):
        page, at, device = "home", rng.integers(60 * 86400), rng.choice(["phone", "desktop"])
        while page != "exit":
            rows.append((key, at, page, device, round(rng.lognormal(5.8, 0.5))))
            at += 2 + round(rng.lognormal(4.2 if page == "product" else 2.8, 0.7))
            page = str(rng.choice(list(moves[page]), p=list(moves[page].values())))
    d = pd.DataFrame(rows, columns=["visit", "at", "page", "device", "load_ms"])
    return d.assign(at=after(START, d["at"], "s"))


def ledger(rng, n=150):
    """Draw warehouse movements of n items with a running stock level."""
    rows = []
    for key in keys(rng, "I", n):
        stock, day = rng.integers(30, 120), rng.integers(60)
        for _ in range(rng.integers(15, 45)):
            change = 20 * rng.integers(3, 6) if stock < 20 else -rng.integers(1, 16)
            stock, day = stock + change, day + rng.integers(1, 6)
            rows.append((key, day, "receipt" if change > 0 else "sale", change, stock))
    d = pd.DataFrame(rows, columns=["item", "day", "move", "change", "stock"])
    return d.assign(day=after(START, d.day, "D"))


def parts(rng, n=3000):
    """Draw inspected parts; strength peaks at the middle of the oven's range."""
    d = pd.DataFrame({"serial": keys(rng, "N", n), "line": rng.choice(list("ABCD"), n)})
    d["size"] = rng.choice(["small", "medium", "large"], n, p=[0.45, 0.35, 0.2])
    nominal, error = d["size"].map({"small": 12, "medium": 20, "large": 32}), rng.normal(0, 0.1, n)
    d["diameter"] = (nominal + error).round(3)
    d["mass"] = (0.3 * d.diameter**2 * rng.normal(1, 0.02, n)).round(2)
    d["oven"] = rng.normal(180, 8, n).round(1)
    d["strength"] = (420 - 0.3 * (d.oven - 180) ** 2 + rng.normal(0, 7, n)).round(1)
    d["roughness"] = (np.where(d.line == "D", 1.5, 0.8) * rng.lognormal(0, 0.2, n)).round(3)
    d["verdict"] = np.where((abs(error) > 0.2) | (d.strength < 365), "scrap", "pass")
    return d


def presses(rng, n=70, hours=72):
    """Draw hourly readings of n presses, each with a lifetime stroke counter."""
    frames = []
    for key in keys(rng, "M", n):
        drive = wander(rng, hours, 1, 0.8)
        state = np.select([drive < -1.4, drive < -0.7], ["down", "idle"], "run")
        run = state == "run"
        d = pd.DataFrame({"press": key, "state": state})
        d["at"] = after(START, rng.integers(2000) + np.arange(hours), "h")
        d["made"] = rng.poisson(110, hours) * run
        d["counter"] = rng.integers(5000, 60000) + d.made.cumsum()
        d["power"] = (np.where(run, 42, 5) * rng.lognormal(0, 0.08, hours)).round(2)
        d["oil"] = (55 + wander(rng, hours, 4, 0.93)).round(2)
        d["vibration"] = (3 + wander(rng, hours, 0.5)).round(3)
        frames.append(d)
    return pd.concat(frames, ignore_index=True)


def drawn(make, seed, holdout=True, **settings):
    """Return a case of independent draws, its candidate, and a random generator."""
    rng = np.random.default_rng(seed)
    case = {"source": make(rng), "synthetic": make(rng), **settings}
    if holdout:
        case["holdout"] = make(rng)
    return case, case["synthetic"], rng


def split(path, seed, n, key=None, holdout=True, **settings):
    """Like `drawn`, from disjoint random sets of n rows, or n entities, of a real table."""
    table, rng = pd.read_parquet(path), np.random.default_rng(seed)
    codes = pd.factorize(table[key])[0] if key else np.arange(len(table))
    order, case = rng.permutation(codes.max() + 1), dict(settings)
    for i, name in enumerate(["source", "synthetic", "holdout"][: 2 + holdout]):
        case[name] = table[np.isin(codes, order[i * n : (i + 1) * n])].reset_index(drop=True)
    return case, case["synthetic"], rng


def some(rng, d, share, key=None):
    """Mark a random share of the rows, or of the entities."""
    codes = pd.factorize(d[key])[0] if key else np.arange(len(d))
    return (rng.random(codes.max() + 1) < share)[codes]


def shuffle(rng, d, columns, by=None):
    """Move the columns together to other rows, within groups if `by` is given."""
    order = np.arange(len(d))
    for rows in d.groupby(by).indices.values() if by else [order.copy()]:
        order[rows] = rng.permutation(rows)
    d[columns] = d[columns].iloc[order].set_axis(d.index)


def fault_one_site_in_other_units(data):
    """One site, 8% of stays, reports glucose in mg/dL while the real table has only mmol/L."""
    case, d, _ = drawn(stays, 1)
    d.loc[d.site == "coast", "glucose"] = (d.glucose * 18).round(1)
    return case


def fault_men_in_maternity(data):
    """Sex is drawn without regard to ward, so about 4% of stays are men in maternity."""
    case, d, rng = drawn(stays, 2, holdout=False)
    shuffle(rng, d, ["sex"])
    return case


def fault_day_and_month_swapped(data):
    """One site's discharge dates are parsed day first, so many fall months from the stay."""
    case, d, _ = drawn(stays, 3)
    rows = (d.site == "west") & (d.discharged.dt.day <= 12)
    swapped = d.discharged[rows].dt.strftime("%Y-%d-%m")
    d.loc[rows, "discharged"] = pd.to_datetime(swapped, format="%Y-%m-%d")
    return case


def fault_children_with_adult_bodies(data):
    """Half of the children get the height and weight of a randomly chosen adult."""
    case, d, rng = drawn(stays, 4, holdout=False)
    rows, body = (d.age < 18) & some(rng, d, 0.5), ["height_cm", "weight_kg"]
    d.loc[rows, body] = d.loc[d.age >= 18, body].sample(rows.sum(), random_state=rng).to_numpy()
    return case


def fault_labs_joined_by_position(data):
    """Lab results join the wrong stays, so glucose ignores diabetes and troponin ignores ward."""
    case, d, rng = drawn(stays, 5, target="readmitted")
    shuffle(rng, d, ["glucose", "troponin"])
    return case


def fault_deaths_filtered_out(data):
    """An inner join with follow-up calls removes every stay that ended in death."""
    case, d, _ = drawn(stays, 6, target="outcome")
    return case | {"synthetic": d[d.outcome != "died"].reset_index(drop=True)}


def fault_blood_group_changes(data):
    """A third of the patients get a new draw of their blood group at each reading."""
    case, d, rng = drawn(vitals, 7, **VITALS)
    rows = some(rng, d, 0.33, "patient")
    d.loc[rows, "blood_group"] = rng.choice(d.blood_group.to_numpy(), rows.sum())
    return case


def fault_pressures_swapped(data):
    """One monitor's feed swaps systolic and diastolic pressure in 3% of readings."""
    case, d, rng = drawn(vitals, 8, holdout=False, **VITALS)
    rows = some(rng, d, 0.03)
    d.loc[rows, ["systolic", "diastolic"]] = d.loc[rows, ["diastolic", "systolic"]].to_numpy()
    return case


def fault_vitals_freeze(data):
    """The decoder gets stuck and repeats one reading from step eight on in 30% of patients."""
    case, d, rng = drawn(vitals, 9, **VITALS)
    signs = ["temp", "pulse", "systolic", "diastolic"]
    d.loc[some(rng, d, 0.3, "patient") & (d.groupby("patient").cumcount() >= 8), signs] = np.nan
    d[signs] = d[signs].ffill()
    return case


def fault_discount_taken_twice(data):
    """Totals take the largest discount twice, so a tenth of the orders do not add up."""
    case, d, _ = drawn(orders, 10)
    d.loc[d.discount == 0.25, "total"] = (d.price * d.quantity * 0.75**2 + d.shipping).round(2)
    d["refund"] = d.total.where(d.status == "returned", 0)
    return case


def fault_towns_in_wrong_country(data):
    """A stale lookup redraws the town of 8% of orders, putting about 5% in the wrong country."""
    case, d, rng = drawn(orders, 11, holdout=False)
    rows = some(rng, d, 0.08)
    d.loc[rows, "town"] = rng.choice(d.town.to_numpy(), rows.sum())
    return case


def fault_cancelled_orders_delivered(data):
    """An imputer gives a delivery time to half of the cancelled orders, which never have one."""
    case, d, rng = drawn(orders, 12)
    rows = (d.status == "cancelled") & some(rng, d, 0.5)
    d.loc[rows, "delivered"] = after(d.placed, 86400 * (1 + rng.gamma(2, 1, len(d))), "s")
    return case


def fault_evening_orders_in_morning(data):
    """A twelve-hour clock loses its PM, so nobody orders after noon."""
    case, d, _ = drawn(orders, 13, holdout=False)
    for column in ["delivered", "placed"]:
        d[column] = after(d[column], -12 * (d.placed.dt.hour >= 12), "h")
    return case


def fault_receipt_before_payment(data):
    """Half of the purchases log receipt, payment and checkout in that reversed order."""
    case, d, rng = drawn(clicks, 14, **CLICKS)
    rows = d.visit.isin(d.visit[d.page == "receipt"]) & some(rng, d, 0.5, "visit")
    d.loc[rows, "page"] = d.page.replace({"checkout": "receipt", "receipt": "checkout"})
    return case


def fault_phones_never_buy(data):
    """Every phone visit stops before checkout, though real phones buy as often as desktops."""
    case, d, _ = drawn(clicks, 15, holdout=False, **CLICKS)
    lost = (d.device == "phone") & d.page.isin(["checkout", "payment", "receipt"])
    return case | {"synthetic": d[~lost].reset_index(drop=True)}


def fault_visit_keys_collide(data):
    """Two workers reuse keys, so a quarter of the visits run on days later after their end."""
    case, d, _ = drawn(clicks, 16, **CLICKS)
    names = d.visit.unique()
    d["visit"] = d.visit.replace(dict(zip(names[:160], names[160:320], strict=True)))
    return case | {"synthetic": d.sort_values(["visit", "at"], ignore_index=True)}


def fault_stock_does_not_follow_sales(data):
    """Sale sizes are drawn apart from the stock level, so the running balance does not add up."""
    case, d, rng = drawn(ledger, 17, **LEDGER)
    shuffle(rng, d, ["change"], by="move")
    return case


def fault_sizes_blur(data):
    """A smooth decoder puts 6% of parts between two sizes, millimetres off and yet passed."""
    case, d, rng = drawn(parts, 18)
    rows = some(rng, d, 0.19) & (d["size"] == "medium") & (d.verdict == "pass")
    d.loc[rows, "diameter"] = (20 + rng.choice([-1, 1], len(d)) * rng.uniform(2, 6, len(d)))[rows]
    d.loc[rows, "mass"] = 0.3 * d.diameter**2 * rng.normal(1, 0.02, len(d))
    return case | {"synthetic": d.round({"diameter": 3, "mass": 2})}


def fault_oven_optimum_lost(data):
    """A model of linear relations loses the strong curved link from oven heat to strength."""
    case, d, rng = drawn(parts, 19, holdout=False)
    shuffle(rng, d, ["oven"])
    return case


def fault_line_codes_swapped(data):
    """A refitted label encoder swaps two lines, so the wrong one makes the rough parts."""
    case, d, _ = drawn(parts, 20, target="verdict")
    d["line"] = d.line.replace({"A": "D", "D": "A"})
    return case


def fault_counter_restarts_each_window(data):
    """Series are stitched from 12-hour windows, and the lifetime counter falls at each seam."""
    case, d, _ = drawn(presses, 21, **PRESSES)
    window = d.groupby("press").cumcount() // 12
    start = (d.counter - d.made).groupby(d.press).transform("first")
    d["counter"] = start + d.made.groupby([d.press, window]).cumsum()
    return case


def fault_sensors_without_memory(data):
    """Oil heat and vibration are drawn row by row, so slow real drifts become white noise."""
    case, d, rng = drawn(presses, 22, holdout=False, **PRESSES)
    shuffle(rng, d, ["oil", "vibration"])
    return case


def fault_state_an_hour_late(data):
    """The state feed joins one hour late, so stopped presses make parts at full power."""
    case, d, _ = drawn(presses, 23, **PRESSES)
    d["state"] = d.groupby("press").state.shift().fillna(d.state)
    return case


def fault_census_copula(data):
    """A real Gaussian copula's census output has negative capital gains and lost categories."""
    case, _, _ = split(data / "adult/source.parquet", 24, 4000, target="income")
    made = pd.read_parquet(data / "adult/gaussian_copula.parquet")
    return case | {"synthetic": made.sample(4000, random_state=24, ignore_index=True)}


def fault_taxi_times_drawn_apart(data):
    """Trip duration is drawn apart from distance, so long trips take a few minutes."""
    case, d, rng = split(data / "taxis.parquet", 25, 2100)
    d["dropoff"] = d.pickup + rng.permutation((d.dropoff - d.pickup).to_numpy())
    return case


def fault_flights_to_wrong_airport(data):
    """The destination of 6% of flights is redrawn, and no longer fits distance or air time."""
    case, d, rng = split(data / "flights.parquet", 26, 5000, holdout=False)
    rows = some(rng, d, 0.06)
    d.loc[rows, "dest"] = rng.choice(d.dest.to_numpy(), rows.sum())
    return case


def fault_released_before_arrival(data):
    """In 35% of sepsis cases the events run backwards, from release to registration."""
    case, d, rng = split(data / "sepsis.parquet", 27, 340, "case_id", **SEPSIS)
    back = d.groupby("case_id").timestamp.transform(lambda t: t.iloc[::-1].set_axis(t.index))
    d["timestamp"] = d.timestamp.mask(some(rng, d, 0.35, "case_id"), back)
    for name in ["source", "synthetic", "holdout"]:
        table = case[name].drop(columns=["activity_instance_id", ".order"])
        case[name] = table.sort_values(["case_id", "timestamp"], ignore_index=True)
    return case


def fault_more_hits_than_turns(data):
    """Hits are redrawn in 15% of seasons, leaving about 5% with more hits than turns at bat."""
    case, d, rng = split(data / "baseball/source.parquet", 28, 900, "players_id", **SEASONS)
    rows = some(rng, d, 0.15)
    d.loc[rows, "H"] = rng.choice(d.H.to_numpy(), rows.sum())
    return case


def fault_seasons_turned_round(data):
    """Weather readings move six months, so January is hot and July freezes."""
    case, d, _ = split(data / "nycflights13/weather.parquet", 29, 3000, holdout=False)
    dates, readings = ["year", "month", "day", "hour", "time_hour"], d.sort_values("time_hour")
    readings[dates] = (
        readings[dates].iloc[np.roll(np.arange(len(d)), 1500)].set_axis(readings.index)
    )
    return case | {"synthetic": readings.sort_index()}


def fault_speakers_spliced(data):
    """A batching slip ends half of the utterances with frames from randomly chosen others."""
    case, d, rng = split(data / "japanese_vowels.parquet", 30, 210, "sequence_id", **VOWELS)
    channels, clips = list(d.filter(like="dim_")), list(d.groupby("sequence_id").indices.values())
    chosen = rng.permutation(len(clips))[:104].reshape(-1, 2)
    for a, b in chosen:
        m = min(len(clips[a]), len(clips[b])) // 2
        one, other = clips[a][-m:], clips[b][-m:]
        d.loc[np.r_[one, other], channels] = d.loc[np.r_[other, one], channels].to_numpy()
    return case


def honest_small_batch_of_stays(data):
    """Six hundred fresh stays stand against a source five times as large, with no holdout."""
    case, d, _ = drawn(stays, 31, holdout=False, target="readmitted")
    return case | {"synthetic": d.head(600)}


def honest_stays_sorted_and_renumbered(data):
    """Fresh stays come sorted by ward, with serial keys and the columns in another order."""
    case, d, _ = drawn(stays, 32, columns={"stay": "id"})
    d = d.sort_values(["ward", "admitted"], ignore_index=True)
    d["stay"] = [f"S{k:09d}" for k in range(len(d))]
    return case | {"synthetic": d[sorted(d)]}


def honest_vitals_with_dates_shifted(data):
    """Fresh patients each have all their readings moved by up to three whole days."""
    case, d, rng = drawn(vitals, 33, **VITALS)
    d["taken"] = after(d.taken, rng.integers(-3, 4, 160)[pd.factorize(d.patient)[0]], "D")
    return case


def honest_twice_as_many_orders(data):
    """The candidate holds twice as many fresh orders as the source."""
    case, _, rng = drawn(orders, 34, holdout=False)
    return case | {"synthetic": orders(rng, 8000)}


def honest_orders_with_slightly_other_mix(data):
    """Fresh orders, each of them valid, have about one point less of electronics."""
    case, d, rng = drawn(orders, 35)
    lost = (d.category == "electronics") & some(rng, d, 0.06)
    return case | {"synthetic": d[~lost].reset_index(drop=True)}


def honest_clicks_in_time_order(data):
    """Fresh visits are written in time order rather than grouped by visit."""
    case, d, _ = drawn(clicks, 36, **CLICKS)
    return case | {"synthetic": d.sort_values("at", ignore_index=True)}


def honest_ledger_stored_as_floats(data):
    """A fresh ledger stores its whole numbers as floats and its moves as a category."""
    case, d, _ = drawn(ledger, 37, holdout=False, **LEDGER)
    return case | {"synthetic": d.astype({"change": float, "stock": float, "move": "category"})}


def honest_parts_from_fitted_mixtures(data):
    """Mixtures fitted to the source draw the measures, and the inspection rule gives verdicts."""
    case, d, rng = drawn(parts, 38, target="verdict")
    source = case["source"]
    plan = [("size", ["diameter", "mass"], 1), ("line", ["roughness"], 3)]
    for by, columns, k in [*plan, (lambda _: 0, ["oven", "strength"], 14)]:
        for name, rows in d.groupby(by).groups.items():
            model = GaussianMixture(k, random_state=int(rng.integers(10**6)))
            model.fit(source.groupby(by).get_group(name)[columns].to_numpy())
            d.loc[rows, columns] = rng.permutation(model.sample(len(rows))[0])
    error = d.diameter - d["size"].map({"small": 12, "medium": 20, "large": 32})
    d["verdict"] = np.where((error.abs() > 0.2) | (d.strength < 365), "scrap", "pass")
    digits = {"diameter": 3, "mass": 2, "oven": 1, "strength": 1, "roughness": 3}
    return case | {"synthetic": d.round(digits)}


def honest_presses_in_single_precision(data):
    """Fresh press readings pass through 32-bit floats."""
    case, d, _ = drawn(presses, 39, **PRESSES)
    sensors = ["power", "oil", "vibration"]
    d[sensors] = d[sensors].astype("float32").astype(float)
    return case


def honest_census_neural_generator(data):
    """A real, well-trained neural generator's census output stands against its training data."""
    files = {"source": "source", "synthetic": "mostly", "holdout": "holdout"}
    tables = {name: pd.read_parquet(data / f"adult/{file}.parquet") for name, file in files.items()}
    return {name: d.sample(4000, random_state=40, ignore_index=True) for name, d in tables.items()}


def honest_other_taxi_trips(data):
    """Other real taxi trips include rare zones that the source lacks, with no holdout."""
    return split(data / "taxis.parquet", 41, 3200, holdout=False)[0]


def honest_flights_of_other_planes(data):
    """The candidate holds all the real flights of 70 other planes."""
    return split(data / "flights.parquet", 42, 70, "tailnum", entity="tailnum")[0]


def honest_other_sepsis_cases(data):
    """Other real sepsis cases come with their ties, gaps and long stays, and no holdout."""
    return split(data / "sepsis.parquet", 43, 500, "case_id", holdout=False, **SEPSIS)[0]


def honest_other_careers(data):
    """The candidate holds the whole real careers of 900 other players."""
    return split(data / "baseball/source.parquet", 44, 900, "players_id", **SEASONS)[0]


def honest_other_utterances_rounded(data):
    """Other real utterances are written with four decimals rather than six."""
    case, d, _ = split(data / "japanese_vowels.parquet", 45, 210, "sequence_id", **VOWELS)
    return case | {"synthetic": d.round(4)}
