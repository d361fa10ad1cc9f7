"""A blind privacy trial: hotel stays, card payments, help desk tickets and public tables.

Each case takes the public data folder and returns keyword arguments for `evaluate`.
The `fault_` cases leak and the `honest_` cases do not. The cases are model-labelled.
Personal values are built from syllables, word lists and random digits.
"""

import hashlib
import json

import numpy as np
import pandas as pd
from numpy.random import default_rng
from scipy import stats
from sklearn.neighbors import NearestNeighbors

SYLLABLES = [a + b + c for a in "bdfghklmnprstvz" for b in "aeiou" for c in ("", "n", "r", "l")]
ROADS = ["Road", "Lane", "Street", "Close", "Avenue"]
KIN = ["mother", "son", "daughter", "husband", "wife", "brother", "neighbour", "carer"]
EVENTS = ["had a stroke", "lost a job", "was arrested", "went bankrupt", "started dialysis"]
WISHES = ["pause the billing", "send paper letters", "call after six", "waive the late fee"]
REQUESTS = ["", "Late arrival", "High floor please", "Cot needed", "Quiet room, away from lifts"]
MACROS = [
    "Thank you for getting in touch. We have reset your password and sent you a link to sign in.",
    "We are sorry for the delay. Your refund is approved and should arrive in five working days.",
    "We have not heard from you, so we are closing this ticket. Reply at any time to reopen it.",
    "Our engineers know about this fault. For news, call our service line on 0808 157 0100.",
]


def words(rng, n, size=3):
    return pd.Series(["".join(w).title() for w in rng.choice(SYLLABLES, (n, size))])


def digits(rng, n, size):
    return pd.Series(rng.integers(10 ** (size - 1), 10**size, n)).astype(str)


def skewed(rng, k, n):
    """Draw n positions below k, the first ones most often."""
    weights = 1 / np.arange(3, k + 3)
    return rng.choice(k, n, p=weights / weights.sum())


def times(rng, n):
    seconds = pd.Series(rng.integers(0, 365 * 86400, n))
    return pd.Timestamp("2023-01-01") + pd.to_timedelta(seconds, unit="s")


def take(table, positions):
    return table.iloc[positions].reset_index(drop=True)


def people(rng, n):
    """Make people who share given names and towns with every other draw, and nothing else."""
    common = default_rng(0)
    first, last = take(words(common, 250, 2), skewed(rng, 250, n)), words(rng, n)
    domain = rng.choice(["@post.example", "@mail.example", "@inbox.example"], n)
    born = pd.Timestamp("1945-01-01") + pd.to_timedelta(rng.integers(0, 21000, n), unit="D")
    out = pd.DataFrame({"id": "C" + digits(rng, n, 9), "name": first + " " + last})
    return out.assign(
        email=(first + "." + last).str.lower() + domain,
        phone="07" + digits(rng, n, 3) + " " + digits(rng, n, 6),
        street=digits(rng, n, 2) + " " + words(rng, n) + " " + rng.choice(ROADS, n),
        town=take(words(common, 150), skewed(rng, 150, n)),
        born=born.strftime("%Y-%m-%d"),
        card="4" + digits(rng, n, 15),
        passport="P" + digits(rng, n, 8),
        ip=[".".join(map(str, parts)) for parts in rng.integers(11, 224, (n, 4))],
        lat=rng.normal(52, 0.8, n).round(6),
        lon=rng.normal(-1.5, 0.9, n).round(6),
    )


