"""Pins: small files in which a run records the snapshots and working files that it uses.

Pruning spares what is pinned, with no lock. A pruner first announces what it means to remove, and
then reads the pins again. A run first pins a name, and then reads the announcements. So at least
one of them sees the other, and a run that sees its name announced takes a new one.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from synth_pipeline.store.folder import Folder

RUNS, CURRENT, PRUNING = "work/runs", "work/current", "work/pruning"
UNRELEASED = "unreleased"  # the pin of a run that has passed and has yet to release
SUFFIX = r"(?:-[0-9a-f]{8})?"  # of a name that was taken in place of one being pruned

Pin = dict[str, Any]


def read_pin(folder: Folder, name: str) -> Pin | None:
    content = folder.read(name)
    return None if content is None else json.loads(content)


@contextmanager
def announced(folder: Folder, stems: Iterable[str]) -> Iterator[None]:
    """Tell other runs that the files with these stems may be removed meanwhile."""
    notice = f"{PRUNING}/{uuid4().hex}.json"
    folder.write(notice, json.dumps({"stems": sorted(stems)}).encode())
    try:
        yield
    finally:
        folder.remove(notice)


class Pins:
    """The pins of one run."""

    def __init__(self, folder: Folder, run_id: str) -> None:
        self._folder, self._prefix = folder, f"{RUNS}/{run_id}"

    def read(self, name: str) -> Pin | None:
        return read_pin(self._folder, f"{self._prefix}/{name}.json")

    def write(self, name: str, pin: Pin) -> None:
        self._folder.write(f"{self._prefix}/{name}.json", json.dumps(pin).encode())

    def remove(self, name: str) -> None:
        self._folder.remove(f"{self._prefix}/{name}.json")

    def reserve(self, name: str, stem: str) -> str:
        """Keep files with this stem from being pruned. If that is too late, give another stem."""
        self.write(f"reserved-{name}", {"stem": stem})
        notices = (one for one in self._folder.find(PRUNING) if one.endswith(".json"))
        if any(stem in (read_pin(self._folder, one) or {}).get("stems", ()) for one in notices):
            return f"{stem.partition('-')[0]}-{uuid4().hex[:8]}"
        return stem
