"""Whether the candidate has the source's columns, readable values and enough rows."""

import pyarrow as pa

from synth_pipeline.comparison import Comparison
from synth_pipeline.metrics.base import Measurement, Output, metric
from synth_pipeline.metrics.wording import listed
from synth_pipeline.settings import MODELLED
from synth_pipeline.tables.kinds import FEWEST_ENTITIES
from synth_pipeline.tables.personal import CONTACT
from synth_pipeline.tables.text import share_matching

_MOST_RELATED = 2  # extra columns named after one of the source's, such as email_old
_TYPE_NAMES = {"number": "numbers", "time": "times", "boolean": "true or false"}


@metric(
    "validity",
    label="schema breach",
    always_defined=True,
    tolerance=0.0,
    cause="the generator was trained on another version of the table, or `rename` is needed",
)
def schema(tables: Comparison) -> Output:
    """1 for each source column that the candidate lacks, and 1 if it has any others."""
    for facts in tables.layout.columns:
        if facts.kind != "ignore":
            summary = "The candidate lacks this column."
            yield Measurement(float(facts.missing), subject=(facts.name,), summary=summary)
    extra = tables.layout.extra_columns
    yield Measurement(
        float(bool(extra)),
        summary=f"The candidate has {len(extra)} column(s) that the source lacks{_which(tables)}.",
        cause="the generator adds columns, or names them differently, so `rename` is needed",
    )


def _which(tables: Comparison) -> str:
    """The extra columns' names, unless they may be values: a row of data taken for the header, or
    the columns that one-hot encoding makes of a personal column."""
    extra = tables.layout.extra_columns
    unmatched = sum(facts.missing for facts in tables.layout.columns) > len(tables.columns) / 2
    personal = tuple(name for name, column in tables.columns.items() if column.identifying)
    encoded = sum(name.startswith(personal) for name in extra) > _MOST_RELATED
    contacts = share_matching(pa.array(extra, pa.string()), CONTACT)
    return "" if unmatched or encoded or contacts else f": {listed(extra)}"


@metric(
    "validity",
    label="row count",
    always_defined=True,
    tolerance=0.0,
    worst=0.0,
    higher_is_better=True,
    cause="the generator stopped early, or its file was cut short",
)
def min_rows(tables: Comparison) -> Output:
    """The number of synthetic rows, against the fewest that can be judged."""
    rows = tables.rows["source"]
    fewest = tables.settings.min_rows or min(max(rows // 20, 100), 10_000, rows)
    made = tables.rows["synthetic"]
    summary = f"The candidate has {made:,} rows, and needs at least {fewest:,}."
    yield Measurement(made, rows, limit=fewest, summary=summary)


def entities_needed(tables: Comparison) -> tuple[float, int]:
    """How many entities the candidate's rows should hold, and the fewest that will do."""
    share = min(tables.rows["synthetic"] / tables.rows["source"], 1)
    expected = max(len(tables.owners.numbers["source"]) * share, 1)
    return expected, max(1, min(int(expected / 4), FEWEST_ENTITIES))


@metric(
    "validity",
    label="number of entities",
    tolerance=0.0,
    worst=0.0,
    higher_is_better=True,
    cause="the generator gives many sessions or entities the same key",
)
def min_entities(tables: Comparison) -> Output:
    """The number of synthetic sessions or entities, against a quarter of what so many rows should
    hold, and at most 20."""
    if not (tables.layout.entity or tables.settings.sessions):
        return
    expected, fewest = entities_needed(tables)
    key = (tables.layout.entity,) if tables.layout.entity else ()
    yield Measurement(len(tables.owners.numbers["synthetic"]), expected, limit=fewest, subject=key)


@metric(
    "validity",
    label="share of unreadable values",
    tolerance=0.0,
    cause="the generator writes text, or another format, into this column",
)
def unreadable_values(tables: Comparison) -> Output:
    """Per column, the share of synthetic values that cannot be read as the source's type."""
    for facts in tables.layout.columns:
        if facts.kind in MODELLED and facts.type != "text":
            yield Measurement(
                facts.unreadable / max(tables.rows["synthetic"], 1),
                subject=(facts.name,),
                detail=f"{facts.unreadable:,} values cannot be read as {_TYPE_NAMES[facts.type]}.",
                figures={"unreadable": facts.unreadable} if facts.unreadable else {},
            )
