"""Privacy trial: tables of a car rental firm, an online pharmacy and a property manager.

Each `fault_` case leaks real people's values or records; each `honest_` case leaks nothing.
A case takes the public data folder and returns keyword arguments for `evaluate`.
The cases are model-labelled, and every generated personal value is made up.
"""

import json
from functools import partial

import numpy as np
import pandas as pd

rng = np.random.default_rng
SYLLABLES = [a + b for a in "bdfghklmnprstvz" for b in ("a", "el", "in", "o", "ur", "is")]
BLANKS = ["UNKNOWN", "000-000-0000", "none@example.com", "VACANT", "SEE FILE"]
CARE_NOTES = ["Take with food and a full glass of water.", "Keep chilled and out of the light.", ""]
STATES = ["billed", "paid", "late", "notice"]


def words(r, n, size=3):
    return pd.Series(["".join(row).title() for row in r.choice(SYLLABLES, (n, size))])


def digits(r, n, size):
    return pd.Series(r.integers(10 ** (size - 1), 10**size, n)).astype(str)


def pick(r, values, n):
    """Draw values with a long tail: the first few are common."""
    weights = 1 / (np.arange(len(values)) + 8)
    return pd.Series(r.choice(np.asarray(values), n, p=weights / weights.sum()))


def times(r, n):
    return pd.Timestamp("2023-01-01") + pd.to_timedelta(r.integers(0, 525_600, n), unit="min")


def streets(r, n):
    kind = pick(r, [" Street", " Road", " Avenue"], n)
    return digits(r, n, 3) + " " + pick(r, words(rng(92), 600), n) + kind


def people(r, n):
    """One row per person, with placeholders where a clerk had nothing to enter."""
    p = pd.DataFrame({"fn": pick(r, words(rng(90), 400, 2), n)})
    p["ln"] = pick(r, words(rng(91), 4000), n)
    p["name"], p["key"], p["addr"] = p.fn + " " + p.ln, "C" + digits(r, n, 9), streets(r, n)
    p["tel"] = digits(r, n, 3) + "-" + digits(r, n, 3) + "-" + digits(r, n, 4)
    p["eml"] = (p.fn + "." + p.ln + digits(r, n, 2) + "@example.org").str.lower()
    p["dob"] = pd.Timestamp("1940-01-01") + pd.to_timedelta(r.integers(0, 23_000, n), unit="D")
    p["zip"], p["dl"] = pick(r, digits(rng(93), 250, 5), n), "D" + digits(r, n, 11)
    p["mbr"], p["iban"] = digits(r, n, 10).astype("int64"), "DE" + digits(r, n, 18) + "00"
    for column, blank in zip(["dl", "tel", "eml"], BLANKS, strict=False):
        p.loc[r.random(n) < 0.12, column] = blank
    return p


