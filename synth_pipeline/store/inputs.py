"""Input files that something else may be writing."""

from hashlib import sha256

import pyarrow as pa

from synth_pipeline.settings import Role, TableSettings
from synth_pipeline.tables.files import File, find_files
from synth_pipeline.tables.problems import Problem, located
from synth_pipeline.tables.read import read_table

# What each kind of storage says about a file's version.
_VERSION = ("size", "mtime", "ino", "ETag", "etag", "generation", "last_modified")


def files_version(files: list[File]) -> str:
    """A name that changes whenever one of the files does."""
    try:
        entries = [(file.path, file.filesystem.info(file.path)) for file in files]
    except FileNotFoundError:
        raise Problem("One of its files has just been removed.") from None
    versions = [(path, [entry.get(key) for key in _VERSION]) for path, entry in entries]
    return sha256(repr(versions).encode()).hexdigest()


def read_unchanged(table: TableSettings, role: Role) -> pa.Table:
    """Read a table, and refuse it if it changed meanwhile: a CSV cut short still parses."""
    if table.path is None:
        return read_table(table, role)
    with located(role, table.path):
        before = files_version(find_files(table.path))
        content = read_table(table, role)
        if files_version(find_files(table.path)) != before:
            raise Problem("It changed while it was being read. Run again once it is complete.")
    return content
