"""SDV metadata fills in what the settings leave open."""

import json

import pytest

from synth_pipeline.errors import InputError
from synth_pipeline.settings import Settings
from synth_pipeline.settings.sdv import apply_sdv_metadata

FLAT = {
    "METADATA_SPEC_VERSION": "SINGLE_TABLE_V1",
    "primary_key": "sale",
    "sequence_key": "store",
    "sequence_index": "day",
    "columns": {
        "sale": {"sdtype": "numerical"},
        "store": {"sdtype": "numerical"},
        "day": {"sdtype": "datetime", "datetime_format": "%d/%m/%Y"},
        "total": {"sdtype": "numerical"},
        "open": {"sdtype": "boolean"},
        "email": {"sdtype": "email"},
        "city": {"sdtype": "city", "pii": False},
    },
}
NESTED = {"METADATA_SPEC_VERSION": "SINGLE_TABLE_V1", "tables": {"any": FLAT}}


@pytest.fixture
def apply(tmp_path):
    def applied(metadata, **settings):
        path = tmp_path / "metadata.json"
        path.write_text(metadata if isinstance(metadata, str) else json.dumps(metadata))
        given = {"source": "sales.csv", "synthetic": "made.csv", "sdv_metadata": path, **settings}
        return apply_sdv_metadata(Settings.parse(given))

    return applied


@pytest.mark.parametrize("metadata", [FLAT, NESTED, {"tables": {"stores": {}, "sales": FLAT}}])
def test_columns_sessions_and_formats_are_filled_in_once(apply, metadata):
    settings = apply(metadata)
    assert settings.columns == {
        "sale": "id",
        "total": "continuous",
        "open": "categorical",
        "email": "pii",
        "city": "categorical",
    }
    assert (settings.sessions.key, settings.sessions.time) == ("store", "day")
    assert settings.source.date_format == settings.synthetic.date_format == {"day": "%d/%m/%Y"}
    assert apply_sdv_metadata(settings) == settings


def test_explicit_settings_win(apply):
    settings = apply(
        FLAT,
        columns={"email": "ignore"},
        sessions={"key": "city", "states": ["total"], "k": 3},
        synthetic={"path": "made.csv", "date_format": "%m/%d/%Y"},
    )
    assert (settings.columns["email"], settings.columns["store"]) == ("ignore", "id")
    assert "total" not in settings.columns
    assert (settings.sessions.key, settings.sessions.time, settings.sessions.k) == (
        "city",
        "day",
        3,
    )
    assert settings.synthetic.date_format == "%m/%d/%Y"


def test_without_metadata_nothing_changes():
    settings = Settings.parse({"source": "a.csv", "synthetic": "b.csv"})
    assert apply_sdv_metadata(settings) is settings


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ("{", "cannot be read"),
        ([], "no `columns`"),
        ({"fields": {}}, "no `columns`"),
        ({"columns": {"a": {}}}, "no `sdtype` for the column 'a'"),
        ({"tables": {"a": FLAT, "b": FLAT}}, "tables a, b. Set `table`"),
    ],
)
def test_unusable_metadata_is_refused_by_name(apply, metadata, cause):
    with pytest.raises(InputError, match=f"metadata.json.*{cause}"):
        apply(metadata)
