import pytest

from synth_pipeline import InputError
from synth_pipeline.settings import Settings
from synth_pipeline.settings.files import load_settings
from synth_pipeline.steps import resolve_settings

TABLES = "source: a.csv\nsynthetic: b.csv\n"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "evaluation.yaml").write_bytes(text.encode(errors="surrogateescape"))
        return Settings.parse(load_settings(tmp_path / "evaluation.yaml"))

    return load


@pytest.mark.parametrize(
    ("given", "resolved"),
    [
        ("data/a.csv", "{folder}/data/a.csv"),
        ("parts/*.csv", "{folder}/parts/*.csv"),
        ("2024", "{folder}/2024"),
        ("/data/../a.csv", "/a.csv"),
        ("~/a.csv", "/home/someone/a.csv"),
        ("memory://bucket/a.csv", "memory://bucket/a.csv"),
        ("zip://a.csv::all.zip", "zip://a.csv::{folder}/all.zip"),
        ("zip://a.csv::memory://all.zip", "zip://a.csv::memory://all.zip"),
    ],
)
def test_paths_are_relative_to_the_file(load, tmp_path, monkeypatch, given, resolved):
    monkeypatch.setenv("HOME", "/home/someone")
    keys = ("source:", "synthetic:\n  path:", "out:", "sdv_metadata:")
    settings = load("".join(f"{key} {given}\n" for key in keys))
    paths = {settings.source.path, settings.synthetic.path, settings.out, settings.sdv_metadata}
    assert paths == {resolved.format(folder=tmp_path)}


def test_names_and_missing_values_stay_as_they_were_typed(load):
    settings = load(
        "source: {path: a.csv, missing: [007, no, 1.10, 0000-00-00]}\nsynthetic: b.csv\n"
        "target: no\nsensitive: [007]\ncolumns: {on: id, null: pii, 1.10: ignore}\n"
    )
    assert settings.source.missing == ["007", "no", "1.10", "0000-00-00"]
    assert (settings.target, settings.sensitive) == ("no", ["007"])
    assert list(settings.columns) == ["on", "null", "1.10"]


def test_numbers_and_switches_get_their_types(load):
    settings = load(
        TABLES + "min_rows: 10_000\nthresholds: {overall: .9, ks: {a: 1e-2}}\n"
        "triggers: {files: yes, upstream: false}\nholdout:\n"
    )
    assert (settings.min_rows, settings.holdout) == (10_000, None)
    assert settings.thresholds == {"overall": 0.9, "ks": {"a": 0.01}}
    assert (settings.triggers.files, settings.triggers.upstream) == (True, False)


def test_anchors_merge(load):
    settings = load("source: &t {path: a.csv, delimiter: tab}\nsynthetic: {<<: *t, path: b.csv}")
    assert settings.synthetic.delimiter == "\t"
    assert settings.synthetic.path.endswith("b.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must hold settings"),
        ("- a\n- b", "must hold settings"),
        ("source: [a", "not valid YAML.*line 1"),
        ("source: caf\udce9", "not valid YAML"),
        (TABLES + "thresholds: {ks: 0.1, ks: 0.9}", "found 'ks' twice.*line 3"),
        ("source: !!python/name:os.getcwd", "not valid YAML"),
    ],
)
def test_a_bad_file_is_named_in_one_line(load, text, message):
    with pytest.raises(InputError, match=rf"evaluation\.yaml.*{message}") as caught:
        load(text)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("name", ["absent.yaml", ""])
def test_a_file_that_cannot_be_read_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        load_settings(tmp_path / name)


ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("rules: " + "[" * 50_000 + "]" * 50_000, "levels deep"),
        ("rules:\n" + "".join(" " * n + "a:\n" for n in range(1, 2_000)), "levels deep"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), "levels"),
        ("rules: &loop [*loop]", "levels deep"),
        ("a0: &a0 [x]\n" + ALIASES, "1,000,000 values"),
    ],
    ids=["brackets", "indentation", "a chain of aliases", "a loop", "aliases that multiply"],
)
def test_settings_beyond_the_limits_are_refused(tmp_path, text, limit):
    (tmp_path / "deep.yaml").write_text(text)
    with pytest.raises(InputError, match=f"deep.yaml.*{limit}"):
        load_settings(tmp_path / "deep.yaml")


def test_deep_sdv_metadata_is_refused(tmp_path):
    (tmp_path / "deep.json").write_text("[" * 50_000 + "]" * 50_000)
    with pytest.raises(InputError, match=r"deep.json.*levels deep"):
        resolve_settings({"source": "a", "synthetic": "b", "sdv_metadata": tmp_path / "deep.json"})
