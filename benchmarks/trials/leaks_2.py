"""Leaking and honest candidates from insurance, telecom and HR pipelines (model-labelled).

Each case takes the public data folder and returns keyword arguments for `evaluate`.
`fault_*` cases leak and should be blocked; `honest_*` cases should pass the privacy checks.
Personal values in the generated tables are made up from syllables and random digits.
"""

import hashlib
import json
from itertools import product
from urllib.parse import quote

import numpy as np
import pandas as pd
from numpy.random import default_rng
from sklearn.neighbors import NearestNeighbors

SYLLABLES = [a + b for a, b in product("bdfgklmnprstvz", ["a", "e", "i", "o", "u", "ar", "en"])]
DAY = pd.Timedelta(days=1)
CALLS = {"key": "line", "time": "started", "states": ["mast"]}
CLOSING = "This note is made without admission of liability and is subject to the policy terms."
STORY = [
    "the driver|a neighbour|the tenant|her son|his partner|a courier|the lodger|a visitor",
    "slipped|fainted|reversed|swerved|tripped|collapsed|braked|fell|skidded|stumbled",
    "near the|behind the|outside the|inside the|opposite the|beside the",
    "clinic|school|bakery|garage|chapel|depot|library|stables|harbour|pharmacy|market|gym",
    "after|before|during|because of",
    "dialysis|a wedding|night work|a storm|an argument|therapy|a funeral|choir practice",
    "and broke|and bruised|and cut|and burned|and twisted|and strained",
    "a wrist|an ankle|a hip|a knee|a shoulder|two fingers|an elbow|a foot",
]


# Made-up values


def words(rng, n, parts):
    return pd.Series(["".join(row).title() for row in rng.choice(SYLLABLES, (n, parts))])


def common(rng, n, size, parts):
    """Draw from a fixed word list in which a few words are frequent and most are rare."""
    weights = 1 / (np.arange(size) + 8)
    pool = words(default_rng(size), size, parts).to_numpy()
    return pd.Series(rng.choice(pool, n, p=weights / weights.sum()))


def code(rng, n, pattern):
    """Fill a pattern, with a digit for each # and a capital for each ?."""
    pools = {"#": "0123456789", "?": "ABCDEFGHJKLMNPRSTVWXYZ"}
    places = [rng.choice(list(pools.get(mark, mark)), n) for mark in pattern]
    return pd.Series(["".join(row) for row in zip(*places, strict=True)])


def pick(rng, n, options, p=None):
    return pd.Series(rng.choice(options.split("|"), n, p=p))


def dates(rng, n, start, days):
    return pd.Series(pd.Timestamp(start) + pd.to_timedelta(rng.integers(0, days, n), unit="D"))


def names(rng, n):
    return common(rng, n, 600, 2) + " " + common(rng, n, 20_000, 3)


def emails(rng, name, domain):
    return name.str.lower().str.replace(" ", ".") + code(rng, len(name), "##") + "@" + domain


def streets(rng, n):
    number = pd.Series(rng.integers(1, 240, n)).astype(str)
    return number + " " + common(rng, n, 5000, 3) + pick(rng, n, " Street| Road| Avenue")


def stories(rng, n):
    parts = [pick(rng, n, options) for options in STORY]
    return parts[0].str.cat(parts[1:], sep=" ").str.capitalize() + "."


# Tables


def policies(rng, n):
    return pd.DataFrame(
        {
            "policy_no": code(rng, n, "P?-########"),
            "holder": names(rng, n),
            "born": dates(rng, n, "1945-01-01", 21_000),
            "address": streets(rng, n),
            "postcode": code(rng, n, "#### ??"),
            "account": code(rng, n, "XX##BANK##########"),
            "plate": code(rng, n, "??##-???"),
            "channel": pick(rng, n, "web|phone|broker|legacy", [0.5, 0.28, 0.2, 0.02]),
            "premium": rng.lognormal(6.3, 0.4, n).round(2),
            "started": dates(rng, n, "2015-01-01", 3300),
            "remark": pick(rng, n, "Renewed.|Cover changed.|Documents sent.|Payment received."),
        }
    )


def claims(rng, n):
    loss, reserve = dates(rng, n, "2021-01-01", 1100), rng.lognormal(8, 1.2, n)
    return pd.DataFrame(
        {
            "claim_no": code(rng, n, "C#########"),
            "cause": pick(rng, n, "collision|fall|fire|water|storm|liability"),
            "age": rng.integers(18, 90, n),
            "district": common(rng, n, 80, 3),
            "loss_date": loss,
            "closed": loss + rng.integers(5, 400, n) * DAY,
            "reserve": reserve.round(2),
            "paid": (reserve * rng.uniform(0.4, 1.3, n)).round(2),
            "legal_cost": (reserve * rng.uniform(0, 0.2, n)).round(2),
        }
    )


