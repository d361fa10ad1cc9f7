"""A local folder or an fsspec URL, in which a file appears whole or not at all."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO
from uuid import uuid4

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from synth_pipeline.errors import InputError

PRIVATE = ("snapshots/", "work/")  # these hold real data
PARTIAL = ".partial"


class Folder:
    """Files by their names relative to the root."""

    def __init__(self, location: str) -> None:
        try:  # others write here too, so no listing may be remembered
            self.fs, self.root = url_to_fs(location, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise InputError(f"out: {error}") from None
        self.local = isinstance(self.fs, LocalFileSystem)
        if self.local and os.path.isfile(self.root):
            raise InputError(f"out: {self.root} is a file, not a folder.")

    def path(self, name: str) -> str:
        return posixpath.join(self.root, name)

    def address(self, name: str) -> str:
        """The path or URL to show to a person."""
        return self.path(name) if self.local else self.fs.unstrip_protocol(self.path(name))

    def exists(self, name: str) -> bool:
        return self.fs.exists(self.path(name))

    def find(self, folder: str, depth: int | None = None) -> list[str]:
        """The sorted names of all files below a folder, partial ones included."""
        paths = self.fs.find(self.path(folder), maxdepth=depth)
        return sorted(posixpath.relpath(path, self.root) for path in paths)

    def modified(self, name: str) -> float:
        return self.fs.modified(self.path(name)).timestamp()

    def open(self, name: str) -> IO[bytes]:
        return self.fs.open(self.path(name), "rb")

    def read(self, name: str) -> bytes | None:
        """A file's content, or None if there is no such file."""
        try:
            return self.fs.cat_file(self.path(name))
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes) -> None:
        with self.writing(name) as file:
            file.write(content)

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        """Write beside the target under a hidden name, then move it into place in one step."""
        target, private = self.path(name), self.local and name.startswith(PRIVATE)
        partial = posixpath.join(posixpath.dirname(target), f".{uuid4().hex}{PARTIAL}")
        if private:
            os.makedirs(self.path(name.partition("/")[0]), mode=0o700, exist_ok=True)
        if not self.fs.async_impl:  # object stores have no folders, and would make a bucket
            self.fs.makedirs(posixpath.dirname(target), exist_ok=True)
        try:
            with self.fs.open(partial, "wb") as file:
                if private:
                    os.chmod(partial, 0o600)
                yield file
                if self.local and not name.startswith("work/"):  # working files can be made again
                    file.flush()
                    os.fsync(file.fileno())
            (os.replace if self.local else self.fs.mv)(partial, target)
        except BaseException:
            with suppress(OSError):
                self.fs.rm_file(partial)
            raise

    def remove(self, name: str) -> None:
        """Remove a file or a folder, unless another run already has."""
        with suppress(FileNotFoundError):
            self.fs.rm(self.path(name), recursive=True)
