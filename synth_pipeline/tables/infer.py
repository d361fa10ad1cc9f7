"""The kind and type of every column, from the source alone."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from synth_pipeline.errors import InputError, unknown
from synth_pipeline.parallel import thread_map
from synth_pipeline.settings import MODELLED, Kind, Settings
from synth_pipeline.tables import kinds
from synth_pipeline.tables.cast import identifiers, refuse_unreadable
from synth_pipeline.tables.convert import convert, refuse_nested, stored
from synth_pipeline.tables.detect import Detected, detect_type
from synth_pipeline.tables.dialect import dialect_of
from synth_pipeline.tables.identify import identify
from synth_pipeline.tables.names import match_names
from synth_pipeline.tables.problems import Problem, located
from synth_pipeline.tables.schema import ColumnSpec, Original, Schema


def infer_schema(source: pa.Table, settings: Settings, holdout: Original | None = None) -> Schema:
    """Declared kinds hold. The rest follow from the real values, and from the column's name."""
    _check_names(source.column_names, settings)
    declared, threads = _declared_kinds(settings), settings.compute.threads
    columns = thread_map(
        lambda name: _describe(source, name, declared.get(name), settings),
        source.column_names,
        threads,
    )
    return identify(columns, source, holdout, settings, set(declared))


def with_nested_ignored(source: pa.Table, settings: Settings) -> Settings:
    """Settings to propose to a person, in which lists and records are `ignore`, not refused."""
    nested: dict[str, Kind] = {
        f.name: "ignore" for f in source.schema if pa.types.is_nested(f.type)
    }
    return settings.model_copy(update={"columns": nested | settings.columns})


def _named_columns(settings: Settings) -> Iterator[tuple[str, list[str | None]]]:
    yield "columns", [*settings.columns]
    if sessions := settings.sessions:
        yield "sessions.key", [sessions.key]
        yield "sessions.time", [sessions.time]
        yield "sessions.states", [*sessions.states]
        yield "sessions.metadata", [*sessions.metadata]
    yield "entity", [settings.entity]
    yield "public", [*settings.public]
    yield "target", [settings.target]
    yield "sensitive", [*settings.sensitive]
    for role, table in settings.tables.items():
        if isinstance(table.date_format, dict):
            names = [table.rename.get(name, name) for name in table.date_format]
            yield f"{role}.date_format", [*names]


def _check_names(known: list[str], settings: Settings) -> None:
    for setting, names in _named_columns(settings):
        for name in names:
            if name is None or name in known:
                continue
            if not (setting.endswith("date_format") and match_names([name], known)):
                raise InputError(f"{setting}: {unknown('column', name, known)}")


def _declared_kinds(settings: Settings) -> dict[str, Kind]:
    sessions = settings.sessions
    declared: dict[str, Kind] = dict.fromkeys(sessions.states if sessions else (), "categorical")
    if settings.entity:
        declared[settings.entity] = "id"
    declared |= settings.columns
    if sessions and sessions.key and declared.get(sessions.key) != "pii":
        declared[sessions.key] = "id"
    if sessions and sessions.time:
        declared[sessions.time] = "continuous"
    return declared


def _describe(source: pa.Table, name: str, kind: Kind | None, settings: Settings) -> ColumnSpec:
    """Everything about a column that does not depend on the entity."""
    spec = settings.source
    with located("source", spec.path, name):
        values, dialect = stored(source, name, spec), dialect_of(source, name, spec)
        if kind in (None, *MODELLED):
            refuse_nested(values)
        may_be_id = kind is None and name != settings.target
        named_id = (
            may_be_id
            and kinds.named_like_an_id(name)
            and pc.count_distinct(identifiers(values, "text", dialect)).as_py()
            >= kinds.FEWEST_ID_VALUES
        )
        text_will_do = named_id or kind not in (None, "continuous")
        try:
            detected = detect_type(values, dialect, quantity=kind == "continuous")
            if detected.cast:
                refuse_unreadable(detected.cast, detected.type, spec)
        except Problem:
            if not text_will_do:
                raise
            detected = Detected("text")

        type = detected.type
        if kind == "continuous" and type == "text":
            is_time = settings.sessions and name == settings.sessions.time
            raise Problem(
                f"As {'the session time' if is_time else 'a `continuous` column'} it must hold "
                "numbers or times. For dates in an unusual form, set `date_format` on this table."
            )
        if may_be_id and type == "number":
            numbers = values
            if not pa.types.is_integer(values.type):
                numbers = (detected.cast or convert(values, type, dialect)).values
            if (named_id and kinds.are_whole(numbers)) or kinds.counts_rows(numbers):
                kind = "id"
        elif named_id and type == "text":
            kind = "id"
        usual: Kind = "continuous" if type in ("number", "time") else "categorical"
        return ColumnSpec(name, kind or usual, type)
