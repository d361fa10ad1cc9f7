"""Working tables that steps hand to each other, as Arrow files."""

from threading import Lock

import pyarrow as pa
from cachetools import LRUCache

from synth_pipeline.store.folder import Folder

_CACHED_BYTES = 512 << 20


class StoredShelf:
    """A shelf in storage. The tables used most recently stay in memory, up to a fixed size."""

    def __init__(self, folder: Folder, prefix: str) -> None:
        self._folder, self._prefix, self._lock = folder, prefix, Lock()
        self._cache: LRUCache[str, pa.Table] = LRUCache(_CACHED_BYTES, lambda table: table.nbytes)

    def __getitem__(self, name: str) -> pa.Table:
        with self._lock:
            if name in self._cache:
                return self._cache[name]
            content = self._folder.read(f"{self._prefix}/{name}.arrow")
            if content is None:
                raise FileNotFoundError(f"The working table {name} is not in {self._prefix}.")
            table = pa.ipc.open_stream(content).read_all()
            if table.nbytes <= _CACHED_BYTES:
                self._cache[name] = table
            return table

    def __setitem__(self, name: str, table: pa.Table) -> None:
        with (
            self._folder.writing(f"{self._prefix}/{name}.arrow") as file,
            pa.ipc.new_stream(file, table.schema) as writer,
        ):
            writer.write_table(table)