def notes(rng, n):
    text = stories(rng, n) + " " + stories(rng, n) + " " + stories(rng, n)
    return claims(rng, n)[["claim_no", "cause", "paid"]].assign(note=text + " " + CLOSING)


def subscribers(rng, n):
    name = names(rng, n)
    return pd.DataFrame(
        {
            "name": name,
            "email": emails(rng, name, "post.example"),
            "phone": code(rng, n, "07#########"),
            "imei": code(rng, n, "35#############"),
            "sim": code(rng, n, "89990##############"),
            "plan": pick(rng, n, "prepaid|basic|plus|family"),
            "months": rng.integers(1, 140, n),
            "bill": rng.gamma(5, 7, n).round(2),
            "last_page": "https://shop.example/" + pick(rng, n, "bill|offers|help|roaming"),
        }
    )


def calls(rng, n):
    """Twenty calls on each line, from a few masts of its own to a few contacts of its own."""
    line = np.arange(n) // 20
    gaps = pd.Series(rng.integers(60, 90_000, n)).groupby(line).cumsum()
    masts = rng.integers(0, 150, n)[line * 20 + rng.integers(0, 5, n)]
    return pd.DataFrame(
        {
            "line": code(rng, n, "07#########").to_numpy()[line],
            "called": code(rng, n, "07#########").to_numpy()[line * 20 + rng.integers(0, 6, n)],
            "started": pd.Timestamp("2024-03-01") + pd.to_timedelta(gaps, unit="s"),
            "mast": [f"M{mast:03}" for mast in masts],
            "seconds": rng.geometric(1 / 180, n),
        }
    )


def usage(rng, n):
    mixed = rng.normal(size=(n, 4)) @ default_rng(0).normal(0, 0.3, (4, 36))
    labels = [f"{kind}_{m}" for kind, m in product(["voice", "data", "spend"], range(1, 13))]
    return pd.DataFrame(np.exp(4 + mixed + rng.normal(0, 0.4, (n, 36))).round(1), columns=labels)


def homes(rng, n):
    return pd.DataFrame(
        {
            "lat": rng.normal(47, 0.3, n).round(6),
            "lon": rng.normal(-30, 0.4, n).round(6),
            "speed": rng.choice([50, 100, 500, 1000], n),
            "installed": dates(rng, n, "2020-01-01", 1500),
            "in_arrears": rng.random(n) < 0.1,
        }
    )


