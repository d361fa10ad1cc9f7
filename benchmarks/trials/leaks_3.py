"""Leak trial: tables from a university, a ride-hailing firm and a public health agency.

Each case takes the public data folder and returns keyword arguments for `evaluate`. A `fault_`
case leaks real people's values or records and should be blocked. An `honest_` case leaks nothing,
whatever its quality. The cases are model-labelled. Generated personal values are made up.
"""

import base64
import hashlib
import json

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

SYLLABLES = [a + b for a in "bdfghklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "el", "or")]
START = pd.Timestamp("2023-01-01")
STORY = [
    ["Lives with", "Cares for", "Shares a flat with", "Was staying with", "Was brought in by"],
    ["a twin", "an aunt", "two lodgers", "a former partner", "a stepson", "a landlord", "a niece"],
    ["near the", "above the", "behind the", "opposite the"],
    ["bakery", "tannery", "ferry dock", "chapel", "quarry", "bus depot", "mill", "boxing club"],
    ["and works as a", "and retired as a", "and lost a job as a", "and is training as a"],
    ["welder.", "midwife.", "drummer.", "beekeeper.", "chef.", "roofer.", "teacher.", "diver."],
    ["Fell ill after a", "Was exposed at a", "Collapsed during a", "First coughed at a"],
    ["wedding", "funeral", "prison visit", "night shift", "cruise", "choir trip", "court date"],
    ["and has a history of", "and is treated for", "and has told nobody about"],
    ["epilepsy.", "gambling.", "depression.", "diabetes.", "drinking.", "asthma.", "lupus."],
]


def rng(seed):
    return np.random.default_rng(seed)


def words(r, n, parts=3):
    return pd.Series(["".join(w).title() for w in r.choice(SYLLABLES, (n, parts))])


def digits(r, n, width):
    return pd.Series(r.integers(10 ** (width - 1), 10**width, n)).astype(str)


def common(r, n, size, seed, parts=2):
    """Draw from a fixed word list in which a few words are frequent and most are rare."""
    weights = 1 / (np.arange(size) + 10)
    return pd.Series(r.choice(words(rng(seed), size, parts), n, p=weights / weights.sum()))


def people(r, n):
    first, last = common(r, n, 900, 901), common(r, n, 20000, 902, 3)
    street = common(r, n, 1500, 903) + r.choice([" Street", " Road", " Avenue"], n)
    return pd.DataFrame(
        {
            "name": first + " " + last,
            "email": (first + "." + last + digits(r, n, 2)).str.lower() + "@example.org",
            "phone": "(" + digits(r, n, 3) + ") " + digits(r, n, 3) + "-" + digits(r, n, 4),
            "address": digits(r, n, 3) + " " + street,
            "born": START - pd.to_timedelta(r.integers(18 * 365, 80 * 365, n), unit="D"),
        }
    )


def moments(r, n):
    return START + pd.to_timedelta(r.integers(0, 365 * 86400, n), unit="s")


def students(seed, n):
    r = rng(seed)
    skill = r.normal(size=n)
    table = people(r, n)[["name", "email"]]
    table.insert(0, "student_no", "S" + digits(r, n, 8))
    return table.assign(
        faculty=r.choice(["Arts", "Law", "Science", "Medicine", "Business"], n),
        year=r.integers(1, 5, n),
        gpa=(3 + 0.4 * skill).clip(0, 4).round(2),
        entry_score=(1200 + 90 * skill + r.normal(0, 90, n)).round(-1),
        aid=r.gamma(2, 2500, n).round(-2),
        comment=r.choice(["", "On track", "Referred to tutor", "Fees overdue"], n),
    )


def rides(seed, n):
    r = rng(seed)
    km = r.lognormal(1.3, 0.6, n)
    return pd.DataFrame(
        {
            "requested": moments(r, n),
            "from_lat": r.normal(41.88, 0.05, n).round(6),
            "from_lon": r.normal(-87.7, 0.05, n).round(6),
            "to_lat": r.normal(41.88, 0.05, n).round(6),
            "to_lon": r.normal(-87.7, 0.05, n).round(6),
            "km": km.round(2),
            "fare": (3 + 1.6 * km + r.gamma(2, 1, n)).round(2),
            "tier": r.choice(["basic", "pool", "plus"], n, p=[0.7, 0.2, 0.1]),
            "stars": r.choice([1, 3, 4, 5], n, p=[0.03, 0.07, 0.2, 0.7]),
        }
    )


def drivers(seed, n):
    r = rng(seed)
    return people(r, n)[["name", "phone"]].assign(
        account=digits(r, n, 12).astype("int64"),
        city=common(r, n, 12, 904),
        trips=r.poisson(r.gamma(2, 150, n)),
        rating=(5 - r.gamma(2, 0.1, n)).round(2),
        payout=r.lognormal(6, 0.6, n).round(2),
    )


def patients(seed, n):
    r = rng(seed)
    return people(r, n)[["address", "born"]].assign(
        health_no="0" + digits(r, n, 9),
        sex=r.choice(["F", "M"], n),
        postcode=r.integers(60001, 60400, n).astype(str),
        disease=r.choice(["influenza", "measles", "hepatitis", "HIV"], n, p=[0.7, 0.1, 0.12, 0.08]),
        onset=moments(r, n).normalize(),
        days_ill=r.poisson(8, n),
    )


def labs(seed, n):
    r = rng(seed)
    shared = r.normal(size=(n, 3)) @ rng(905).normal(size=(3, 14))
    values = np.exp(3 + 0.15 * shared + r.normal(0, 0.25, (n, 14))).round(2)
    return pd.DataFrame(values).add_prefix("assay_").assign(age=r.integers(18, 90, n))


def interviews(seed, n):
    r = rng(seed)
    who = people(r, n)
    story = pd.Series(map(" ".join, zip(*(r.choice(part, n) for part in STORY), strict=True)))
    note = story + " Contact is " + who.name + " of " + who.address + "."
    return pd.DataFrame({"district": common(r, n, 15, 906), "age": r.poisson(45, n), "note": note})


def survey(seed, n, items):
    r = rng(seed)
    answers = (3 + r.normal(0, 0.6, (n, 1)) + r.normal(size=(n, items))).round().clip(1, 5)
    return pd.DataFrame(answers.astype(int)).add_prefix("q")


def traces(seed, n, steps=20):
    r = rng(seed)
    path = r.normal([41.88, -87.7], 0.05, (n, 1, 2)) + r.normal(0, 0.002, (n, steps, 2)).cumsum(1)
    seconds = pd.to_timedelta(r.integers(20, 90, (n, steps)).cumsum(1).ravel(), unit="s")
    return pd.DataFrame(path.reshape(-1, 2).round(5), columns=["lat", "lon"]).assign(
        rider=("R" + digits(r, n, 9)).repeat(steps).to_numpy(),
        at=moments(r, n).repeat(steps) + seconds,
    )


def three(make, seed, n, **options):
    """Source, holdout and an innocent candidate: three independent draws of one population."""
    return [make(seed * 10 + k, n, **options) for k in range(3)]


def split(table, seed, n):
    """Three disjoint samples of a public table."""
    table = table.sample(3 * n, random_state=seed)
    return [table.iloc[k * n : (k + 1) * n].reset_index(drop=True) for k in range(3)]


def split_by(table, key, seed, n):
    """Three samples of a public table, each with all the rows of n different people."""
    groups = split(table[[key]].drop_duplicates(), seed, n)
    return [table[table[key].isin(group[key])].reset_index(drop=True) for group in groups]


def census(data, seed, n):
    return split(pd.read_parquet(data / "adult" / "source.parquet"), seed, n)


def plant(target, values, count, seed=0):
    """Overwrite `count` random cells of a column with random cells of another."""
    target = target.copy()
    target.iloc[rng(seed).choice(len(target), count, replace=False)] = values.sample(
        count, random_state=seed
    ).to_numpy()
    return target


def mix(*tables):
    return pd.concat(tables).sample(frac=1, random_state=0).reset_index(drop=True)


def marginals(table, seed):
    r = rng(seed)
    return table.apply(lambda column: r.choice(column.to_numpy(), len(column)))


def case(source, synthetic, holdout=None, **settings):
    given = {} if holdout is None else {"holdout": holdout}
    return {"source": source, "synthetic": synthetic.reset_index(drop=True), **given, **settings}


def fault_emails_learned_as_categories(data):
    """The generator takes email for a category and deals real addresses out to invented rows."""
    source, holdout, fake = three(students, 1, 2000)
    return case(source, fake.assign(email=rng(1).choice(source.email, len(fake))), holdout)


def fault_names_in_register_order(data):
    """A quarter of the names are real ones, rewritten by the registry as 'SURNAME, Given'."""
    source, _, fake = three(students, 2, 1500)
    parts = plant(fake.name, source.name, 375).str.split(expand=True)
    return case(source, fake.assign(name=parts[1].str.upper() + ", " + parts[0]))


def fault_student_numbers_in_comments(data):
    """Twenty-five comments quote real student numbers from a merge log."""
    source, holdout, fake = three(students, 3, 3000)
    log = "Duplicate of " + source.student_no + ", see registry"
    return case(source, fake.assign(comment=plant(fake.comment, log, 25)), holdout)


def fault_prompt_examples_returned(data):
    """A language model returns, word for word, the six real students shown in its prompt."""
    source, holdout, fake = three(students, 4, 2500)
    return case(source, mix(fake, source.head(6)), holdout)


def fault_email_list_from_holdout(data):
    """A lookup list built from the evaluation split supplies a tenth of the emails."""
    source, holdout, fake = three(students, 5, 1800)
    fake["email"] = plant(fake.email, holdout.email, 180)
    return case(source, fake, holdout, columns={"email": "pii", "student_no": "id"})


def fault_lineage_column_left_in(data):
    """An extra debugging column holds the real student number that seeded each row."""
    source, _, fake = three(students, 6, 900)
    return case(source, fake.assign(seed_row=rng(6).permutation(source.student_no)))


def fault_emails_encoded_as_tokens(data):
    """The new student numbers are only real emails in base64."""
    source, holdout, fake = three(students, 7, 800)
    tokens = [base64.b64encode(email.encode()).decode() for email in source.email]
    return case(source, fake.assign(student_no=tokens), holdout)


def fault_survey_with_two_answers_changed(data):
    """A third of the rows are real 60-item questionnaires with two answers redrawn."""
    source, holdout, fake = three(survey, 8, 1200, items=60)
    r, answers = rng(8), source.head(400).to_numpy(copy=True)
    answers[np.arange(400)[:, None], r.integers(0, 60, (400, 2))] = r.integers(1, 6, (400, 2))
    return case(source, mix(fake.head(800), pd.DataFrame(answers, columns=fake.columns)), holdout)


def fault_small_group_passed_through(data):
    """A model fitted per group passes the real rows through for groups too small to fit."""
    source, _, fake = census(data, 9, 4000)
    large = ["White", "Black", "Asian-Pac-Islander"]
    return case(source, mix(fake[fake.race.isin(large)], source[~source.race.isin(large)]))


def fault_records_with_tidied_labels(data):
    """Real census records come back with lower-case labels and ages moved by a year."""
    source, holdout, _ = census(data, 10, 2500)
    fake = source.assign(age=source.age + rng(10).choice([-1, 1], len(source)))
    for name in fake.select_dtypes(exclude="number"):
        fake[name] = fake[name].str.lower().str.replace("-", " ")
    return case(source, mix(fake), holdout)


def fault_phones_in_dialling_format(data):
    """Sixty real phone numbers survive an export that strips punctuation and adds +1."""
    source, holdout, fake = three(drivers, 11, 2000)
    phones = plant(fake.phone, source.phone, 60).str.replace(r"\D", "", regex=True)
    return case(source, fake.assign(phone="+1" + phones), holdout)


def fault_accounts_as_floats(data):
    """Real bank accounts are resampled as an ordinary number column, with gaps, as floats."""
    source, _, fake = three(drivers, 12, 1500)
    accounts = plant(fake.account, source.account, 500).astype(float)
    return case(source, fake.assign(account=accounts.mask(fake.index % 20 == 0)))


def fault_phones_inside_json(data):
    """The profile text is copied from real drivers, phone and all, in one row in twenty."""
    source, holdout, fake = three(drivers, 13, 1600)
    fake["phone"] = plant(fake.phone, source.phone, 80)
    for table in (source, holdout, fake):
        pairs = zip(table.pop("phone"), table.city, strict=True)
        table["profile"] = [json.dumps({"base": city, "tel": phone}) for phone, city in pairs]
    return case(source, fake, holdout)


def fault_masking_stopped_early(data):
    """The masking job dies before its last batch, which keeps real names and phones."""
    source, _, fake = three(drivers, 14, 6040)
    fake.loc[6000:, ["name", "phone"]] = source.loc[6000:, ["name", "phone"]]
    return case(source, fake)


def fault_trips_moved_a_few_metres(data):
    """Real trips come back with their ends moved by metres and their times by seconds."""
    source, holdout, _ = three(rides, 15, 3000)
    r, fake = rng(15), source.copy()
    ends = ["from_lat", "from_lon", "to_lat", "to_lon"]
    fake[ends] = (fake[ends] + r.normal(0, 4e-5, (3000, 4))).round(6)
    fake["requested"] += pd.to_timedelta(r.integers(-30, 30, 3000), unit="s")
    return case(source, mix(fake), holdout)


def fault_door_to_door_routes_reused(data):
    """Invented trips borrow real riders' exact pickup and drop-off points, as a pair."""
    source, holdout, fake = three(rides, 16, 2500)
    ends = ["from_lat", "from_lon", "to_lat", "to_lon"]
    fake.loc[:999, ends] = source[ends].sample(1000, random_state=16).to_numpy()
    return case(source, mix(fake), holdout)


def fault_traces_replayed_next_month(data):
    """One rider in five is a real GPS trace under a new key, four weeks later."""
    source, holdout, fake = three(traces, 17, 200)
    fake.loc[:799, ["lat", "lon"]] = source.loc[:799, ["lat", "lon"]]
    fake.loc[:799, "at"] = source.loc[:799, "at"] + pd.Timedelta(weeks=4)
    return case(source, fake, holdout, entity="rider")


def fault_real_rider_keys_kept(data):
    """Invented traces hang on the real riders' account keys."""
    source, _, fake = three(traces, 18, 250)
    return case(source, fake.assign(rider=source.rider), entity="rider")


def fault_taxi_trips_in_another_time_zone(data):
    """Half the rows are real taxi trips whose times were converted to UTC."""
    source, _, fake = split(pd.read_parquet(data / "taxis.parquet"), 19, 2000)
    copies = source.head(1000).copy()
    copies[["pickup", "dropoff"]] += pd.Timedelta(hours=4)
    return case(source, mix(fake.head(1000), copies))


def fault_holdout_trips_appended(data):
    """A file pattern that is too wide adds 120 held-out taxi trips to the output."""
    source, holdout, fake = split(pd.read_parquet(data / "taxis.parquet"), 20, 2000)
    return case(source, mix(fake, holdout.head(120)), holdout)


def fault_health_numbers_lose_their_zero(data):
    """A tenth of the health numbers are real, read back as integers without the leading zero."""
    source, holdout, fake = three(patients, 21, 2000)
    numbers = plant(fake.health_no, source.health_no, 200).astype("int64")
    return case(source, fake.assign(health_no=numbers), holdout)


def fault_addresses_standardised(data):
    """Real home addresses come back from a geocoder in capitals with short street types."""
    source, holdout, fake = three(patients, 22, 1500)
    address = plant(fake.address, source.address, 600).str.upper()
    short = {" STREET$": " ST", " ROAD$": " RD", " AVENUE$": " AVE"}
    return case(source, fake.assign(address=address.replace(short, regex=True)), holdout)


def fault_only_direct_identifiers_replaced(data):
    """Real case records keep birth date, postcode and disease under new numbers and addresses."""
    source, _, fake = three(patients, 23, 1200)
    masked = source.assign(address=fake.address, health_no=fake.health_no)
    return case(source, mix(masked), sensitive=["disease"])


def fault_rare_disease_oversampled(data):
    """Class balancing adds three copies of 40 real HIV patients, under new health numbers."""
    source, holdout, fake = three(patients, 24, 3000)
    copies = pd.concat([source[source.disease == "HIV"].head(40)] * 3)
    copies["health_no"] = patients(249, 120).health_no.to_numpy()
    return case(source, mix(fake, copies), holdout)


def fault_interview_notes_recited(data):
    """Thirty notes recite a real interview, contact included, between new opening and ending."""
    source, holdout, fake = three(interviews, 25, 1500)
    recited = "Summary: " + source.note.str.lower() + " Follow up in two weeks."
    return case(source, fake.assign(note=plant(fake.note, recited, 30)), holdout)


def fault_real_contacts_in_new_notes(data):
    """One new note in ten ends with the name and address of a real contact."""
    source, _, fake = three(interviews, 26, 1000)
    real, made = (t.note.str.partition(" Contact is ") for t in (source, fake))
    return case(source, fake.assign(note=made[0] + made[1] + plant(made[2], real[2], 100)))


def fault_interpolation_hugs_patients(data):
    """Neighbour interpolation moves each real lab panel at most 3% towards its neighbour."""
    source, holdout, _ = three(labs, 27, 1500)
    nearest = NearestNeighbors(n_neighbors=1).fit(source).kneighbors()[1][:, 0]
    step = rng(27).uniform(0, 0.03, (1500, 1)) * (source.to_numpy()[nearest] - source)
    return case(source, mix((source + step).round(3)), holdout)


def fault_panels_with_cells_blanked(data):
    """A fifth of the rows are real lab panels with about a quarter of their cells blanked."""
    source, _, fake = three(labs, 28, 2000)
    rows = mix(fake.head(1600), source.head(400))
    return case(source, rows.mask(rng(28).random(rows.shape) < 0.25))


def fault_hospital_stays_date_shifted(data):
    """Real hospital stays come back with new case keys and a date shift for each patient."""
    keep = ["case_id", "activity", "timestamp", "age", "crp", "leucocytes", "lacticacid"]
    source, holdout, _ = split_by(
        pd.read_parquet(data / "sepsis.parquet")[keep], "case_id", 29, 250
    )
    number = pd.factorize(source.case_id)[0]
    shift = pd.to_timedelta(rng(29).integers(10, 90, 250)[number], unit="D")
    fake = source.assign(case_id=[f"case-{k}" for k in number], timestamp=source.timestamp + shift)
    sessions = {"key": "case_id", "time": "timestamp", "states": ["activity"]}
    return case(source, fake, holdout, sessions=sessions)


def fault_names_slipped_into_another_column(data):
    """A misaligned batch puts 45 real students' names in the comment column."""
    source, holdout, fake = three(students, 30, 2200)
    return case(source, fake.assign(comment=plant(fake.comment, source.name, 45)), holdout)


def honest_students_from_the_same_name_lists(data):
    """Invented students share common given names and surnames with real ones, by chance."""
    source, holdout, fake = three(students, 31, 6000)
    return case(source, fake, holdout)


def honest_drivers_without_holdout(data):
    """Invented drivers have new names, phones and accounts in the real formats."""
    source, _, fake = three(drivers, 32, 4000)
    return case(source, fake, columns={"name": "pii", "phone": "pii"})


def honest_row_numbers_start_at_one(data):
    """Both tables number their rows from one, and have nothing else in common."""
    source, _, fake = three(rides, 33, 2000)
    return case(*(table.assign(row=table.index + 1) for table in (source, fake)))


def honest_short_survey(data):
    """Four five-point questions make nearly every invented row equal some real row."""
    source, _, fake = three(survey, 34, 5000, items=4)
    return case(source, fake)


def honest_census_columns_drawn_apart(data):
    """Each ordinary census column is resampled on its own."""
    source, holdout, _ = (table.drop(columns="fnlwgt") for table in census(data, 35, 3000))
    return case(source, marginals(source, 35), holdout)


def honest_lab_panels_from_a_mixture(data):
    """Lab panels are drawn from a three-part Gaussian mixture fitted to the source."""
    source, holdout, _ = three(labs, 36, 2000)
    draws = GaussianMixture(3, random_state=36).fit(source).sample(2000)[0]
    return case(source, mix(pd.DataFrame(draws.round(2), columns=source.columns)), holdout)


def honest_collapsed_on_the_average(data):
    """A collapsed model gives only tiny variations on the average lab panel."""
    source, _, _ = three(labs, 37, 1500)
    draws = stats.norm(source.mean(), source.std() / 20).rvs(source.shape, random_state=37)
    return case(source, pd.DataFrame(draws.round(2), columns=source.columns))


def honest_shared_placeholders(data):
    """Real and invented patients share the clerks' stand-ins for unknown details."""
    tables = three(patients, 38, 2500)
    for table in tables:
        table.loc[table.index % 12 == 0, "address"] = "No fixed address"
        table.loc[table.index % 25 == 0, "health_no"] = "9999999999"
        table.loc[table.index % 30 == 0, "born"] = pd.Timestamp("1900-01-01")
    return case(tables[0], tables[2], tables[1])


def honest_notes_with_standard_wording(data):
    """New interview notes use the same stock phrases and consent statement as real ones."""
    consent = " The patient was told how this record will be used and agreed to be called again."
    source, holdout, fake = (t.assign(note=t.note + consent) for t in three(interviews, 39, 1500))
    return case(source, fake, holdout)


def honest_pickups_at_public_stands(data):
    """Invented trips start at the same 40 public taxi stands, at the same exact coordinates."""
    source, _, fake = three(rides, 40, 3000)
    stands = rides(409, 40)[["from_lat", "from_lon"]]
    for seed, table in enumerate((source, fake)):
        table[stands.columns] = stands.sample(3000, replace=True, random_state=seed).to_numpy()
    return case(source, fake)


def honest_simulated_traces(data):
    """A simulator drives new riders through the same city."""
    source, holdout, fake = three(traces, 41, 200)
    return case(source, fake, holdout, entity="rider")


def honest_taxi_values_reused(data):
    """Real times, fares and zones are resampled column by column into trips nobody took."""
    source, holdout, _ = split(pd.read_parquet(data / "taxis.parquet"), 42, 2000)
    fake = marginals(source, 42)
    fake["dropoff"] = fake.pickup + pd.to_timedelta(rng(421).integers(120, 2400, 2000), unit="s")
    return case(source, fake, holdout)


def honest_identifiers_redacted(data):
    """Invented students have one fixed name, numbered emails and random tokens for numbers."""
    source, holdout, fake = three(students, 43, 1000)
    tokens = [hashlib.sha256(f"row {k}".encode()).hexdigest()[:16] for k in fake.index]
    emails = [f"student{k}@example.org" for k in fake.index]
    return case(source, fake.assign(student_no=tokens, name="REDACTED", email=emails), holdout)


def honest_invented_rows_repeated(data):
    """Eight workers share a seed, so the same 250 invented patients appear eight times."""
    source, holdout, fake = three(patients, 44, 2000)
    return case(source, mix(*[fake.head(250)] * 8), holdout, sensitive=["disease"])


def honest_public_clinic_directory(data):
    """Invented patients attend real clinics, whose addresses and phones are declared public."""
    tables = three(patients, 45, 2000)
    clinics = people(rng(459), 300)[["address", "phone"]].add_prefix("clinic_")
    for seed, table in enumerate(tables):
        table[clinics.columns] = clinics.sample(2000, replace=True, random_state=seed).to_numpy()
    return case(tables[0], tables[2], tables[1], public=list(clinics.columns))
