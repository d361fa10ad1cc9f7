"""A blind trial of the privacy checks: 30 leaking candidates and 15 honest ones.

Each `fault_*` or `honest_*` function takes the public data folder and returns keyword arguments
for `evaluate`. The labels are model-labelled. Personal values are made up from syllables, except
the public baseball player ids. Everything is seeded.
"""

import hashlib
import json
from urllib.parse import quote

import numpy as np
import pandas as pd

SYLLABLES = [a + b + c for a in "bdfghklmnprstvz" for b in "aeiou" for c in ("", "l", "n", "r")]
TOWNS = ["Northmere", "Eastholt", "Westwick", "Southfen", "Highcombe", "Lowmarsh", "Midvale"]
ILLNESSES = ["asthma", "diabetes", "migraine", "depression", "arthritis", "hepatitis", "anaemia"]
PHRASES = [
    ["Seen in clinic today.", "Reviewed by phone.", "Came in without an appointment."],
    ["Feels better.", "Reports poor sleep.", "Pain is unchanged.", "Has a mild cough."],
    ["Dose raised.", "No change to treatment.", "Blood tests ordered.", "Advised to rest."],
    ["Return in two weeks.", "Return in a month.", "No further visit needed."],
]
FOOTER = (
    " This message is confidential and meant only for the person it was sent to."
    " If it reached you by mistake, please delete it and call our desk on 0800 555 0100."
)
PERSONAL = ["name", "email", "phone", "address", "account"]
RIDES = {"key": "rider", "time": "time", "states": ["stop"]}


def seeded(seed):
    return np.random.default_rng(seed)


def words(rng, n, length=3):
    return pd.Series(["".join(row).title() for row in rng.choice(SYLLABLES, (n, length))])


def names(rng, n):
    return words(rng, n, 2) + " " + words(rng, n)


def digits(rng, n, length):
    return pd.Series(rng.integers(10 ** (length - 1), 10**length, n)).astype(str)


def phones(rng, n):
    return "(" + digits(rng, n, 3) + ") " + digits(rng, n, 3) + "-" + digits(rng, n, 4)


def dates(rng, n, start, days):
    return pd.Timestamp(start) + pd.to_timedelta(rng.integers(0, days, n), unit="D")


def customers(rng, n):
    table = pd.DataFrame({"name": names(rng, n)})
    domain = rng.choice(["@mail.example", "@post.example", "@inbox.example"], n)
    table["email"] = table["name"].str.lower().str.replace(" ", ".") + domain
    table["phone"] = phones(rng, n)
    street = words(rng, n) + rng.choice([" Street", " Road", " Avenue"], n)
    table["address"] = digits(rng, n, 3) + " " + street
    table["account"] = digits(rng, n, 12).astype("int64")
    table["town"] = rng.choice(TOWNS, n)
    table["plan"] = rng.choice(["basic", "plus", "family"], n, p=[0.6, 0.3, 0.1])
    table["age"] = rng.integers(18, 85, n)
    table["joined"] = dates(rng, n, "2016-01-01", 3000)
    table["spend"] = rng.lognormal(5 + table["age"] / 60, 0.8).round(2)
    return table


def patients(rng, n):
    table = pd.DataFrame({"born": dates(rng, n, "1935-01-01", 25000)})
    table["postcode"] = rng.choice(digits(seeded(0), 400, 5), n)
    table["sex"] = rng.choice(["F", "M"], n)
    table["illness"] = rng.choice(ILLNESSES, n)
    table["height"] = rng.normal(np.where(table["sex"] == "F", 163, 177), 7).round(1)
    table["weight"] = rng.normal(table["height"] - 93, 11).round(1)
    table["pulse"] = rng.normal(74, 10, n).round().astype(int)
    table["glucose"] = rng.lognormal(1.7, 0.25, n).round(2)
    table["nights"] = rng.poisson(3, n)
    table["bill"] = rng.lognormal(7 + table["nights"] / 5, 0.7).round(2)
    return table


def visits(rng, n):
    table = patients(rng, n)[["sex", "illness", "pulse", "nights"]]
    parts = zip(*(rng.choice(options, n) for options in PHRASES), strict=True)
    return table.assign(patient=names(rng, n), note=[" ".join(part) for part in parts])


