"""Every run's scorecard, and the release that points to one of them."""

from datetime import UTC, datetime
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from synth_pipeline.gate.card import Card, Stamp
from synth_pipeline.store.folder import Folder

RELEASE = "release/synthetic.parquet"
LATEST_REPORT = "report.html"
_SCORECARD_KEY = b"synth_pipeline.scorecard"


class Entry(NamedTuple):
    """The three parts of a scorecard's id. Ids sort by time."""

    time: str
    basis: str  # a hash of the snapshots, the settings and the version
    run: str

    @property
    def id(self) -> str:
        return "_".join(self)


def report_name(id: str | None) -> str:
    """Where the report of a scorecard is kept."""
    return f"reports/{id}.html"


def run_label(run_id: str) -> str:
    return run_id.replace("-", "")[:12]


class History:
    """The scorecards in one `out`. None is ever changed or removed."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder

    def entries(self) -> list[Entry]:
        """Oldest first."""
        names = (name.removeprefix("history/") for name in self.folder.find("history"))
        ids = (name.removesuffix(".json").split("_") for name in names if name.endswith(".json"))
        return [Entry(*parts) for parts in ids if len(parts) == len(Entry._fields)]

    def _read(self, id: str | None) -> bytes | None:
        return self.folder.read(f"history/{id}.json") if id else None

    def load(self, id: str | None) -> Card | None:
        return Card.from_json(content) if (content := self._read(id)) else None

    def stamp(self, id: str | None) -> Stamp | None:
        return Stamp.from_json(content) if (content := self._read(id)) else None

    def add(self, card: Card, basis: str, run_id: str) -> bytes:
        """Give a scorecard its id and time, keep it, and return its JSON."""
        now = datetime.now(UTC)
        card.id = Entry(now.strftime("%Y%m%dT%H%M%S%f"), basis, run_label(run_id)).id
        card.created = now.isoformat(timespec="microseconds")
        content = card.to_json()
        self.folder.write(f"history/{card.id}.json", content)
        return content

    def latest(self, basis: str | None = None, run_id: str | None = None) -> str | None:
        """The newest id, of those with this basis and from this run where they are given."""
        for entry in reversed(self.entries()):
            if basis in (None, entry.basis) and (run_id is None or entry.run == run_label(run_id)):
                return entry.id
        return None

    def released(self) -> str | None:
        """The id that the release names in its own footer."""
        try:
            with self.folder.open(RELEASE) as file:
                id = (pq.read_metadata(file).metadata or {}).get(_SCORECARD_KEY)
        except (FileNotFoundError, ValueError):  # no release, or not one of ours
            return None
        return id.decode() if id else None

    def release(self, card: Stamp, table: pa.Table) -> None:
        """Publish the table that a scorecard passed. One file holds it and the card's id."""
        footer = (table.schema.metadata or {}) | {_SCORECARD_KEY: str(card.id).encode()}
        with self.folder.writing(RELEASE) as file:
            pq.write_table(table.replace_schema_metadata(footer), file)
