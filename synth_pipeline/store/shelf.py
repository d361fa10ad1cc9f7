"""Working tables that steps hand to each other, as Arrow files."""

from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import pyarrow as pa

from synth_pipeline.store.folder import Folder


class StoredShelf:
    """A shelf in storage. Its files are mapped, so a table takes memory only while it is in use.

    With `keep_mapped`, each file is opened once, which is quicker where memory allows.
    """

    def __init__(self, folder: Folder, prefix: str, keep_mapped: bool = False) -> None:
        self._folder, self._prefix, self._lock = folder, prefix, Lock()
        self._mapped: dict[str, pa.Table] = {}
        self._keep_mapped = keep_mapped
        self._copies = None if folder.local else TemporaryDirectory(prefix="synth_pipeline-")

    def __getitem__(self, name: str) -> pa.Table:
        if name in self._mapped:
            return self._mapped[name]
        path = self._folder.path(f"{self._prefix}/{name}.arrow")
        if self._copies:
            path = f"{self._copies.name}/{name}.arrow"
            with self._lock:
                if not Path(path).exists():
                    self._folder.download(f"{self._prefix}/{name}.arrow", f"{path}.partial")
                    Path(f"{path}.partial").rename(path)
        with pa.memory_map(path) as file:
            table = pa.ipc.open_stream(file).read_all()
        if self._keep_mapped:
            self._mapped[name] = table
        return table

    def __setitem__(self, name: str, table: pa.Table) -> None:
        self._mapped.pop(name, None)
        with (
            self._folder.writing(f"{self._prefix}/{name}.arrow") as file,
            pa.ipc.new_stream(file, table.schema) as writer,
        ):
            writer.write_table(table)