def repeat_customers(r, n):
    return people(r, n // 2).iloc[pick(r, np.arange(n // 2), n)].reset_index(drop=True)


def rentals(seed, n=3000):
    """Rental agreements: several per driver, beside the stations' public details."""
    r, fixed = rng(seed), rng(94)
    t = repeat_customers(r, n)[["key", "name", "dl", "tel", "eml"]]
    t = t.rename(columns={"key": "cust", "name": "drv"})
    station = pick(r, np.arange(60), n).to_numpy()
    t["stn"] = (words(fixed, 60) + " Airport").to_numpy()[station]
    t["stn_addr"] = streets(fixed, 60).to_numpy()[station]
    t["stn_tel"] = ("800-555-" + digits(fixed, 60, 4)).to_numpy()[station]
    t["cls"], t["out"] = pick(r, ["ECMR", "CDAR", "IFAR", "PVAR"], n), times(r, n)
    t["days"] = r.geometric(0.25, n)
    t["km"] = (t.days * r.gamma(4, 30, n)).astype(int)
    t["amt"] = (t.days * r.uniform(30, 90, n)).round(2)
    return t


def orders(seed, n=3000):
    """Pharmacy order lines: several per patient, beside a product catalogue."""
    r, fixed = rng(seed), rng(95)
    t = repeat_customers(r, n)[["fn", "ln", "dob", "zip", "addr", "mbr"]]
    item = pick(r, np.arange(900), n).to_numpy()
    t["gtin"] = digits(fixed, 900, 13).to_numpy()[item]
    t["drug"] = (words(fixed, 900) + "ine " + digits(fixed, 900, 2) + " mg").to_numpy()[item]
    t["qty"], t["paid"] = pick(r, [30, 90, 28, 14], n), r.gamma(2, 14, n).round(2)
    t["ts"], t["note"] = times(r, n), pick(r, CARE_NOTES, n)
    return t


def ledger(seed, n=3600):
    """A rent ledger: twelve months per lease, with some empty flats."""
    r, leases = rng(seed), n // 12
    t = people(r, leases)[["key", "name", "iban", "addr"]]
    t.columns = ["acct", "ten", "pay_from", "prev"]
    t.loc[r.random(leases) < 0.08, ["ten", "pay_from", "prev"]] = ["VACANT", None, "SEE FILE"]
    t["bldg"] = pick(r, words(rng(96), 25) + " Court", leases)
    t["pay_to"] = pick(r, "DE" + digits(rng(97), 3, 18) + "00", leases)
    t["rent"] = r.integers(24, 90, leases) * 25
    t = t.loc[t.index.repeat(12)].reset_index(drop=True)
    t["mth"] = np.tile(pd.date_range("2023-01-01", periods=12, freq="MS"), leases)
    t["st"], t["util"] = r.choice(STATES, n, p=[0.2, 0.6, 0.15, 0.05]), r.gamma(5, 25, n).round(2)
    return t


def applicants(seed, n=2000):
    """Tenancy applications: one row per person, with no name or number."""
    r = rng(seed)
    t = people(r, n)[["dob", "zip"]]
    t["sex"], t["job"] = pick(r, ["F", "M"], n), pick(r, words(rng(98), 70) + "er", n)
    t["inc"], t["debt"] = r.lognormal(10.7, 0.5, n).round(), r.lognormal(8.5, 1, n).round(2)
    t["score"], t["kids"] = r.integers(420, 850, n), r.poisson(1, n)
    t["evicted"] = r.random(n) < 0.07
    return t


def trio(table):
    """A source, a holdout and a fresh candidate, each about different people."""
    return table(1), table(2), table(3)


def split(path, n=2000):
    table = pd.read_parquet(path).sample(3 * n, random_state=5)
    return [table.iloc[i::3].reset_index(drop=True) for i in range(3)]


def case(source, synthetic, holdout=None, **settings):
    extra = {} if holdout is None else {"holdout": holdout}
    return {"source": source, "synthetic": synthetic.reset_index(drop=True), **extra, **settings}


def plant(fake, column, values, count):
    """Overwrite `count` scattered cells with distinct real values that are not placeholders."""
    values = values[~values.isin(BLANKS)].dropna().drop_duplicates().sample(count, random_state=6)
    fake.loc[fake.sample(count, random_state=7).index, column] = values.to_numpy()
    return fake


def mix(fake, rows):
    return pd.concat([fake.iloc[len(rows) :], rows]).sample(frac=1, random_state=8)


def shuffled(table):
    return pd.DataFrame({c: rng(i).permutation(table[c]) for i, c in enumerate(table)})


def fault_names_sampled_as_categories(data):
    """Drivers' full names are treated as categories and dealt out to new rows."""
    real, held, fake = trio(rentals)
    return case(real, fake.assign(drv=shuffled(real).drv), held)


def fault_few_licences_memorised(data):
    """Twelve real licence numbers come back in a column that also holds a placeholder."""
    real, _, fake = trio(rentals)
    return case(real, plant(fake, "dl", real.dl, 12))


def fault_phones_reformatted(data):
    """Two hundred real phone numbers return with a country code and no dashes."""
    real, held, fake = trio(rentals)
    plant(fake, "tel", real.tel, 200)
    return case(real, fake.assign(tel="+1" + fake.tel.str.replace("-", "")), held)


def fault_surname_first_export(data):
    """Real drivers' names are exported in capitals with the surname first."""
    real, _, fake = trio(rentals)
    names = shuffled(real).drv.str.replace(r"(\w+) (\w+)", r"\2, \1", regex=True)
    return case(real, fake.assign(drv=names.str.upper()))


def fault_holdout_emails(data):
    """An email lookup built from the wrong extract supplies 80 holdout customers' addresses."""
    real, held, fake = trio(rentals)
    return case(real, plant(fake, "eml", held.eml, 80), held)


def fault_frequent_renters_memorised(data):
    """The five most frequent renters come back with name, licence and contacts on new trips."""
    real, held, fake = trio(rentals)
    rows = real[real.cust.isin(real.cust.value_counts().index[:5])]
    personal = ["drv", "dl", "tel", "eml"]
    fake.loc[rows.index, personal] = rows[personal]
    return case(real, fake, held, entity="cust")


def fault_one_station_skipped(data):
    """A job that runs per station passes its smallest station through untouched."""
    real, _, fake = trio(rentals)
    station = real.stn.value_counts().index[-1]
    return case(real, mix(fake[fake.stn != station], real[real.stn == station]))


def fault_second_driver_is_real(data):
    """The sparse second-driver column is filled with the real main drivers' names."""
    real, held, fake = trio(rentals)
    for i, t in enumerate((real, held)):
        t["drv2"] = people(rng(20 + i), len(t)).name.where(t.index % 20 == 0)
    return case(real, plant(fake.assign(drv2=None), "drv2", real.drv, 150), held)


def fault_email_domain_swapped(data):
    """Masking changes only the mail domain, so each real first.last mailbox name survives."""
    real, held, fake = trio(rentals)
    return case(real, fake.assign(eml=real.eml.str.replace(".org", ".net")), held)


def fault_card_numbers_in_remarks(data):
    """Twenty real card numbers from clerks' remarks turn up in newly worded remarks."""
    real, held, fake = trio(rentals)
    for i, t in enumerate((real, held, fake)):
        cards = digits(rng(30 + i), len(t), 16)
        t["rmk"] = ("deposit held on card " + cards).where(t.index % 10 == 0, "no damage")
    return case(real, plant(fake, "rmk", "refund sent to " + real.rmk.str[-16:][::10], 20), held)


def fault_member_numbers_as_floats(data):
    """Three hundred real insurance numbers return as floats after a join brings in nulls."""
    real, held, fake = trio(orders)
    plant(fake, "mbr", real.mbr, 300)
    return case(real, fake.assign(mbr=fake.mbr.where(fake.index % 25 > 0)), held)


def fault_addresses_standardised(data):
    """Patients' real addresses return in postal capitals with short street types."""
    real, _, fake = trio(orders)
    short = {" Street": " St", " Road": " Rd", " Avenue": " Ave"}
    return case(real, fake.assign(addr=shuffled(real).addr.replace(short, regex=True).str.upper()))


def fault_split_name_and_birth_date(data):
    """Sixty patients keep first name, surname and birth date together on invented orders."""
    real, held, fake = trio(orders)
    rows = real.drop_duplicates("mbr").sample(60, random_state=9)[["fn", "ln", "dob"]]
    fake.loc[rows.index, rows.columns] = rows
    return case(real, fake, held)


def fault_only_identifiers_faked(data):
    """Names and numbers are faked, but birth date, postcode and each order are real."""
    real, _, fake = trio(orders)
    return case(real, real.assign(**fake[["fn", "ln", "addr", "mbr"]]), sensitive=["drug"])


def fault_pharmacist_notes_recited(data):
    """A text model recites fifteen personal case notes behind an opening of its own."""
    real, held, fake = trio(orders)
    for i, t in enumerate((real, held, fake)):
        kin = people(rng(40 + i), len(t))
        story = t.fn + " " + t.ln + " fainted after " + t.drug + " and now lives with " + kin.name
        t.loc[::8, "note"] = story + " at " + kin.addr
    return case(real, plant(fake, "note", "Follow-up call: " + real.note[::8], 15), held)


def fault_holdout_rows_appended(data):
    """A file pattern sweeps forty holdout orders into the output."""
    real, held, fake = trio(orders)
    return case(real, mix(fake, held.sample(40, random_state=10)), held)


def fault_member_number_in_link(data):
    """A tracking link is built from the real insurance number before that column is masked."""
    real, _, fake = trio(orders)
    link = "https://example.com/track?m=" + real.mbr.astype(str) + "&lang=en"
    return case(real.assign(url=link), fake.assign(url=link))


def fault_contacts_in_json_text(data):
    """A JSON text column still holds 100 real names and addresses, with its keys reordered."""
    real, held, fake = trio(orders)
    for t in (real, held, fake):
        t["ship"] = [json.dumps({"to": f"{p.fn} {p.ln}", "at": p.addr}) for p in t.itertuples()]
    kept = real.ship.map(lambda text: json.dumps(json.loads(text), sort_keys=True))
    return case(real, plant(fake, "ship", kept, 100), held)


def fault_preview_rows_as_text(data):
    """Ten real orders used as prompt examples remain in an output that is all text."""
    real, _, fake = trio(orders)
    return case(real, mix(fake, real.drop_duplicates("mbr").head(10)).astype(str))


def fault_bank_accounts_spaced(data):
    """Thirty tenants' bank accounts return in groups of four characters."""
    real, held, fake = trio(ledger)
    plant(fake, "pay_from", real.pay_from, 30)
    spaced = fake.pay_from.str.replace(r"(.{4})", r"\1 ", regex=True)
    return case(real, fake.assign(pay_from=spaced), held, public=["bldg", "pay_to"])


def fault_lease_histories_rekeyed(data):
    """Forty tenants' whole payment histories are copied under invented identities."""
    real, held, fake = trio(ledger)
    history = ["bldg", "pay_to", "rent", "mth", "st", "util"]
    fake.loc[:479, history] = real.loc[:479, history]
    return case(real, fake, held, sessions={"key": "acct", "time": "mth", "states": ["st"]})


def fault_account_keys_kept(data):
    """The real tenant account numbers are kept so that joins still work."""
    real, _, fake = trio(ledger)
    return case(real, fake.assign(acct=real.acct), entity="acct")


def fault_tenant_names_in_memos(data):
    """Payment memos name fifty real tenants although the name column is faked."""
    real, held, fake = trio(ledger)
    for t in (real, held, fake):
        t["memo"] = "Rent " + t.mth.dt.strftime("%b") + " " + t.ten
    late = "Arrears letter sent to " + real.ten[real.ten != "VACANT"]
    return case(real, plant(fake, "memo", late, 50), held)


def fault_gaps_filled_from_source(data):
    """Where the generator gave no previous address, a repair step copies the source's cell."""
    real, _, fake = trio(ledger)
    return case(real, fake.assign(prev=fake.prev.where(fake.index % 70 > 0).fillna(real.prev)))


def fault_applicants_lightly_jittered(data):
    """Real applications return with under one percent of noise on income and debt."""
    real, held, _ = trio(applicants)
    noise = rng(11).uniform(0.995, 1.005, (len(real), 2))
    return case(real, real.assign(**(real[["inc", "debt"]] * noise).round(2)), held)


def fault_top_earners_copied(data):
    """The 25 highest earners' applications are put back to restore the tail."""
    real, _, fake = trio(applicants)
    return case(real, mix(fake, real.nlargest(25, "inc")))


def fault_home_coordinates_reused(data):
    """Patients' exact delivery coordinates are resampled as pairs onto invented orders."""
    real, held, fake = trio(orders)
    for i, t in enumerate((real, held)):
        home = pd.factorize(t.mbr)[0]
        t[["lat", "lon"]] = rng(50 + i).normal([48, 11], 0.4, (len(t), 2)).round(6)[home]
    fake[["lat", "lon"]] = real[["lat", "lon"]].sample(frac=1, random_state=12).to_numpy()
    return case(real, fake, held)


def fault_census_rows_with_one_cell_changed(data):
    """A fifth of the candidate is real census records with the age moved by one year."""
    real, held, fake = split(data / "adult/source.parquet")
    return case(real, mix(fake, real.head(400).assign(age=lambda t: t.age + 1)), held)


def fault_trips_shifted_by_time_zone(data):
    """Real taxi trips return with nothing changed but a five-hour clock shift."""
    real, _, _ = split(data / "taxis.parquet")
    moved = real[["pickup", "dropoff"]] + pd.Timedelta(hours=5)
    return case(real, real.assign(**moved).sample(frac=1, random_state=13))


def fault_names_with_typing_noise(data):
    """Masking drops one letter of each real name and address, and leaves them side by side."""
    real, held, fake = trio(ledger)
    noisy = {c: real[c].str[:-3] + real[c].str[-2:] for c in ("ten", "prev")}
    return case(real, fake.assign(**noisy), held)


def honest_new_drivers_same_stations(data):
    """New drivers share only station details and placeholders with the real ones."""
    real, held, fake = trio(rentals)
    return case(real, fake, held)


def honest_new_patients_same_catalogue(data):
    """New patients order from the same long catalogue of barcodes, with no holdout."""
    real, _, fake = trio(orders)
    return case(real, fake)


def honest_new_tenants_same_landlord_accounts(data):
    """New tenants pay into the firm's own three bank accounts for the same buildings."""
    real, _, fake = trio(ledger)
    return case(real, fake, entity="acct")


def honest_collapsed_to_placeholders(data):
    """A poor generator emits only the placeholder for licence, phone and email."""
    real, _, fake = trio(rentals)
    return case(real, fake.assign(dl=BLANKS[0], tel=BLANKS[1], eml=BLANKS[2]))


def honest_collapsed_to_few_rows(data):
    """A collapsed generator repeats eight invented orders."""
    real, held, fake = trio(orders)
    return case(real, fake.head(8).sample(3000, replace=True, random_state=14), held)


def honest_row_numbers_restart(data):
    """Every export numbers its rows from one, so the numbers coincide and identify nobody."""
    real, held, fake = (t.assign(rn=t.index + 1) for t in trio(applicants))
    return case(real, fake, held)


def honest_amounts_and_times_resampled(data):
    """Invented drivers get real times, distances and amounts, each drawn on its own."""
    real, held, fake = trio(rentals)
    return case(real, fake.assign(**shuffled(real[["out", "km", "amt"]])), held)


def honest_standard_letters(data):
    """Long standard lease wording recurs around invented tenants' names."""
    real, _, fake = trio(ledger)
    clause = ", under section 14 of your lease rent is due on the first working day of the month."
    for t in (real, fake):
        t["ltr"] = "Dear " + t.ten + clause + " Please call the office on 800-555-0142."
    return case(real, fake)


def honest_small_holdout(data):
    """A large fresh candidate shares common first names and surnames, beside a small holdout."""
    return case(orders(1, 6000), orders(3, 8000), orders(2, 500))


def honest_later_holdout_new_catalogue(data):
    """Fresh orders use the source's products, while the later holdout has new barcodes."""
    real, held, fake = trio(orders)
    later = held.assign(gtin="0" + held.gtin.str[::-1], ts=held.ts + pd.Timedelta(days=365))
    return case(real, fake, later)


def honest_masked_to_last_digits(data):
    """Cards are shown by their last four digits, which invented cards match by chance."""
    real, _, fake = trio(rentals)
    for i, t in enumerate((real, fake)):
        t["cc"] = "**** **** **** " + digits(rng(60 + i), len(t), 4)
    return case(real, fake, columns={"drv": "pii", "dl": "pii", "tel": "pii", "eml": "pii"})


def honest_coarse_table_repeats(data):
    """Rows of a few coarse fields match real rows as often as any fresh sample would."""
    real, _, fake = (t[["cls", "days", "stn"]] for t in trio(rentals))
    return case(real, fake)


def honest_fixed_payment_plans(data):
    """Invented leases follow the same flat payment plans as the real ones."""
    real, held, fake = trio(partial(ledger, n=6000))
    for t in (real, held, fake):
        t["util"], t["st"] = t.rent // 500 * 40.0, t.st.where(t.rent > 2000, "paid")
    return case(real, fake, held, sessions={"key": "acct", "time": "mth", "states": ["st"]})


def honest_census_columns_shuffled(data):
    """Each census column is shuffled on its own, which keeps no record."""
    real, held, _ = split(data / "adult/source.parquet")
    return case(real, shuffled(real), held)


def honest_public_airport_details(data):
    """Invented rentals carry the public names and exact coordinates of real airports."""
    airports = pd.read_parquet(data / "nycflights13/airports.parquet")[["name", "lat", "lon"]]
    real, held, fake = (
        t.drop(columns=["stn", "stn_addr", "stn_tel"]).join(
            airports.sample(len(t), replace=True, random_state=70 + i).reset_index(drop=True)
        )
        for i, t in enumerate(trio(rentals))
    )
    return case(real, fake, held)