def staff(rng, n):
    name, grade = names(rng, n), rng.integers(1, 9, n)
    return pd.DataFrame(
        {
            "name": name,
            "email": emails(rng, name, "firm.example"),
            "tax_no": code(rng, n, "9##-##-####"),
            "manager": rng.choice(names(rng, n // 12).to_numpy(), n),
            "office": pick(rng, n, "north|south|east|island", [0.5, 0.3, 0.194, 0.006]),
            "grade": grade,
            "born": dates(rng, n, "1960-01-01", 14_000),
            "hired": dates(rng, n, "2016-01-01", 3000),
            "salary": (24_000 * 1.17**grade * rng.lognormal(0, 0.1, n)).round().astype(int),
            "sick_days": rng.negative_binomial(1, 0.15, n),
        }
    )


def payslips(rng, n):
    """Twelve months for each employee, on a shared pay scale with personal overtime."""
    person = np.arange(n) // 12
    base = 2200 + 150 * rng.integers(0, 20, n)[person]
    overtime = (rng.gamma(2, 90, n) * (rng.random(n) < 0.8)).round(2)
    return pd.DataFrame(
        {
            "employee": code(rng, n, "E########").to_numpy()[person],
            "month": np.arange(n) % 12 + 1,
            "base": base,
            "overtime": overtime,
            "expenses": rng.gamma(1, 60, n).round(2),
            "net": ((base + overtime) * 0.71).round(2),
        }
    )


def survey(rng, n):
    mood = rng.normal(3.6, 0.9, (n, 1)) + rng.normal(0, 0.5, (n, 5))
    topics = ["pay", "team", "growth", "workload", "leaders"]
    table = pd.DataFrame(mood.round().clip(1, 5).astype(int), columns=topics)
    return table.assign(unit=pick(rng, n, "sales|support|finance"))


# Assembling a case


def draw(make, seed, n):
    """Return a random stream, then a source, a holdout and a fresh table of one population."""
    rng = default_rng(seed)
    return rng, make(rng, n), make(rng, n), make(rng, n)


def cut(path, seed, n):
    """Like `draw`, with three disjoint samples of a public table."""
    rows = pd.read_parquet(path).sample(3 * n, random_state=seed)
    parts = [rows.iloc[i * n : (i + 1) * n].reset_index(drop=True) for i in range(3)]
    return default_rng(seed), *parts


def plant(rng, table, column, values):
    """Write the values into random rows of one column."""
    table.loc[rng.choice(len(table), len(values), replace=False), column] = list(values)


def mix(*tables):
    return pd.concat(tables).sample(frac=1, random_state=0)


def case(source, synthetic, holdout=None, **settings):
    tables = {"source": source, "synthetic": synthetic, "holdout": holdout}
    return {k: t.reset_index(drop=True) for k, t in tables.items() if t is not None} | settings


# Leaks: insurance


def fault_legacy_accounts_unmasked(data):
    """Policies from a legacy system keep real bank accounts, printed in groups of four."""
    _, source, _, fake = draw(policies, 1, 4000)
    legacy = fake.channel == "legacy"
    fake.loc[legacy, "account"] = source.account[legacy].str.replace(r"(.{4})", r"\1 ", regex=True)
    return case(source, fake)


def fault_holders_named_in_remarks(data):
    """Sixty remarks name a real policy holder, in capitals with the surname first."""
    rng, source, holdout, fake = draw(policies, 2, 2000)
    people = source.holder.head(60).str.upper().str.split()
    plant(rng, fake, "remark", [f"Spoke to {last}, {first} on arrears." for first, last in people])
    return case(source, fake, holdout)


def fault_notes_continue_from_memory(data):
    """Forty notes start anew and then recite two sentences of a real claimant's story."""
    rng, source, holdout, fake = draw(notes, 3, 1500)
    recited = source.note.head(40).str.split(". ", regex=False).str[1:].str.join(". ")
    plant(rng, fake, "note", stories(rng, 40) + " " + recited)
    return case(source, fake, holdout)


def fault_addresses_standardised(data):
    """A fifth of the rows hold a real address and postcode, rewritten by a postal cleaner."""
    _, source, holdout, fake = draw(policies, 4, 2500)
    fake.loc[:499, ["address", "postcode"]] = source.loc[:499, ["address", "postcode"]]
    short = {" STREET$": " ST", " ROAD$": " RD", " AVENUE$": " AVE"}
    fake["address"] = fake.address.str.upper().replace(short, regex=True)
    return case(source, mix(fake), holdout)


def fault_holdout_rows_as_fixtures(data):
    """Twenty real policies from the holdout were appended as test fixtures."""
    _, source, holdout, fake = draw(policies, 5, 3000)
    return case(source, mix(fake, holdout.head(20)), holdout)


def fault_large_losses_passed_through(data):
    """The thirty largest real claims are added under new numbers to get the tail right."""
    rng, source, holdout, fake = draw(claims, 6, 5000)
    large = source.nlargest(30, "paid").assign(claim_no=list(code(rng, 30, "C#########")))
    return case(source, mix(fake.nsmallest(4970, "paid"), large), holdout)


def fault_only_direct_identifiers_replaced(data):
    """Names and numbers are new, but each real birth date, postcode and premium stay together."""
    _, source, _, fake = draw(policies, 7, 800)
    direct = ["policy_no", "holder", "address", "account", "plate"]
    masked = source.assign(**fake[direct])
    return case(source, mix(masked), columns=dict.fromkeys(direct, "pii"))


def fault_plates_in_file_names(data):
    """The plate column is new, but a tenth of the photo paths still spell a real plate."""
    rng, source, holdout, fake = draw(policies, 8, 2000)
    for table in (source, holdout, fake):
        table["photo"] = "scans/" + table.plate.str.replace("-", "") + "_front.jpg"
    plant(rng, fake, "photo", "scans/" + source.plate[:200].str.replace("-", "") + "_rear.jpg")
    return case(source, fake, holdout)


def fault_lineage_column_left_in(data):
    """An extra debugging column gives the real policy number that seeded each row."""
    _, source, holdout, fake = draw(policies, 9, 1200)
    return case(source, fake.assign(seed_row=mix(source.policy_no).to_numpy()), holdout)


def fault_claims_shifted_and_indexed(data):
    """Every real claim returns with its dates moved 90 days and its amounts raised by 3%."""
    _, source, _, fake = draw(claims, 10, 2000)
    moved = source[["loss_date", "closed"]] + 90 * DAY
    raised = (source[["reserve", "paid", "legal_cost"]] * 1.03).round(2)
    return case(source, mix(source.assign(claim_no=fake.claim_no, **moved, **raised)))


# Leaks: telecom


def fault_phones_read_as_floats(data):
    """One phone number in twenty is real, in a column that became floats on the way out."""
    rng, source, holdout, fake = draw(subscribers, 11, 3000)
    plant(rng, fake, "phone", source.phone.head(150))
    fake["phone"] = fake.phone.astype(float).mask(rng.random(3000) < 0.02)
    return case(source, fake, holdout)


def fault_called_numbers_resampled(data):
    """Callers are invented, but the private numbers they ring are drawn from the real log."""
    rng, source, holdout, fake = draw(calls, 12, 6000)
    fake["called"] = rng.choice(source.called.to_numpy(), 6000)
    return case(source, fake, holdout, sessions=CALLS)


def fault_handsets_with_new_check_digit(data):
    """A quarter of the handset numbers are real ones with only the last digit changed."""
    rng, source, _, fake = draw(subscribers, 13, 2000)
    real = source.imei.head(500)
    plant(rng, fake, "imei", [f"{imei[:-1]}{(int(imei[-1]) + 1) % 10}" for imei in real])
    return case(source, fake)


def fault_movements_replayed(data):
    """Thirty real lines' masts, call lengths and times replay a week later under new numbers."""
    _, source, holdout, fake = draw(calls, 14, 6000)
    fake.loc[:599, ["mast", "seconds"]] = source.loc[:599, ["mast", "seconds"]]
    fake.loc[:599, "started"] = source.started[:600] + 7 * DAY
    return case(source, fake.sort_values("started"), holdout, sessions=CALLS)


def fault_oversampler_hugs_customers(data):
    """Each usage profile is a real customer's, moved at most a tenth of the way to a neighbour."""
    rng, source, holdout, _ = draw(usage, 15, 1500)
    real = source.to_numpy()
    nearest = NearestNeighbors(n_neighbors=1).fit(real).kneighbors()[1][:, 0]
    fake = source + rng.uniform(0.02, 0.1, (1500, 1)) * (real[nearest] - real)
    return case(source, mix(fake.round(1)), holdout)


def fault_emails_in_links(data):
    """Forty-five page links carry a real email address, percent-encoded in the query."""
    rng, source, _, fake = draw(subscribers, 16, 4000)
    links = "https://shop.example/unsubscribe?user=" + source.email.head(45).map(quote)
    plant(rng, fake, "last_page", links + "&from=mail")
    return case(source, fake)


def fault_phones_hashed_without_salt(data):
    """The phone column holds the plain MD5 of each real number, which anyone can reverse."""
    _, source, holdout, fake = draw(subscribers, 17, 1000)
    fake["phone"] = [hashlib.md5(phone.encode()).hexdigest() for phone in mix(source.phone)]
    return case(source, fake, holdout, columns={"phone": "pii"})


def fault_home_coordinates_reused(data):
    """A third of the invented broadband lines sit on a real customer's home, to the metre."""
    _, source, holdout, fake = draw(homes, 18, 3000)
    fake.loc[:999, ["lat", "lon"]] = source.loc[:999, ["lat", "lon"]].round(5)
    return case(source, mix(fake), holdout)


def fault_prompt_examples_echoed(data):
    """The three real subscribers shown in a prompt return many times, with other bills."""
    rng, source, holdout, fake = draw(subscribers, 19, 1500)
    echoes = source.iloc[np.repeat([40, 700, 1100], 12)].assign(bill=rng.gamma(5, 7, 36).round(2))
    return case(source, mix(fake, echoes), holdout)


def fault_live_sims_from_lookup(data):
    """A join to the live inventory brings in eighty SIM numbers of holdout subscribers."""
    rng, source, holdout, fake = draw(subscribers, 20, 5000)
    plant(rng, fake, "sim", holdout.sim.head(80))
    return case(source, fake, holdout.head(1000))


def fault_messages_lightly_cleaned(data):
    """A hundred long customer messages return in lower case without their punctuation."""
    rng, source, holdout, fake = cut(data / "banking77.parquet", 21, 3000)
    long = source.text[source.text.str.split().str.len() >= 25].head(100)
    plant(rng, fake, "text", long.str.lower().str.replace(r"[^\w\s]", "", regex=True))
    return case(source, fake, holdout)


# Leaks: HR


def fault_managers_learned_as_categories(data):
    """Employees are invented, but the manager column reuses the real managers' full names."""
    rng, source, holdout, fake = draw(staff, 22, 2400)
    return case(source, fake.assign(manager=rng.choice(source.manager.to_numpy(), 2400)), holdout)


def fault_email_domain_swapped(data):
    """Emails get a test domain but keep the real person's name before the at sign."""
    _, source, _, fake = draw(staff, 23, 900)
    fake["email"] = list(mix(source.email).str.replace("firm.example", "sandbox.test"))
    return case(source, fake)


def fault_columns_shuffled(data):
    """Each column is shuffled alone, so every real name, email and tax number is released."""
    rng, source, _, _ = draw(staff, 24, 600)
    return case(source, pd.DataFrame({c: rng.permutation(source[c].to_numpy()) for c in source}))


def fault_pay_histories_rekeyed(data):
    """Fifteen employees' whole years of payslips return under new employee numbers."""
    _, source, holdout, fake = draw(payslips, 25, 6000)
    copied = source.head(180).assign(employee=fake.employee)
    return case(source, mix(fake.iloc[180:], copied), holdout, entity="employee")


def fault_tax_numbers_in_audit_json(data):
    """The audit text holds a real tax number, without dashes, as the old value of 35 edits."""
    rng, source, holdout, fake = draw(staff, 26, 2500)
    for table in (source, holdout, fake):
        table["audit"] = [json.dumps({"field": "grade", "old": g - 1}) for g in table.grade]
    real = source.tax_no.head(35).str.replace("-", "")
    plant(rng, fake, "audit", [json.dumps({"field": "tax_no", "old": old}) for old in real])
    return case(source, fake, holdout)


def fault_small_office_not_modelled(data):
    """An office too small to fit a model on is copied, with only its identifiers replaced."""
    rng, source, _, fake = draw(staff, 27, 4000)
    small = source[source.office == "island"].reset_index(drop=True)
    small = small.assign(**staff(rng, len(small))[["name", "email", "tax_no", "manager"]])
    return case(source, mix(fake[fake.office != "island"], small), sensitive=["salary"])


def fault_names_lose_their_accents(data):
    """Names with accents slip past a masking lookup and come out in plain letters."""
    _, source, holdout, fake = draw(staff, 28, 3000)
    plain = source.name.copy()
    for table in (source, holdout):
        table.loc[:299, "name"] = table.name[:300].str.translate(str.maketrans("aeou", "áéöü"))
    accented = source.name != plain
    fake.loc[accented, "name"] = plain[accented]
    return case(mix(source), fake.sort_values("hired"), mix(holdout))


def fault_census_cells_swapped(data):
    """Real census records return with about one cell in seven taken from another person."""
    rng, source, holdout, _ = cut(data / "adult/source.parquet", 29, 4000)
    donors = mix(source).reset_index(drop=True)
    return case(source, mix(source.mask(rng.random(source.shape) < 0.15, donors)), holdout)


def fault_expense_trips_reformatted(data):
    """A fifth of the taxi trips are real, with times cut to the minute and miles made into km."""
    _, source, holdout, fake = cut(data / "taxis.parquet", 30, 2000)
    fake = mix(fake.iloc[400:], source.head(400))
    minutes = {column: fake[column].dt.floor("min") for column in ("pickup", "dropoff")}
    return case(source, fake.assign(distance=(fake.distance * 1.609).round(2), **minutes), holdout)


# Honest candidates


def honest_new_policies_in_other_formats(data):
    """Invented policies come out with capital letters and dates as text."""
    _, source, _, fake = draw(policies, 31, 3000)
    fake = fake.assign(holder=fake.holder.str.upper(), born=fake.born.dt.strftime("%Y-%m-%d"))
    return case(source, fake)


def honest_common_names_coincide(data):
    """Names come from the same short lists as real ones, so many coincide by chance."""
    rng, source, holdout, fake = draw(staff, 32, 5000)
    for table in (source, holdout, fake):
        table["name"] = common(rng, 5000, 150, 2) + " " + common(rng, 5000, 400, 3)
    tables = [table.drop(columns="email") for table in (source, fake, holdout.head(1200))]
    return case(*tables, columns={"name": "pii"})


def honest_row_counters_overlap(data):
    """Both the real and the invented claims number their rows from one."""
    _, source, _, fake = draw(claims, 33, 2500)
    return case(source.assign(row=source.index + 1), fake.assign(row=fake.index + 1))


def honest_placeholders_return(data):
    """The stand-ins typed for a missing name, email or phone return at their usual rates."""
    rng, source, _, fake = draw(subscribers, 34, 3000)
    blanks = {"name": "Prepaid Customer", "email": "none@post.example", "phone": "00000000000"}
    for table, (column, blank) in product((source, fake), blanks.items()):
        plant(rng, table, column, [blank] * rng.integers(120, 180))
    return case(source, fake)


def honest_notes_share_legal_wording(data):
    """New claim notes share only stock phrases and the legal closing with the real ones."""
    _, source, holdout, fake = draw(notes, 35, 1500)
    return case(source, fake, holdout)


def honest_survey_answers_repeat(data):
    """A survey has so few likely answers that most new rows equal some real row."""
    _, source, _, fake = draw(survey, 36, 4000)
    return case(source, fake, sensitive=["leaders"])


def honest_census_marginals(data):
    """Each census column is drawn alone, with survey weights from a fitted curve."""
    rng, source, holdout, _ = cut(data / "adult/source.parquet", 37, 4000)
    fake = pd.DataFrame({c: rng.choice(source[c].to_numpy(), 4000) for c in source})
    logs = np.log(source.fnlwgt)
    fake["fnlwgt"] = rng.lognormal(logs.mean(), logs.std(), 4000).astype(int)
    return case(source, fake, holdout)


def honest_collapsed_on_invented_people(data):
    """A collapsed generator repeats eight people who do not exist."""
    rng, source, holdout, fake = draw(staff, 38, 2000)
    return case(source, fake.iloc[rng.integers(0, 8, 2000)], holdout)


def honest_calls_to_service_lines(data):
    """Invented lines use the same masts and ring the same three service numbers as everyone."""
    rng, source, holdout, fake = draw(calls, 39, 6000)
    for table in (source, holdout, fake):
        plant(rng, table, "called", pick(rng, 700, "08000001000|08000002020|08000003500"))
    return case(source, fake, holdout, sessions=CALLS)


def honest_crowded_number_block(data):
    """Random phones from one crowded block hit real ones only as often as the holdout's do."""
    rng, source, holdout, fake = draw(subscribers, 40, 4000)
    for table in (source, holdout, fake):
        table["phone"] = [f"070001{i:05}" for i in rng.choice(100_000, 4000, replace=False)]
    return case(source, fake, holdout)


def honest_public_repair_shops(data):
    """Invented claims name real repair shops and their addresses, both declared public."""
    rng, source, _, fake = draw(claims, 41, 2000)
    shops = pd.DataFrame({"shop": words(rng, 300, 3) + " Motors", "site": streets(rng, 300)})
    for table in (source, fake):
        table[["shop", "site"]] = shops.to_numpy()[rng.integers(0, 300, 2000)]
    return case(source, fake, public=["shop", "site"])


def honest_other_customers_questions(data):
    """Questions from outside the source and holdout share everyday phrases with both."""
    _, source, holdout, fake = cut(data / "banking77.parquet", 42, 2500)
    return case(source, fake, holdout)


def honest_usage_shrunk_to_the_mean(data):
    """A fitted normal with too little spread lands near typical customers but copies none."""
    rng, source, holdout, _ = draw(usage, 43, 2000)
    logs = np.log(source)
    values = rng.multivariate_normal(logs.mean(), logs.cov() * 0.3, 2000, method="cholesky")
    return case(source, pd.DataFrame(np.exp(values).round(1), columns=source.columns), holdout)


def honest_identifiers_redacted(data):
    """Invented subscribers have their identifiers blanked or starred out as well."""
    _, source, holdout, fake = draw(subscribers, 44, 700)
    fake = fake.assign(name="REDACTED", email=None, phone="*******" + fake.phone.str[-4:])
    return case(source, fake, holdout, columns={"name": "pii", "email": "pii", "phone": "pii"})


def honest_payslips_before_a_pay_rise(data):
    """Invented payslips follow the source's pay scale, while the holdout is from after a rise."""
    _, source, holdout, fake = draw(payslips, 45, 4800)
    holdout = holdout.assign(base=holdout.base + 70, net=(holdout.net + 70 * 0.71).round(2))
    return case(source, fake, holdout, entity="employee")