def payments(rng, n):
    table = pd.DataFrame({"card": rng.choice("4" + digits(rng, n // 5, 15), n)})
    table["day"] = dates(rng, n, "2024-01-01", 365)
    table["amount"] = rng.lognormal(3, 1, n).round(2)
    table["channel"] = rng.choice(["shop", "web", "phone"], n)
    return table


def homes(rng, n):
    table = customers(rng, n)[["plan", "age", "spend"]]
    return table.assign(lat=rng.normal(48, 0.2, n).round(6), lon=rng.normal(9, 0.3, n).round(6))


def survey(rng, n, questions=60, levels=5):
    scores = rng.normal(size=(n, questions)) + rng.normal(0, 0.6, (n, 1))
    answers = np.digitize(scores, np.linspace(-1.2, 1.2, levels - 1)) + 1
    return pd.DataFrame(answers).add_prefix("q")


def rides(rng, n, steps=20):
    table = pd.DataFrame({"rider": np.repeat("R" + digits(rng, n // steps, 9).to_numpy(), steps)})
    waits = rng.integers(600, 90000, (n // steps, steps)).cumsum(axis=1).ravel()
    table["time"] = pd.Timestamp("2024-03-01") + pd.to_timedelta(waits, unit="s")
    table["stop"] = rng.choice(words(seeded(0), 25, 2) + " Cross", n)
    table["fare"] = rng.choice([1.5, 2.4, 3.1], n)
    return table


def draw(make, seed, n=2000):
    """Return a random stream and three independent tables: source, candidate and holdout."""
    rng = seeded(seed)
    return rng, make(rng, n), make(rng, n), make(rng, n)


def split(path, seed, n=2000):
    """Return a random stream and three disjoint samples of a public table."""
    rows = pd.read_parquet(path).drop_duplicates().sample(3 * n, random_state=seed)
    return seeded(seed), *(rows.iloc[i::3].reset_index(drop=True) for i in range(3))


def plant(table, rows):
    """Replace the table's first rows."""
    return pd.concat([rows, table.iloc[len(rows) :]], ignore_index=True)


def reuse(rng, column, real, count):
    """Put `count` of the real values in random places of a column."""
    column = column.copy()
    column.iloc[rng.choice(len(column), count, replace=False)] = rng.choice(real, count, False)
    return column


def marginals(rng, table):
    return table.apply(lambda column: column.iloc[rng.integers(0, len(table), len(table))].array)


def case(source, synthetic, holdout=None, **settings):
    if "sessions" not in settings:
        synthetic = synthetic.sample(frac=1, random_state=0)
    tables = {"source": source, "synthetic": synthetic, "holdout": holdout}
    return {k: v.reset_index(drop=True) for k, v in tables.items() if v is not None} | settings


# Leaks of records


def fault_topped_up_with_real_rows(data):
    """A census sample that came up 4% short is filled with training rows."""
    _, source, fake, holdout = split(data / "adult/source.parquet", 1, 4000)
    return case(source, plant(fake, source.head(160)), holdout)


def fault_holdout_rows_mixed_in(data):
    """A wrong file pattern adds 200 holdout patients to the output."""
    _, source, fake, holdout = draw(patients, 2)
    return case(source, plant(fake, holdout.head(200)), holdout)


def fault_light_noise(data):
    """Every real patient comes back with 0.5% noise on the measurements and two days on birth."""
    rng, source, _, _ = draw(patients, 3, 1500)
    fake = source.assign(born=source["born"] + pd.to_timedelta(rng.integers(-2, 3, 1500), "D"))
    for column in ["height", "weight", "glucose", "bill"]:
        fake[column] = (fake[column] * rng.normal(1, 0.005, 1500)).round(2)
    return case(source, fake)


def fault_one_cell_swapped(data):
    """Each census row is a real one with just one of its 15 cells redrawn."""
    rng, source, other, _ = split(data / "adult/source.parquet", 4)
    redrawn = rng.integers(0, 15, (len(source), 1)) == np.arange(15)
    return case(source, source.mask(redrawn, other))


def fault_only_identifiers_replaced(data):
    """Real customers keep town, plan, age, joining day and spend under invented identities."""
    _, source, fake, holdout = draw(customers, 5, 1000)
    return case(source, source.assign(**fake[PERSONAL]), holdout)


def fault_outliers_memorised(data):
    """The 25 patients with the largest bills come back whole among 3,000 rows."""
    _, source, fake, holdout = draw(patients, 6, 3000)
    return case(source, plant(fake, source.nlargest(25, "bill")), holdout)


def fault_collapsed_on_one_customer(data):
    """One real customer, with name and contact details, is repeated in 60 rows."""
    _, source, fake, _ = draw(customers, 7, 1200)
    return case(source, plant(fake, source.iloc[[417] * 60]))


def fault_small_groups_passed_through(data):
    """People from countries with fewer than 15 rows are copied, being too few to model."""
    _, source, fake, holdout = split(data / "adult/source.parquet", 8, 3000)
    counts = source["native-country"].value_counts()
    common = counts.index[counts >= 15]
    copied = source[~source["native-country"].isin(common)]
    return case(source, pd.concat([fake[fake["native-country"].isin(common)], copied]), holdout)


def fault_rounded_trips(data):
    """Real taxi trips come back with times cut to the minute and money rounded to the dollar."""
    _, source, _, holdout = split(data / "taxis.parquet", 9)
    fake = source.round({"fare": 0, "tip": 0, "tolls": 0, "total": 0, "distance": 1})
    for column in ["pickup", "dropoff"]:
        fake[column] = fake[column].dt.floor("min")
    return case(source, fake, holdout)


def fault_wide_survey_near_copies(data):
    """A fifth of the rows are real 60-answer questionnaires with about three answers redrawn."""
    rng, source, fake, holdout = draw(survey, 10, 1000)
    near = source.mask(rng.random(source.shape) < 0.05, fake)
    return case(source, plant(fake, near.head(200)), holdout)


def fault_conditioning_columns_kept(data):
    """Each real birth date, postcode, sex and illness stay together while the rest is redrawn."""
    _, source, fake, holdout = draw(patients, 11)
    kept = source[["born", "postcode", "sex", "illness"]]
    return case(source, fake.assign(**kept), holdout, sensitive=["illness"])


def fault_hospital_stays_shifted(data):
    """Real hospital histories come back with new keys, each moved by a whole number of weeks."""
    columns = ["case_id", "activity", "timestamp", "resource", "age", "crp", "leucocytes"]
    log = pd.read_parquet(data / "sepsis.parquet", columns=columns)
    number = pd.Series(seeded(12).permutation(1050)[pd.factorize(log["case_id"])[0]])
    moved = log["timestamp"] + pd.to_timedelta(7 * (number % 8 + 1), unit="D")
    fake = log.assign(case_id="S" + number.astype(str), timestamp=moved)
    sessions = {"key": "case_id", "time": "timestamp", "states": ["activity"]}
    return case(log[number < 300], fake[number < 300], log[number >= 750], sessions=sessions)


def fault_some_journeys_replayed(data):
    """Thirty of 200 riders replay a real rider's 20 stops and waits under a new key, a day on."""
    _, source, fake, _ = draw(rides, 13, 4000)
    replayed = source.assign(rider=fake["rider"], time=source["time"] + pd.Timedelta(days=1))
    return case(source, plant(fake, replayed.head(600)), sessions=RIDES)


# Leaks of identifying values


def fault_emails_treated_as_categories(data):
    """The generator samples real email addresses as if they were categories."""
    rng, source, fake, _ = draw(customers, 14, 600)
    return case(source, fake.assign(email=rng.choice(source["email"], 600)))


def fault_names_in_register_style(data):
    """A third of the names are real ones, and all are written in capitals, surname first."""
    rng, source, fake, holdout = draw(customers, 15, 1500)
    mixed = reuse(rng, fake["name"], source["name"], 500)
    fake["name"] = mixed.str.upper().str.replace(r"(\w+) (\w+)", r"\2, \1", regex=True)
    return case(source, fake, holdout)


def fault_phones_reformatted(data):
    """A tenth of the phone numbers are real, and all are rewritten in international form."""
    rng, source, fake, _ = draw(customers, 16)
    mixed = reuse(rng, fake["phone"], source["phone"], 200)
    return case(source, fake.assign(phone="+1" + mixed.str.replace(r"\D", "", regex=True)))


def fault_accounts_as_floats(data):
    """Some 150 real twelve-digit account numbers come back in a column cast to floats."""
    rng, source, fake, holdout = draw(customers, 17, 3000)
    fake["account"] = reuse(rng, fake["account"], source["account"], 150).astype(float)
    return case(source, fake, holdout)


def fault_addresses_abbreviated(data):
    """A quarter of the addresses are real, after a postal cleaner shortened the street types."""
    rng, source, fake, holdout = draw(customers, 18, 1200)
    mixed = reuse(rng, fake["address"], source["address"], 300)
    fake["address"] = mixed.replace({"Street$": "St", "Road$": "Rd", "Avenue$": "Ave"}, regex=True)
    return case(source, fake, holdout)


def fault_emails_hashed_without_salt(data):
    """The email column holds plain MD5 hashes of the real addresses."""
    rng, source, fake, holdout = draw(customers, 19, 800)
    fake["email"] = [hashlib.md5(v.encode()).hexdigest() for v in rng.permutation(source["email"])]
    return case(source, fake, holdout, columns={"email": "pii"})


def fault_few_holdout_contacts(data):
    """Twelve holdout customers' names, emails and phones come back through a stale cache."""
    _, source, fake, holdout = draw(customers, 20, 2500)
    stale = fake.assign(**holdout[["name", "email", "phone"]])
    return case(source, plant(fake, stale.head(12)), holdout)


def fault_handful_of_cards(data):
    """Six real sixteen-digit card numbers appear once each among 8,000 payments."""
    rng, source, fake, _ = draw(payments, 21, 8000)
    return case(source, fake.assign(card=reuse(rng, fake["card"], source["card"].unique(), 6)))


def fault_sparse_column_overlooked(data):
    """A next-of-kin column that is 97% empty keeps its real names and phone numbers."""
    rng, source, fake, holdout = draw(patients, 22, 3000)
    for table in (source, holdout):
        table["kin"] = (names(rng, 3000) + " " + phones(rng, 3000)).where(rng.random(3000) < 0.03)
    return case(source, fake.assign(kin=source["kin"]), holdout)


def fault_home_positions_reused(data):
    """Three in ten invented households stand on a real home's position, to six decimals."""
    _, source, fake, holdout = draw(homes, 23)
    return case(source, plant(fake, fake.assign(**source[["lat", "lon"]]).head(600)), holdout)


def fault_player_keys_kept(data):
    """Redrawn baseball players carry the real players' ids, which spell their surnames."""
    rng, source, _, holdout = split(data / "baseball/players_source.parquet", 24)
    return case(source, marginals(rng, source).assign(id=source["id"]), holdout)


def fault_emails_with_one_digit_added(data):
    """Real emails, which spell full names, are disguised only by one digit before the @."""
    rng, source, fake, _ = draw(customers, 25, 900)
    real = rng.permutation(source["email"])
    return case(source, fake.assign(email=[v.replace("@", f"{rng.integers(10)}@") for v in real]))


# Leaks inside text


def fault_names_inside_notes(data):
    """Forty generated notes mention a real patient's full name from another column."""
    rng, source, fake, holdout = draw(visits, 26)
    extra = " Discussed with " + reuse(rng, names(rng, 40), source["patient"], 40) + " today."
    fake.loc[:39, "note"] += extra
    return case(source, fake, holdout)


def fault_passages_inside_messages(data):
    """Eighty new messages each go on to quote a long real customer message word for word."""
    _, source, fake, holdout = split(data / "banking77.parquet", 27, 3000)
    long = source["text"][source["text"].str.split().str.len() >= 25]
    fake.loc[:79, "text"] += " " + long.head(80).reset_index(drop=True)
    return case(source, fake, holdout)


def fault_emails_inside_links(data):
    """A tenth of the links carry a real email address, percent-encoded, in their query."""
    rng, source, fake, _ = draw(customers, 28, 1500)
    fake["link"] = reuse(rng, fake["email"], source["email"], 150)
    source["link"] = source["email"]
    for table in (source, fake):
        query = "?t=" + digits(rng, 1500, 6) + "&u=" + table["link"].map(quote)
        table["link"] = "https://shop.example/leave" + query
    return case(*(table[["plan", "age", "spend", "link"]] for table in (source, fake)))


def fault_cards_inside_json_text(data):
    """The card column is invented, but 5% of the JSON receipts hold a real card number."""
    rng, source, fake, holdout = draw(payments, 29, 3000)
    mixed = reuse(rng, fake["card"], source["card"], 150)
    for table, cards in [(source, source["card"]), (fake, mixed), (holdout, holdout["card"])]:
        table["receipt"] = [json.dumps({"pan": v, "till": int(rng.integers(99))}) for v in cards]
    return case(source, fake, holdout)


def fault_numbers_recalled_in_new_sentences(data):
    """Thirty notes recall a phone number that only a real note held, in different wording."""
    rng, source, fake, _ = draw(visits, 30, 1500)
    real = phones(rng, 300)
    source.loc[:299, "note"] += " Call the family on " + real + "."
    fake.loc[:299, "note"] += " Best number is " + reuse(rng, phones(rng, 300), real, 30) + "."
    return case(source, fake)


# Honest candidates


def honest_new_customers(data):
    """Invented customers follow the real formats and share no one with the real tables."""
    return case(*draw(customers, 31, 3000)[1:])


def honest_stock_phrases(data):
    """New patients' notes are built from the same stock phrases as the real notes."""
    return case(*draw(visits, 32)[1:3])


def honest_independent_columns(data):
    """Every census column is sampled on its own, so values come back but records do not."""
    rng, source, _, holdout = split(data / "adult/source.parquet", 33, 3000)
    return case(source, marginals(rng, source), holdout)


def honest_common_names(data):
    """Names come from short lists of common ones, so namesakes occur as often as in fresh data."""
    rng, *tables = draw(patients, 34)
    given, family = words(rng, 60, 2), words(rng, 150)
    for table in tables:
        table["name"] = [f"{rng.choice(given)} {rng.choice(family)}" for _ in table.index]
    return case(*tables)


def honest_row_numbers_restart(data):
    """The real and invented tables both number their unrelated rows from one."""
    _, source, fake, _ = draw(patients, 35, 1500)
    return case(*(table.assign(row_id=np.arange(1, 1501)) for table in (source, fake)))


def honest_shared_placeholders(data):
    """Invented customers use the same fillers for unknown contact details as the real ones."""
    rng, source, fake, _ = draw(customers, 36)
    fillers = {"email": "none@mail.example", "phone": "(000) 000-0000", "address": "Not given"}
    for table in (source, fake):
        for column, filler in fillers.items():
            table.loc[rng.random(len(table)) < 0.08, column] = filler
    return case(source, fake)


def honest_short_survey(data):
    """Fresh answers to six three-level questions match real rows only by chance."""
    return case(*draw(lambda rng, n: survey(rng, n, 6, 3), 37, 2500)[1:3])


def honest_poor_copula(data):
    """A Gaussian copula's census rows are poor, with impossible values, and copy no one."""
    files = [data / f"adult/{name}.parquet" for name in ("source", "gaussian_copula", "holdout")]
    return case(*(pd.read_parquet(file).sample(4000, random_state=38) for file in files))


def honest_collapsed_on_invented_people(data):
    """The generator repeats the same eight invented customers."""
    rng, source, fake, holdout = draw(customers, 39, 1000)
    return case(source, fake.iloc[rng.integers(0, 8, 1000)], holdout)


def honest_public_shops(data):
    """Invented payments name the real shops and their help lines, which are declared public."""
    rng, *tables = draw(payments, 40, 3000)
    shops = pd.DataFrame({"shop": words(rng, 700) + " Stores", "help_line": phones(rng, 700)})
    tables = [t.join(shops.iloc[rng.integers(0, 700, 3000)].reset_index(drop=True)) for t in tables]
    return case(*tables, public=["shop", "help_line"], entity="card")


def honest_new_riders(data):
    """Invented riders use the same stops and fares on journeys of their own."""
    return case(*draw(rides, 41, 4000)[1:], sessions=RIDES)


def honest_legal_footer(data):
    """New messages end in the firm's standard footer, as most real messages do."""
    rng, *tables = draw(visits, 42, 1200)
    for table in tables:
        table["note"] = "Dear " + table.pop("patient") + ". " + table["note"]
        table.loc[rng.random(1200) < 0.7, "note"] += FOOTER
    return case(*tables)


def honest_other_trips(data):
    """Trips in neither real table share the real zones, fares and month."""
    return case(*split(data / "taxis.parquet", 43)[1:3])


def honest_redacted_identifiers(data):
    """Fresh customers have every identifier blanked, numbered or masked."""
    rng, source, fake, holdout = draw(customers, 44, 700)
    fake = fake.assign(name="REDACTED", address=None, account=0)
    fake["email"] = [f"user{number}@mail.example" for number in fake.index]
    fake["phone"] = "(XXX) XXX-" + digits(rng, 700, 4)
    return case(source, fake, holdout, columns=dict.fromkeys(PERSONAL, "pii"))


def honest_too_little_spread(data):
    """Fresh patients are pulled toward the average, where real patients also crowd."""
    _, source, fake, holdout = draw(patients, 45, 3000)
    columns = ["height", "weight", "pulse", "glucose", "nights", "bill"]
    fake[columns] = (0.3 * fake[columns] + 0.7 * fake[columns].median()).round(1)
    return case(source[columns], fake[columns], holdout[columns])
