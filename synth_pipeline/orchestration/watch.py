"""Notice when a file that is written outside Dagster has changed and is complete."""

from pydantic import BaseModel

from synth_pipeline.store.inputs import files_version
from synth_pipeline.tables.files import File, find_files
from synth_pipeline.tables.problems import Problem

_ENDINGS = {"parquet": b"PAR1", "csv": b"\n", "jsonl": b"\n"}
_PATIENCE = 10  # times the settling time, for a file that does not end as its format should


def _ends_whole(file: File) -> bool:
    ending = b"" if file.compression else _ENDINGS.get(file.format or "", b"")
    with file.filesystem.open(file.path, "rb") as stream:
        if stream.seek(0, 2) < max(len(ending), 1):
            return False
        stream.seek(-len(ending), 2)
        return stream.read() == ending


class Watch(BaseModel):
    """A sensor's memory: the state of the files now, since when, and the state last evaluated."""

    state: str = ""
    since: float = 0.0
    evaluated: str = ""

    def look(self, path: str, now: float, settle_seconds: float) -> str:
        """Why there is nothing to evaluate yet. An empty answer means now, and is given once."""
        try:
            files = find_files(path)
            state = files_version(files)
        except Problem as problem:
            self.state = ""
            return f"The candidate is not there. {problem}"
        if state != self.state:
            self.state, self.since = state, now
        if state == self.evaluated:
            return "The candidate has not changed."
        still = (now - self.since) / settle_seconds
        if still < 1 or (still < _PATIENCE and not all(map(_ends_whole, files))):
            return "The candidate has changed, and may still be being written."
        self.evaluated = state
        return ""
