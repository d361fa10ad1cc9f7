"""An evaluation's steps over stored tables. Any process that reaches `out` can take any step."""

import errno
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from synth_pipeline import __version__
from synth_pipeline.comparison import Comparison, Layout
from synth_pipeline.comparison.derived import RowCounts, derive
from synth_pipeline.errors import InputError
from synth_pipeline.gate.card import Card, Stamp
from synth_pipeline.gate.checks import Judged
from synth_pipeline.gate.names import check_threshold_subjects
from synth_pipeline.memory import is_large
from synth_pipeline.metrics.base import Metric
from synth_pipeline.metrics.registry import metrics_for
from synth_pipeline.metrics.run import Result
from synth_pipeline.settings import Role, Settings
from synth_pipeline.steps import align, measure, needed_tables
from synth_pipeline.store.folder import Folder
from synth_pipeline.store.history import LATEST_REPORT, History, report_name
from synth_pipeline.store.inputs import read_unchanged
from synth_pipeline.store.owner import claim
from synth_pipeline.store.pins import CURRENT, UNRELEASED, Pin, Pins, read_pin
from synth_pipeline.store.prune import RESULTS, TABLES, prune
from synth_pipeline.store.shelf import StoredShelf
from synth_pipeline.store.snapshots import Snapshot
from synth_pipeline.tables.digest import content_hash
from synth_pipeline.tables.problems import origin_of
from synth_pipeline.tables.release import released_table
from synth_pipeline.tables.schema import ColumnSpec

_RESULT = TypeAdapter(Result)


class Refused(Exception):
    """A step lacks what an earlier one should have made, or the candidate may not be released."""


def _digest(*parts: Any) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def _result_name(metric: str) -> str:
    return f"result-{metric}"


def out_folder(settings: Settings) -> Folder:
    return Folder(settings.out or f"out/{settings.name}")


@contextmanager
def _needing_access(folder: Folder) -> Iterator[None]:
    """An `out` that cannot be used at all is a fault of the settings."""
    try:
        yield
    except OSError as error:
        unusable = PermissionError | NotADirectoryError | FileNotFoundError | FileExistsError
        if isinstance(error, unusable) or error.errno == errno.EROFS:
            raise InputError(f"out: {folder.address('')} cannot be written: {error}") from None
        raise


@dataclass
class Memory:
    """What the steps of one run, with one set of settings, would otherwise load or compute again.

    Each entry is named by its place in `out`, so it cannot be taken for that of other tables.
    """

    tables: dict[str, Comparison] = field(default_factory=dict)
    judged: dict[tuple[str, str], Judged] = field(default_factory=dict)


class Released(NamedTuple):
    """What a release wrote."""

    card: Stamp
    unreadable: dict[str, int]  # by column, the values that it holds as null


