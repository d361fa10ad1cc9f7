"""A local folder or an fsspec URL, in which a file appears whole or not at all."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from tempfile import TemporaryDirectory
from threading import RLock
from typing import IO
from uuid import uuid4

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from synth_pipeline.errors import InputError, without_secrets
from synth_pipeline.faults import MachineFault, describe_fault, is_shortage

PRIVATE = ("snapshots/", "work/")  # these hold real data
PARTIAL = ".partial"


class Folder:
    """Files by their names relative to the root."""

    def __init__(self, location: str) -> None:
        try:
            self.fs, self.root = url_to_fs(location)
        except Exception as error:  # each storage library has its own errors, for logins above all
            raise InputError(f"out: {without_secrets(str(error))}") from None
        # Others write here too, so no listing may be remembered. This is not given as an argument,
        # as SFTP hands every argument on to its client.
        self.fs.dircache.use_listings_cache = False
        self.fs.dircache.clear()
        self.local = isinstance(self.fs, LocalFileSystem)
        self._shown = self.root if self.local else without_secrets(location)
        # SFTP and its like have one connection, which threads must take in turn.
        self._connection = nullcontext() if self.local or self.fs.async_impl else RLock()
        if self.local and os.path.isfile(self.root):
            raise InputError(f"out: {self.root} is a file, not a folder.")

    def path(self, name: str) -> str:
        return posixpath.join(self.root, name)

    def address(self, name: str) -> str:
        """The path or URL to show to a person."""
        return posixpath.join(self._shown, name)

    def exists(self, name: str) -> bool:
        return self.fs.exists(self.path(name))

    def find(self, folder: str, depth: int | None = None) -> list[str]:
        """The sorted names of all files below a folder, partial ones included."""
        paths = self.fs.find(self.path(folder), maxdepth=depth)
        return sorted(posixpath.relpath(path, self.root) for path in paths)

    def modified(self, name: str) -> float:
        return self.fs.modified(self.path(name)).timestamp()

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        with self._connection, self.fs.open(self.path(name), "rb") as file:
            yield file

    def download(self, name: str, target: str) -> None:
        with self._connection:
            self.fs.get_file(self.path(name), target)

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
        """A file that takes the name in one step, once all of it has been written."""
        try:
            with (self._writing_here if self.local else self._uploading)(name) as file:
                yield file
        except OSError as error:
            if is_shortage(error):
                fault = f"{self.address(name)} cannot be written. {describe_fault(error)}"
                raise MachineFault(fault) from error
            raise

    @contextmanager
    def _writing_here(self, name: str) -> Iterator[IO[bytes]]:
        with self._renamed_to(name) as partial, open(partial, "wb") as file:
            if name.startswith(PRIVATE):
                os.chmod(partial, 0o600)
            yield file
            if not name.startswith("work/"):  # working files can be made again
                file.flush()
                os.fsync(file.fileno())

    @contextmanager
    def _uploading(self, name: str) -> Iterator[IO[bytes]]:
        with TemporaryDirectory(prefix="synth_pipeline-") as scratch:
            with open(whole := os.path.join(scratch, "upload"), "wb") as file:
                yield file
            # An object store cannot rename, and fsspec's stand-in, a copy and a delete, does not
            # wait for the copy on Azure. There an upload appears whole by itself.
            object_store = self.fs.async_impl and "sftp" not in self.fs.protocol
            place = nullcontext(self.path(name)) if object_store else self._renamed_to(name)
            with self._connection, place as target:
                self.fs.put_file(whole, target)

    @contextmanager
    def _renamed_to(self, name: str) -> Iterator[str]:
        """A hidden path beside the file, which is renamed to it at the end."""
        target = self.path(name)
        partial = posixpath.join(posixpath.dirname(target), f".{uuid4().hex}{PARTIAL}")
        if name.startswith(PRIVATE) and (self.local or "sftp" in self.fs.protocol):
            self.fs.makedirs(self.root, exist_ok=True)
            make = os.makedirs if self.local else self.fs.makedirs
            make(self.path(name.partition("/")[0]), mode=0o700, exist_ok=True)
        self.fs.makedirs(posixpath.dirname(target), exist_ok=True)
        try:
            yield partial
            (os.replace if self.local else self.fs.mv)(partial, target)
        except BaseException:
            with suppress(OSError):
                self.fs.rm_file(partial)
            raise

    def remove(self, name: str) -> None:
        """Remove a file or a folder, unless another run already has."""
        with suppress(FileNotFoundError):
            self.fs.rm(self.path(name), recursive=True)
