"""A settings file to start from."""

import textwrap
from typing import Any

import pyarrow as pa
import yaml

from synth_pipeline.comparison import Comparison, MemoryShelf
from synth_pipeline.comparison.derived import derive
from synth_pipeline.metrics.validity.learned.learn import learn_rules
from synth_pipeline.settings import Role, Settings
from synth_pipeline.steps import FEWEST_SOURCE_ROWS, align
from synth_pipeline.tables.infer import infer_schema, with_nested_ignored
from synth_pipeline.tables.read import read_table

_HINTS = """\
# holdout: holdout.parquet    # real rows that the generator never saw; needed for membership
# target: COLUMN              # turns the utility family on
# sensitive: [COLUMN]         # turns attribute inference on
"""
_ABOUT_RULES = """
# These rules are learned anew at each run, and allow 1% of rows. To pin one, uncomment it: it then
# holds whatever the source does, and allows no breach. To waive one, name it under `accept`.
"""


def _dump(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=float("inf"))


def _learned_rules(source: pa.Table, settings: Settings) -> str:
    """The rules that the source obeys, as a `rules` setting that is commented out."""
    settings, shelf = settings.model_copy(update={"synthetic": settings.source}), MemoryShelf()
    originals: dict[Role, pa.Table] = {"source": source, "synthetic": source.slice(0, 0)}
    tables = Comparison(settings, align(originals, settings, shelf), shelf, originals)
    if settings.sessions:
        derive(tables, "sessions")
    rules = {one.rule.name: one.rule.predicate for one in learn_rules(tables).rules}
    return _ABOUT_RULES + textwrap.indent(_dump({"rules": rules}), "# ") if rules else ""


def starter_settings(given: dict[str, Any]) -> str:
    """These settings as YAML, with each source column's inferred kind, and its learned rules."""
    given = {"source": given["source"], "synthetic": "synthetic.parquet"} | given
    settings = Settings.parse(given)
    source = read_table(settings.source, "source")
    settings = with_nested_ignored(source, settings)
    schema = infer_schema(source, settings)
    judged = len(source) >= FEWEST_SOURCE_ROWS and any(one.modelled for one in schema.columns)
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
        + "\n# Kinds: continuous, categorical, text, id, pii or ignore.\n"
        + _dump({"columns": {column.name: column.kind for column in schema.columns}})
        + (_learned_rules(source, settings) if judged else "")
    )
