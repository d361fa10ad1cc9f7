"""An evaluation's steps over stored tables. Any process that reaches `out` can take any step."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any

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
from synth_pipeline.store.history import History
from synth_pipeline.store.inputs import read_unchanged
from synth_pipeline.store.prune import CURRENT, RUNS, TABLES, UNRELEASED, prune
from synth_pipeline.store.shelf import StoredShelf
from synth_pipeline.store.snapshots import Snapshot
from synth_pipeline.tables.digest import content_hash

_RESULT = TypeAdapter(Result)


class Refused(Exception):
    """A step lacks what an earlier one should have made, or the candidate may not be released."""


def _digest(*parts: Any) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def _result_name(metric: str) -> str:
    return f"result-{metric}"


def out_folder(settings: Settings) -> Folder:
    return Folder(settings.out or f"out/{settings.name}")


@dataclass
class Memory:
    """What the steps of one run, with one set of settings, would otherwise load or compute again.

    Each entry is named by its place in `out`, so it cannot be taken for that of other tables.
    """

    tables: dict[str, Comparison] = field(default_factory=dict)
    judged: dict[tuple[str, str], Judged] = field(default_factory=dict)


class StoredRun:
    """One run's view of `out`.

    A run pins the snapshots that it makes, and any current ones that it uses in their place, so
    that another run cannot change them halfway. All else is named by those and the settings.
    """

    def __init__(self, settings: Settings, run_id: str, memory: Memory | None = None) -> None:
        self.settings, self.run_id, self.folder = settings, run_id, out_folder(settings)
        self.history, self._memory = History(self.folder), memory or Memory()

    def _pin(self, name: str) -> str:
        return f"{RUNS}/{self.run_id}/{name}.json"

    def _origin(self, role: Role) -> str:
        return _digest(self.settings.tables[role].model_dump(mode="json", exclude={"deps"}))

    def take_snapshot(self, role: Role, loaded: Any = None) -> Snapshot:
        """Store one table. `loaded` is its content, if it is an asset that Dagster has loaded."""
        try:  # should this step fail, no later one may take an older snapshot in its place
            self.folder.write(self._pin(role), b"{}")
        except (PermissionError, NotADirectoryError, FileNotFoundError, FileExistsError) as error:
            raise InputError(f"out: {self.folder.address('')} cannot be written: {error}") from None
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
        snapshot = Snapshot(self.folder, content_hash(table, self.settings.compute.threads))
        pin = json.dumps({"hash": snapshot.hash, "origin": self._origin(role)}).encode()
        self.folder.write(self._pin(role), pin)
        snapshot.write(table)
        self.folder.write(f"{CURRENT}/{role}.json", pin)
        return snapshot

    @cached_property
    def snapshots(self) -> dict[Role, Snapshot]:
        snapshots = {}
        for role in self.settings.tables:
            own = self.folder.read(self._pin(role))
            pin = json.loads(own or self.folder.read(f"{CURRENT}/{role}.json") or "{}")
            # Within a run the origin is not compared: each worker has its own path to one table.
            if not pin or not (own or pin["origin"] == self._origin(role)):
                raise Refused(f"The {role} table has no snapshot yet. Run the whole job.")
            if not own:
                self.folder.write(self._pin(role), json.dumps(pin).encode())
            snapshots[role] = Snapshot(self.folder, pin["hash"])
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
    def _work(self) -> str:
        """Where the working tables and results lie. Thresholds change neither."""
        key = self._key("thresholds")
        self.folder.write(self._pin("tables"), json.dumps({"tables": key}).encode())
        return f"{TABLES}/{key}"

    def _made(self, name: str, asset: str) -> bytes:
        content = self.folder.read(f"{self._work}/{name}.json")
        if content is None:
            raise Refused(
                f"`{asset}` has not been made for the current tables and settings. "
                "Run the whole job."
            )
        return content

    def align(self) -> Layout:
        layout = align(self.snapshots, self.settings, StoredShelf(self.folder, self._work))
        self.folder.write(f"{self._work}/layout.json", layout.model_dump_json().encode())
        return layout

    @cached_property
    def tables(self) -> Comparison:
        if self._work in self._memory.tables:
            return self._memory.tables[self._work]
        layout = Layout.model_validate_json(self._made("layout", "aligned"))
        large = is_large(sum(layout.rows.values()), len(layout.columns))
        shelf = StoredShelf(self.folder, self._work, keep_mapped=not large)
        tables = Comparison(self.settings, layout, shelf, self.snapshots)
        if not large:
            self._memory.tables[self._work] = tables
        return tables

    def derive(self, name: str) -> RowCounts:
        if name != "sessions":
            self._made("derived-sessions", "sessions")
        rows = derive(self.tables, name)
        self.folder.write(f"{self._work}/derived-{name}.json", json.dumps(rows).encode())
        return rows

    def measure(self, metric: Metric) -> Judged:
        for name in needed_tables(self.settings, [metric]):
            self._made(f"derived-{name}", name)
        return Judged.of(measure(metric, self.tables), self.settings)

    def keep(self, judged: Judged) -> None:
        """Store what `measure` gave, for `score`."""
        name = _result_name(judged.result.metric)
        content = _RESULT.dump_json(judged.result, exclude_defaults=True)
        self.folder.write(f"{self._work}/{name}.json", content)
        self._memory.judged[self._work, name] = judged

    def _kept(self, metric: Metric) -> Judged:
        name = _result_name(metric.name)
        if judged := self._memory.judged.get((self._work, name)):
            return judged
        result = _RESULT.validate_json(self._made(name, metric.name))
        check_threshold_subjects(self.settings, result)  # they may be newer than the result
        return Judged.of(result, self.settings)

    def score(self) -> Card:
        """Gather the metrics' checks, and write the scorecard and the report, pass or block."""
        from synth_pipeline.report.page import render_report

        judged = [self._kept(metric) for metric in metrics_for(self.settings)]
        hashes = {role: snapshot.hash for role, snapshot in self.snapshots.items()}
        card = Card.of(judged, self.tables.layout, hashes, self.settings)
        if card.verdict == "pass":
            self.folder.write(self._pin(UNRELEASED), b"{}")
        self.folder.write("scorecard.json", self.history.add(card, self.basis, self.run_id))
        charts = {result.metric: result.charts for result, _ in judged}
        released = self.history.load(self.history.released())
        self.folder.write("report.html", render_report(card, charts, released).encode())
        prune(self.folder, self.settings.keep_snapshots)
        return card

    def release(self) -> Stamp:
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
        self.history.release(card)
        self.folder.remove(self._pin(UNRELEASED))
        return card
