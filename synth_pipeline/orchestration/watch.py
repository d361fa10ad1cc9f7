"""Notice when a file that is written outside Dagster has changed and is complete."""

from hashlib import sha256

from pydantic import BaseModel

from synth_pipeline.errors import InputError
from synth_pipeline.tables.read import matching_files

_ENDINGS = {".parquet": b"PAR1", ".pq": b"PAR1"} | dict.fromkeys(
    (".csv", ".tsv", ".jsonl", ".ndjson"), b"\n"
)
_PATIENCE = 10  # times the settling time, for a file that does not end as its format should


class Watch(BaseModel):
    """A sensor's memory: the state of the files now, since when, and the state last evaluated."""

    state: str = ""
    since: float = 0.0
    evaluated: str = ""

    def look(self, path: str, now: float, settle_seconds: float) -> str:
        """Why there is nothing to evaluate yet. An empty answer means now, and is given once."""
        try:
            fs, files = matching_files(path)
            fs.invalidate_cache()
            state = sha256(
                repr([(file, _version(fs.info(file))) for file in files]).encode()
            ).hexdigest()
            whole = state == self.evaluated or all(
                fs.cat_file(file, start=-len(ending)) == ending
                for file in files
                for suffix, ending in _ENDINGS.items()
                if file.lower().endswith(suffix)
            )
        except (InputError, FileNotFoundError):
            self.state = ""
            return "The candidate is not there."
        if state != self.state:
            self.state, self.since = state, now
        if state == self.evaluated:
            return "The candidate has not changed."
        if now - self.since < settle_seconds * (1 if whole else _PATIENCE):
            return "The candidate has changed, and may still be being written."
        self.evaluated = state
        return ""


def _version(info: dict[str, object]) -> list[object]:
    """What each kind of storage says about a file's version."""
    keys = (
        "size",
        "mtime",
        "ino",
        "ETag",
        "etag",
        "LastModified",
        "last_modified",
        "generation",
        "created",
    )
    return [info.get(key) for key in keys if key != "created" or "mtime" not in info]