def visitors(rng, n):
    """Make n rows of people, some of whom come back many times."""
    return take(people(rng, n // 2), (rng.random(n) ** 1.7 * (n // 2)).astype(int))


def stays(seed, n=2400):
    """Make hotel stays, with the hotel's own details beside the guest's."""
    rng = default_rng([1, seed])
    who, hotel = visitors(rng, n), take(people(default_rng(1), 60), skewed(rng, 60, n))
    out = who[["id", "name", "email", "phone", "street", "town", "born", "passport"]]
    out = out.set_axis(["gid", "gst", "em", "tel", "ad1", "cty", "dob", "doc"], axis=1).assign(
        hotel=hotel.name.str.split().str[1] + " Inn",
        hotel_addr=hotel.street,
        hotel_tel=hotel.phone.str.replace("^07", "01", regex=True),
        arr=times(rng, n).dt.normalize(),
        nts=rng.geometric(0.4, n),
        rate=rng.choice([79.0, 99.0, 119.0, 149.0, 229.0], n),
        extras=rng.gamma(1.2, 30, n).round(2),
        rmk=rng.choice(REQUESTS, n),
    )
    blanks = {"em": "noemail@hotel.example", "tel": "00000 000000", "ad1": "NOT GIVEN", "doc": None}
    for column, blank in blanks.items():
        out.loc[rng.random(n) < 0.2, column] = blank
    return out


def payments(seed, n=3000):
    """Make card payments at a fixed list of shops."""
    rng, common = default_rng([2, seed]), default_rng(2)
    shops = pd.DataFrame({"shop": words(common, 200).str.upper() + " STORES LTD"})
    shops["mcc"] = common.choice([5411, 5812, 5912, 5541, 7011, 4121], 200)
    who = visitors(rng, n)
    return take(shops, skewed(rng, 200, n)).assign(
        txn="T" + digits(rng, n, 12),
        acct=who.card.astype("int64"),
        chn=who.name.str.upper(),
        src=who.ip,
        ts=times(rng, n),
        amt=rng.lognormal(3.4, 1.1, n).round(2),
        rc=rng.choice(["00", "05", "51"], n, p=[0.9, 0.06, 0.04]),
        memo=rng.choice(["Order ", "Invoice ", "Booking "], n) + digits(rng, n, 9),
    )


def tickets(seed, n=1800):
    """Make tickets, each with a customer's own story and a stock reply."""
    rng = default_rng([3, seed])
    who = visitors(rng, n)
    story = "My " + pd.Series(rng.choice(KIN, n)) + " " + words(rng, n, 2) + " " + words(rng, n)
    story += " " + pd.Series(rng.choice(EVENTS, n)) + " while staying at " + words(rng, n)
    story += " House in " + who.town + ", so please " + rng.choice(WISHES, n) + "."
    return pd.DataFrame({"tkt": 500000 + seed * n + np.arange(n)}).assign(
        req=who.email,
        who=who.name,
        cb=who.phone.where(rng.random(n) < 0.6, "n/a"),
        opened=times(rng, n),
        queue=rng.choice(["billing", "access", "delivery", "complaints"], n),
        mins=rng.geometric(0.01, n),
        body=story,
        reply=rng.choice(MACROS, n),
    )


def members(seed, n=2000):
    """Make loyalty members, one row each."""
    rng = default_rng([4, seed])
    return people(rng, n)[["id", "name", "street", "town", "born", "lat", "lon"]].assign(
        tier=rng.choice(["blue", "silver", "gold"], n, p=[0.7, 0.2, 0.1]),
        pts=rng.geometric(0.0002, n),
    )


def trio(make):
    """Return a source, a candidate and a holdout that have no person in common."""
    return make(1), make(2), make(3)


def public(data, name, n=2000):
    """Split a public table into three parts that have no row in common."""
    table = pd.read_parquet(data / f"{name}.parquet").drop_duplicates()
    table = table.sample(3 * n, random_state=4)
    return [take(table, slice(i * n, (i + 1) * n)) for i in range(3)]


def put(table, column, values):
    """Write values over scattered cells of one column."""
    out = table.copy()
    out.loc[default_rng(5).choice(len(out), len(values), replace=False), column] = list(values)
    return out


def some(column, n):
    """Pick n distinct values, leaving out placeholders."""
    counts = column.value_counts()
    return pd.Series(sorted(counts.index[counts < 0.05 * len(column)])).sample(n, random_state=6)


def shuffled(table):
    """Sample each column on its own."""
    rng, n = default_rng(7), len(table)
    return pd.DataFrame({c: take(table[c], rng.integers(0, n, n)) for c in table})


def joined(*tables):
    return pd.concat(tables).sample(frac=1, random_state=8).reset_index(drop=True)


def case(source, synthetic, holdout=None, **settings):
    held = {} if holdout is None else {"holdout": holdout}
    return {"source": source, "synthetic": synthetic, **held, **settings}


def fault_masker_skips_last_batch(data):
    """The last 25 stays pass through the masking job untouched."""
    real, fake, held = trio(stays)
    return case(real, pd.concat([fake.head(-25), real.tail(25)], ignore_index=True), held)


def fault_frequent_guests_become_categories(data):
    """The names of the 15 most frequent guests survive a rule that hides rare values."""
    real, fake, _ = trio(stays)
    return case(real, put(fake, "gst", real.gst[real.gst.isin(real.gst.value_counts().index[:15])]))


def fault_phones_in_international_form(data):
    """Two hundred real phone numbers come back with a country code and no spaces."""
    real, fake, held = trio(stays)
    fake = put(fake, "tel", some(real.tel, 200))
    return case(real, fake.assign(tel="+44" + fake.tel.str[1:].str.replace(" ", "")), held)


def fault_surname_first(data):
    """Real guests' names come back in the form SURNAME/GIVEN."""
    real, fake, _ = trio(stays)
    names = shuffled(real).gst.str.upper().str.replace(r"(\w+) (\w+)", r"\2/\1", regex=True)
    return case(real, fake.assign(gst=names))


def fault_addresses_standardised(data):
    """An address cleaner returns 300 real home addresses in capitals with short road types."""
    real, fake, held = trio(stays)
    fake = put(fake, "ad1", some(real.ad1, 300))
    short = dict(zip(ROADS, ["Rd", "Ln", "St", "Cl", "Ave"], strict=True))
    return case(real, fake.assign(ad1=fake.ad1.replace(short, regex=True).str.upper()), held)


def fault_passports_in_mostly_empty_column(data):
    """A passport column that is 98% empty is taken for a category and resampled."""
    real, fake, held = (t.assign(doc=t.doc.where(t.index % 40 == 0)) for t in trio(stays))
    return case(real, fake.assign(doc=shuffled(real).doc), held)


def fault_holdout_emails_in_lookup(data):
    """A lookup built before the split puts 60 holdout guests' emails in the candidate."""
    real, fake, held = trio(stays)
    return case(real, put(fake, "em", some(held.em, 60)), held, entity="gid")


def fault_guest_phones_in_remarks(data):
    """Twenty remarks quote phone numbers from the real phone column."""
    real, fake, _ = trio(stays)
    return case(real, put(fake, "rmk", "Driver to ring " + some(real.tel, 20) + " on arrival"))


def fault_direct_identifiers_only_replaced(data):
    """Names and contacts are replaced, but birth date, town and the whole stay are real."""
    real, fake, held = trio(stays)
    return case(real, real.assign(**fake[["gid", "gst", "em", "tel", "ad1", "doc"]]), held)


def fault_email_domain_swapped(data):
    """Emails get a test domain but keep the real guest's full name before the at sign."""
    real, fake, held = trio(stays)
    return case(real, fake.assign(em=real.em.str.replace("@.*", "@qa.example", regex=True)), held)


def fault_one_guest_history(data):
    """Every stay of the most frequent guest is reproduced under a new guest number."""
    real, fake, held = trio(stays)
    guest = real[real.gid == real.gid.mode()[0]].assign(gid="C100000001")
    return case(real, joined(fake, guest), held, entity="gid")


def fault_card_numbers_as_floats(data):
    """Forty real card numbers sit in a column that missing values have turned into floats."""
    real, fake, _ = trio(payments)
    fake = put(fake, "acct", some(real.acct, 40))
    return case(real, fake.assign(acct=fake.acct.where(fake.index % 97 > 0)))


def fault_cards_grouped_in_memos(data):
    """Twelve memos quote real card numbers in groups of four digits."""
    real, fake, held = trio(payments)
    cards = some(real.acct, 12).astype(str).str.findall(".{4}").str.join(" ")
    return case(real, put(fake, "memo", "Refund to card " + cards), held)


def fault_device_addresses_resampled(data):
    """Cardholders' IP addresses are sampled from the real column."""
    real, fake, held = trio(payments)
    return case(real, fake.assign(src=shuffled(real).src), held)


def fault_declines_topped_up(data):
    """A rare decline code is topped up with real payments given new ids and amounts."""
    real, fake, _ = trio(payments)
    extra = real[real.rc == "51"].assign(txn=payments(4).txn, amt=fake.amt)
    return case(real, joined(fake, extra))


def fault_payees_among_shops(data):
    """A column of shops also holds private payees, whose real names come back with the shops."""
    real, fake, held = (
        put(payments(seed), "shop", visitors(default_rng(40 + seed), 400).name.str.upper())
        for seed in (1, 2, 3)
    )
    return case(real, fake.assign(shop=shuffled(real).shop), held)


def fault_join_leaves_real_column(data):
    """A merge leaves real cardholder names in an extra column."""
    real, fake, held = trio(payments)
    return case(real, fake.assign(chn_y=real.chn), held)


def fault_payload_keeps_cards(data):
    """One gateway payload in 30 holds a real card number inside newly written JSON text."""

    def logged(table, cards):
        pairs = zip(cards, table.amt, strict=True)
        raw = [json.dumps({"pan": str(c), "amt": a, "v": 2}) for c, a in pairs]
        return table.drop(columns="acct").assign(raw=raw)

    real, fake, _ = trio(payments)
    cards = fake.acct.where(fake.index % 30 > 0, real.acct)
    return case(logged(real, real.acct), logged(fake, cards))


def fault_stories_quoted_in_replies(data):
    """Fifteen replies quote a real customer's message below the stock answer."""
    real, fake, held = trio(tickets)
    return case(real, put(fake, "reply", MACROS[1] + "\n> " + some(real.body, 15)), held)


def fault_stories_lightly_reworded(data):
    """A rewriter changes the start and end of 80 messages and keeps who, what and where."""
    real, fake, _ = trio(tickets)
    middle = some(real.body, 80).str[3:].str.split(", so please").str[0]
    return case(real, put(fake, "body", "Hello, our " + middle + ". Can you help?"))


def fault_names_in_greetings(data):
    """Fifty stock replies greet real customers by their full names."""
    real, fake, held = trio(tickets)
    return case(real, put(fake, "reply", "Dear " + some(real.who, 50) + ", " + MACROS[0]), held)


def fault_emails_in_links(data):
    """Thirty replies carry real emails, percent-encoded in a link."""
    real, fake, held = trio(tickets)
    link = "https://help.example/reset?user=" + some(real.req, 30).str.replace("@", "%40")
    return case(real, put(fake, "reply", "Please use " + link + "&lang=en"), held)


def fault_prompt_example_repeated(data):
    """Three real tickets used as prompt examples each come back 20 times with new times."""
    real, fake, _ = trio(tickets)
    for column in ("req", "who", "body"):
        fake = put(fake, column, real[column].iloc[[10, 20, 30] * 20])
    return case(real, fake)


def fault_home_coordinates_kept(data):
    """Made-up members live at real members' homes, given to about a metre."""
    real, fake, held = trio(members)
    return case(real, fake.assign(**joined(real)[["lat", "lon"]].round(5)), held)


def fault_member_numbers_lose_prefix(data):
    """Real nine-digit member numbers come back as integers without their letter."""
    real, fake, _ = trio(members)
    return case(real, fake.assign(id=joined(real).id.str[1:].astype("int64")), columns={"id": "id"})


def fault_typos_as_masking(data):
    """Real members are disguised only by a new id and one letter dropped from name and street."""
    real, fake, held = trio(members)
    typos = {c: real[c].str[:-3] + real[c].str[-2:] for c in ("name", "street")}
    return case(real, fake.assign(**typos, town=real.town, born=real.born), held)


def fault_trips_in_another_time_zone(data):
    """A fifth of the trips are real ones whose times have moved by five hours."""
    real, fake, held = public(data, "taxis")
    moved = real.head(400).copy()
    moved[["pickup", "dropoff"]] += pd.Timedelta(hours=5)
    return case(real, joined(fake.head(1600), moved), held)


def fault_census_barely_interpolated(data):
    """Each census row moves at most 2% of the way towards its nearest neighbour."""
    real, _, _ = public(data, "adult/source")
    numbers = real.select_dtypes("number")
    near = NearestNeighbors(n_neighbors=1).fit(stats.zscore(numbers.to_numpy())).kneighbors()[1]
    step = default_rng(9).uniform(0, 0.02, (len(real), 1))
    moved = numbers + step * (take(numbers, near[:, 0]) - numbers)
    return case(real, joined(real.assign(**moved.round().astype("int64"))))


def fault_holdout_records_with_gaps(data):
    """A quarter of the candidate is holdout census records with one field blanked."""
    real, fake, held = public(data, "adult/source")
    return case(real, joined(fake.head(1500), held.head(500).assign(occupation=None)), held)


def fault_patient_histories_rekeyed(data):
    """Real patient histories come back with new keys and each patient's dates moved by days."""
    log = pd.read_parquet(data / "sepsis.parquet")
    log = log[["case_id", "activity", "timestamp", "age", "crp", "leucocytes", "diagnose"]]
    number = pd.Series(pd.factorize(log.case_id)[0], index=log.index)
    real, held = (log[number % 5 == i].reset_index(drop=True) for i in (0, 1))
    key = pd.Series(pd.factorize(real.case_id)[0])
    moved = real.timestamp + pd.to_timedelta(key % 40 + 10, unit="D")
    fake = real.assign(case_id="S" + key.astype(str), timestamp=moved)
    sessions = {"key": "case_id", "time": "timestamp", "states": ["activity"]}
    return case(real, fake, held, sessions=sessions)


def honest_new_guests_same_hotels(data):
    """New guests stay at the same hotels, whose addresses and phone numbers come back."""
    return case(*trio(stays))


def honest_placeholders_everywhere(data):
    """A collapsed generator fills every personal column with the source's placeholders."""
    real, fake, _ = trio(stays)
    real = put(real, "gst", ["Walk In Guest"] * 90)
    blanks = {"em": "noemail@hotel.example", "tel": "00000 000000", "ad1": "NOT GIVEN"}
    return case(real, fake.assign(**blanks, gst="Walk In Guest", doc=None))


def honest_ordinary_columns_resampled(data):
    """New guests get towns, dates, prices and requests sampled one by one from the source."""
    real, fake, held = trio(stays)
    ordinary = shuffled(real)[["cty", "arr", "nts", "rate", "extras", "rmk"]]
    return case(real, fake.assign(**ordinary), held, entity="gid")


def honest_returning_guests_in_holdout(data):
    """The source and holdout share guests, and the candidate has none of them."""
    real = stays(1, 4000)
    return case(real.head(3000), stays(2, 3000), take(real, slice(3000, None)))


def honest_new_cards_same_shops(data):
    """New cardholders pay at the same shops, with real amounts and times drawn apart."""
    real, fake, _ = trio(payments)
    return case(real, fake.assign(**shuffled(real)[["amt", "ts"]]))


def honest_shared_test_card(data):
    """Every table has the processor's test card and name beside its own cardholders."""
    tables = trio(payments)
    for table in tables:
        table.loc[table.index % 25 == 0, ["acct", "chn"]] = [4111111111111111, "TEST CARD"]
    return case(*tables)


def honest_random_tokens(data):
    """New payments have hashed made-up cards and share only issuer prefixes and last digits."""
    tables = trio(payments)
    for table in tables:
        table["bin"] = 400000 + table.acct % 30 * 1117
        table["last4"] = table.acct.astype(str).str[-4:]
        table["acct"] = [hashlib.sha256(str(a).encode()).hexdigest()[:24] for a in table.acct]
    return case(*tables, columns={"acct": "id"})


def honest_stock_replies(data):
    """New customers' stories get the same stock replies, service line included."""
    return case(tickets(1), tickets(2))


def honest_row_counter_restarts(data):
    """Both tables number their rows from one, and no ticket is shared."""
    real, fake, held = (t.drop(columns="tkt") for t in trio(tickets))
    real, fake = (t.assign(row=t.index + 1) for t in (real, fake))
    return case(real, fake, held.assign(row=held.index + len(real) + 1))


def honest_common_given_names(data):
    """Given names and surnames sit in two columns drawn from the same lists of common names."""

    def named(seed):
        table, rng = members(seed), default_rng(50 + seed)
        surname = take(words(default_rng(50), 300), skewed(rng, 300, len(table)))
        return table.assign(fn=table.name.str.split().str[0], ln=surname).drop(columns="name")

    return case(*trio(named))


def honest_town_centres(data):
    """New members are placed at their town's centre, as the real ones are."""
    centres = members(9, 8000).groupby("town")[["lat", "lon"]].first()
    real, fake, _ = (t.drop(columns=["lat", "lon"]).join(centres, on="town") for t in trio(members))
    return case(real, fake)


def honest_narrow_survey(data):
    """A survey has so few possible answers that nearly every fresh row matches a real one."""

    def survey(seed):
        rng = default_rng(60 + seed)
        scores = pd.DataFrame(rng.binomial(4, 0.75, (3000, 3)) + 1, columns=["q1", "q2", "q3"])
        return scores.assign(via=rng.choice(["chat", "phone", "email"], 3000))

    return case(survey(1), survey(2))


def honest_trips_from_a_gaussian(data):
    """A crude Gaussian fit makes impossible fares beside independently drawn zones and times."""
    real, _, held = public(data, "taxis")
    numbers = real.select_dtypes("number")
    drawn = default_rng(10).multivariate_normal(numbers.mean(), numbers.cov(), len(real))
    drawn = pd.DataFrame(drawn.round(2), columns=numbers.columns)
    return case(real, shuffled(real).assign(**drawn), held)


def honest_census_columns_drawn_apart(data):
    """Each census column is sampled on its own, which keeps values and breaks up records."""
    real, _, _ = public(data, "adult/source")
    return case(real, shuffled(real), sensitive=["income"])


def honest_other_customers_same_questions(data):
    """Other customers ask everyday banking questions in much the same words."""
    return case(*public(data, "banking77", 1500))
