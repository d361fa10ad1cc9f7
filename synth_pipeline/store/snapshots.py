"""Immutable Parquet copies of the input tables, named by their content."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import pyarrow as pa
import pyarrow.parquet as pq

from synth_pipeline.store.folder import Folder


class Snapshot:
    """One stored table, whose columns are read on demand."""

    def __init__(self, folder: Folder, stem: str) -> None:
        """`stem` is the content's hash, with the suffix that `Pins.reserve` may have added."""
        self.folder, self.hash = folder, stem.partition("-")[0]
        self.name = f"snapshots/{stem}.parquet"

    def write(self, table: pa.Table) -> None:
        if not self.folder.exists(self.name):
            with self.folder.writing(self.name) as file:
                pq.write_table(table, file, write_statistics=False, write_page_checksum=True)

    @contextmanager
    def reading(self) -> Iterator[pq.ParquetFile]:
        with self.folder.open(self.name) as file:
            yield pq.ParquetFile(file, metadata=self._metadata, page_checksum_verification=True)

    @cached_property
    def _metadata(self) -> pq.FileMetaData:
        with self.folder.open(self.name) as file:
            return pq.read_metadata(file)

    @cached_property
    def schema(self) -> pa.Schema:
        return self._metadata.schema.to_arrow_schema()

    @cached_property
    def column_names(self) -> list[str]:
        return self.schema.names

    @property
    def num_rows(self) -> int:
        return self._metadata.num_rows

    def select(self, columns: list[str]) -> pa.Table:
        with self.reading() as parquet:
            return parquet.read(columns).select(columns)
