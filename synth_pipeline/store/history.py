"""Every run's scorecard, and the release that points to one of them."""

from datetime import UTC, datetime
from typing import NamedTuple

import pyarrow.parquet as pq

from synth_pipeline.gate.card import Card
from synth_pipeline.store.folder import Folder
from synth_pipeline.store.snapshots import Snapshot

RELEASE = "release/synthetic.parquet"
_SCORECARD_KEY = b"synth_pipeline.scorecard"


class Entry(NamedTuple):
    """The three parts of a scorecard's id. Ids sort by time."""

    time: str
    basis: str  # a hash of the snapshots, the settings and the version
    run: str

    @property
    def id(self) -> str:
        return "_".join(self)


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

    def load(self, id: str) -> Card | None:
        content = self.folder.read(f"history/{id}.json")
        return Card.from_json(content) if content else None

    def add(self, card: Card, basis: str, run_id: str) -> None:
        """Stamp a scorecard with its id and time, and keep it."""
        now = datetime.now(UTC)
        card.id = Entry(now.strftime("%Y%m%dT%H%M%S%f"), basis, run_label(run_id)).id
        card.created = now.isoformat(timespec="microseconds")
        self.folder.write(f"history/{card.id}.json", card.to_json())

    def latest(self, basis: str | None = None, run_id: str | None = None) -> Card | None:
        """The newest scorecard, of those with this basis and from this run where they are given."""
        for entry in reversed(self.entries()):
            if basis in (None, entry.basis) and (run_id is None or entry.run == run_label(run_id)):
                return self.load(entry.id)
        return None

    def released(self) -> Card | None:
        """The scorecard that the release names in its own footer."""
        try:
            with self.folder.open(RELEASE) as file:
                id = (pq.read_metadata(file).metadata or {}).get(_SCORECARD_KEY)
        except (FileNotFoundError, ValueError):  # no release, or not one of ours
            return None
        return self.load(id.decode()) if id else None

    def release(self, card: Card) -> None:
        """Publish the candidate that a scorecard judged. One file holds it and the card's id."""
        snapshot = Snapshot(self.folder, card.inputs["synthetic"]["hash"])
        with snapshot.reading() as parquet, self.folder.writing(RELEASE) as file:
            schema = parquet.schema_arrow.with_metadata({_SCORECARD_KEY: str(card.id).encode()})
            with pq.ParquetWriter(file, schema) as writer:
                for group in range(parquet.num_row_groups):
                    writer.write_table(parquet.read_row_group(group))