class StoredRun:
    """One run's view of `out`.

    A run pins the snapshots that it makes, and any that it uses in their place, so that another
    run cannot change them halfway. All else is named by those and the settings. `parents` are the
    runs that this one executes again, nearest first.
    """

    def __init__(
        self,
        settings: Settings,
        run_id: str,
        memory: Memory | None = None,
        parents: Sequence[str] = (),
    ) -> None:
        self.settings, self.run_id, self.folder = settings, run_id, out_folder(settings)
        self.history, self._memory = History(self.folder), memory or Memory()
        self._pins, self._parents = Pins(self.folder, run_id), parents
        with _needing_access(self.folder):
            claim(self.folder, settings.name)

    def _origin(self, role: Role) -> str:
        table = self.settings.tables[role]
        return _digest(table.model_dump(mode="json", exclude={"deps", "max_expansion"}))

    def take_snapshot(self, role: Role, loaded: Any = None) -> Snapshot:
        """Store one table. `loaded` is its content, if it is an asset that Dagster has loaded."""
        with _needing_access(self.folder):
            # Should this step fail, no later one may take an older snapshot in its place.
            self._pins.write(role, {})
        if role == "source":  # runs that fail before their scorecard must not fill the disk
            prune(self.folder, self.settings.keep_snapshots)
        given = self.settings.tables[role]
        if given.asset:
            if loaded is None:
                raise InputError(
                    f"{role}: the asset {given.asset} returns no table. "
                    "If it writes a file, give that as `path`, and the asset under `deps`."
                )
            given = given.model_copy(update={"data": loaded, "asset": None})
        table = read_unchanged(given, role)
        stem = self._pins.reserve(role, content_hash(table, self.settings.compute.threads))
        snapshot = Snapshot(self.folder, stem)
        pin = {
            "stem": stem,
            "origin": self._origin(role),
            "from": origin_of(self.settings.tables[role]),
        }
        self._pins.write(role, pin)
        snapshot.write(table)
        self.folder.write(f"{CURRENT}/{role}.json", json.dumps(pin).encode())
        return snapshot

    def _inherited(self, name: str) -> Pin | None:
        """The pin of the nearest parent that has it."""
        for parent in self._parents:
            pin = Pins(self.folder, parent).read(name)
            if pin is not None or self.history.latest(run_id=parent):  # then it was pruned
                return pin
        return None

    def _adopted(self, role: Role) -> Pin:
        """A snapshot that this run did not make: its parent's if it has one, else the latest."""
        if self._parents:
            pin = self._inherited(role) or {}
        else:
            pin = read_pin(self.folder, f"{CURRENT}/{role}.json") or {}
            if pin.get("origin") != self._origin(role):
                return {}
        if "stem" not in pin:
            return {}
        self._pins.write(role, pin)
        if self._pins.reserve(role, pin["stem"]) != pin["stem"]:
            self._pins.write(role, pin := {})
        return pin

    @cached_property
    def snapshots(self) -> dict[Role, Snapshot]:
        snapshots = {}
        for role in self.settings.tables:
            # Within a run the origin is not compared: each worker has its own path to one table.
            own = self._pins.read(role)
            stem = (self._adopted(role) if own is None else own).get("stem")
            if not (stem and self.folder.exists(Snapshot(self.folder, stem).name)):
                when = "left from the parent run" if self._parents else "yet"
                raise Refused(f"The {role} table has no snapshot {when}. Run the whole job.")
            snapshots[role] = Snapshot(self.folder, stem)
        return snapshots

    def _key(self, *ignored: str) -> str:
        judged = {key: value for key, value in self.settings.judged().items() if key not in ignored}
        return _digest(
            {role: one.hash for role, one in self.snapshots.items()}, judged, __version__
        )

    @cached_property
    def basis(self) -> str:
        """A name for all that a verdict depends on."""
        return self._key()

    @cached_property
    def _stem(self) -> str:
        """The name of the folders of working tables and of results. Thresholds change neither."""
        key, own = self._key("thresholds"), self._pins.read("tables")
        stem = (own or self._inherited("tables") or {}).get("stem", "")
        if not stem.startswith(key):
            stem = self._pins.reserve("tables", key)
        elif not own:
            stem = self._pins.reserve("tables", stem)
        self._pins.write("tables", {"stem": stem})  # at every step, as a sign of life
        return stem

    @property
    def _work(self) -> str:
        return f"{TABLES}/{self._stem}"

    @property
    def _results(self) -> str:
        return f"{RESULTS}/{self._stem}"

    def _made(self, name: str, asset: str) -> bytes:
        content = self.folder.read(f"{name}.json")
        if content is None:
            raise Refused(
                f"`{asset}` has not been made for the current tables and settings. "
                "Run the whole job."
            )
        return content

    def align(self) -> Layout:
        layout = align(self.snapshots, self.settings, StoredShelf(self.folder, self._work))
        for place in (self._results, self._work):  # the results outlast the working tables
            self.folder.write(f"{place}/layout.json", layout.model_dump_json().encode())
        return layout

    def _layout(self, place: str) -> Layout:
        return Layout.model_validate_json(self._made(f"{place}/layout", "aligned"))

    @cached_property
    def tables(self) -> Comparison:
        if self._work in self._memory.tables:
            return self._memory.tables[self._work]
        layout = self._layout(self._work)
        large = is_large(sum(layout.rows.values()), len(layout.columns))
        shelf = StoredShelf(self.folder, self._work, keep_mapped=not large)
        tables = Comparison(self.settings, layout, shelf, self.snapshots)
        if not large:
            self._memory.tables[self._work] = tables
        return tables

    def derive(self, name: str) -> RowCounts:
        if name != "sessions":
            self._made(f"{self._work}/derived-sessions", "sessions")
        rows = derive(self.tables, name)
        self.folder.write(f"{self._work}/derived-{name}.json", json.dumps(rows).encode())
        return rows

    def measure(self, metric: Metric) -> Judged:
        for name in needed_tables(self.settings, [metric]):
            self._made(f"{self._work}/derived-{name}", name)
        return Judged.of(measure(metric, self.tables), self.settings)

    def keep(self, judged: Judged) -> None:
        """Store what `measure` gave, for `score`."""
        name = _result_name(judged.result.metric)
        content = _RESULT.dump_json(judged.result, exclude_defaults=True)
        self.folder.write(f"{self._results}/{name}.json", content)
        self._memory.judged[self._work, name] = judged

    def _kept(self, metric: Metric) -> Judged:
        name = _result_name(metric.name)
        if judged := self._memory.judged.get((self._work, name)):
            return judged
        result = _RESULT.validate_json(self._made(f"{self._results}/{name}", metric.name))
        check_threshold_subjects(self.settings, result)  # they may be newer than the result
        return Judged.of(result, self.settings)

    def score(self) -> Card:
        """Gather the metrics' checks, and write the scorecard and the report, pass or block."""
        from synth_pipeline.report.page import render_report

        judged = [self._kept(metric) for metric in metrics_for(self.settings)]
        hashes = {role: snapshot.hash for role, snapshot in self.snapshots.items()}
        card = Card.of(judged, self._layout(self._results), hashes, self.settings)
        if card.verdict == "pass":
            self._pins.write(UNRELEASED, {})
        self.folder.write("scorecard.json", self.history.add(card, self.basis, self.run_id))
        charts = {result.metric: result.charts for result, _ in judged}
        released = self.history.load(self.history.released())
        candidate = (self._pins.read("synthetic") or {}).get("from")
        page = render_report(card, charts, released, candidate).encode()
        for name in (report_name(card.id), LATEST_REPORT):
            self.folder.write(name, page)
        prune(self.folder, self.settings.keep_snapshots)
        return card

    def report_stop(self, reason: str) -> None:
        """Replace the latest report, which is about another run, if this one has no verdict."""
        from synth_pipeline.report.stopped import render_stopped

        with suppress(OSError):  # the run's own error matters more
            if not self.history.latest(run_id=self.run_id):
                last = report_name(self.history.latest())
                page = render_stopped(
                    self.settings, reason, last if self.folder.exists(last) else None
                )
                self.folder.write(LATEST_REPORT, page.encode())

    def release(self) -> Released:
        """Publish the candidate, if these snapshots and settings last gave a pass."""
        card = self.history.stamp(self.history.latest(self.basis))
        if card is None:
            raise Refused(
                "The current tables have not been scored with the current settings, "
                "so nothing is released. Run the whole job."
            )
        if card.verdict != "pass":
            raise Refused(
                f"The candidate is blocked by scorecard {card.id}, so it is not released."
            )
        columns = [ColumnSpec(one["name"], one["kind"], one["type"]) for one in card.columns]
        source, candidate = self.snapshots["source"], self.snapshots["synthetic"]
        table, unreadable = released_table(source, candidate, columns, self.settings)
        self.history.release(card, table)
        self._pins.remove(UNRELEASED)
        return Released(card, unreadable)
