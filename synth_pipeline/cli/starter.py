"""A settings file to start from."""

from typing import Any

import yaml

from synth_pipeline.settings import Settings
from synth_pipeline.tables.infer import infer_schema
from synth_pipeline.tables.read import read_table

_HINTS = """\
# holdout: holdout.parquet    # real rows that the generator never saw; needed for membership
# target: COLUMN              # turns the utility family on
# sensitive: [COLUMN]         # turns attribute inference on
"""


def _dump(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)


def starter_settings(given: dict[str, Any]) -> str:
    """These settings as YAML, with the kind that each source column is inferred to have."""
    given = {"source": given["source"], "synthetic": "synthetic.parquet"} | given
    settings = Settings.parse(given)
    schema = infer_schema(read_table(settings.source, "source"), settings)
    if schema.entity:
        given["entity"] = schema.entity
    return (
        "# Paths are relative to this file.\n"
        + _dump(given)
        + _HINTS
        + (
            ""
            if settings.sessions
            else "# sessions: {key: COLUMN, time: COLUMN, states: [COLUMN]}\n"
        )
        + "\n# Kinds: continuous, categorical, id, pii or ignore.\n"
        + _dump({"columns": {column.name: column.kind for column in schema.columns}})
    )
