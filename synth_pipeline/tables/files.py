"""From a path or URL to files, and from a file to its bytes."""

import codecs
import lzma
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import PurePosixPath
from typing import IO, Any
from urllib.parse import unquote

import pyarrow as pa

from synth_pipeline.errors import without_secrets
from synth_pipeline.faults import is_shortage
from synth_pipeline.settings.table import MAX_EXPANSION, Format
from synth_pipeline.tables.expansion import CountedStream, Expansion
from synth_pipeline.tables.problems import Problem

_EXTENSIONS: dict[Format, tuple[str, ...]] = {
    "parquet": (".parquet", ".pq", ".parq"),
    "csv": (".csv", ".tsv", ".tab", ".psv"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "excel": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "duckdb": (".duckdb", ".ddb", ".db"),
}
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zst": "zstd", ".zip": "zip"}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_BLOCK = 1 << 22
# Table formats that keep the files of earlier versions, each with the subfolder that marks it
# and how the name of a file in there ends.
_VERSIONED = {
    "a Delta": ("_delta_log", ""),
    "a Hudi": (".hoodie", ""),
    "an Iceberg": ("metadata", ".metadata.json"),
}


def matching_files(path: str) -> tuple[Any, list[str]]:
    """The fsspec filesystem of a file, folder or glob, and its files in order, if any."""
    from fsspec.core import url_to_fs

    filesystem, target = url_to_fs(path)
    filesystem.invalidate_cache()
    if filesystem.isfile(target):
        return filesystem, [target]
    if filesystem.isdir(target):
        found = _visible(filesystem.find(target), target)
        found = [file for file in found if format_of(file)] or found
    elif re.search(r"[*?[]", target):
        found = []
        for match, entry in filesystem.glob(target, detail=True).items():
            found += filesystem.find(match) if entry["type"] == "directory" else [match]
        found = _visible(found, target)
    else:
        found = []
    return filesystem, sorted(set(found), key=_natural_order)


def _below(file: str, target: str) -> list[str]:
    """The parts of a file's path that the user did not spell out."""
    parts, given = file.strip("/").split("/"), target.strip("/").split("/")
    shared = next((n for n, (a, b) in enumerate(zip(parts, given, strict=False)) if a != b), None)
    return parts[len(given) if shared is None else shared :]


def _visible(files: list[str], target: str) -> list[str]:
    """Without markers, checksums and lock files. `_key=value` is a partition, not a marker."""
    hidden = re.compile(r"\.|~\$|_[^=]*$")
    return [file for file in files if not any(map(hidden.match, _below(file, target)))]


def _natural_order(file: str) -> tuple[str, str]:
    """Puts part-2 before part-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file), file


def _suffixes(file: str) -> list[str]:
    return PurePosixPath(re.sub(r"\?.*=.*", "", file).lower()).suffixes


def format_of(file: str) -> Format | None:
    """The format that a file's extension names."""
    last = [suffix for suffix in _suffixes(file) if suffix not in _COMPRESSIONS][-1:]
    return next((name for name, known in _EXTENSIONS.items() if set(last) & set(known)), None)


@dataclass(frozen=True)
class File:
    """One file of a table, and the Hive partitions that its folders name."""

    filesystem: Any
    path: str
    partitions: dict[str, str | None]
    expansion: Expansion  # shared by the files of one table

    @property
    def format(self) -> Format | None:
        """As `format_of`. A text file or an archive is no part of a folder, but can be a table."""
        plain = _suffixes(self.path)[-1:] == [".zip"] or ".txt" in _suffixes(self.path)
        return format_of(self.path) or ("csv" if plain else None)

    @property
    def compression(self) -> str | None:
        return _COMPRESSIONS.get("".join(_suffixes(self.path)[-1:]))

    @property
    def local(self) -> bool:
        """Whether a library can open `path` by itself."""
        return "file" in self.filesystem.protocol and not self.compression

    @contextmanager
    def open(self) -> Iterator[CountedStream]:
        """The file's bytes, decompressed, up to the limit on expansion."""
        from fsspec.compression import compr

        try:
            with self.filesystem.open(self.path, "rb") as raw:
                if self.compression == "zstd":
                    stream = pa.CompressedInputStream(raw, "zstd")
                elif self.compression == "zip":
                    stream = _only_member(zipfile.ZipFile(raw))
                else:
                    stream = compr[self.compression](raw, mode="rb")
                if "zip" in self.filesystem.protocol:  # the file system has decompressed it
                    size = self.filesystem.info(self.path)["compress_size"]
                    yield CountedStream(stream, lambda: size, self.expansion)
                else:
                    yield CountedStream(stream, raw.tell, self.expansion)
        except _DAMAGE as error:
            raise unreadable(error) from None

    def utf8(self, encoding: str) -> bytearray:
        """The file's text as UTF-8, without a byte-order mark."""
        text = bytearray()
        with self.open() as stream:
            try:
                for block in codecs.iterdecode(iter(lambda: stream.read(_BLOCK), b""), encoding):
                    text += block.encode()
            except UnicodeError as error:
                before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                line = text.count(b"\n") + before.count(b"\n") + 1
                raise Problem(
                    f"Line {line} is not {encoding.upper()} text. "
                    "Set `encoding` to the file's, such as cp1252 or utf-16."
                ) from None
        if text.startswith(codecs.BOM_UTF8):
            del text[: len(codecs.BOM_UTF8)]
        if not re.search(rb"\S", text):
            raise Problem("The file is empty.")
        return text


def _only_member(archive: zipfile.ZipFile) -> IO[bytes]:
    members = _visible([name for name in archive.namelist() if not name.endswith("/")], "")
    if len(members) != 1:
        raise Problem(f"The archive holds {len(members)} files. Name one: zip://FILE::ARCHIVE.")
    return archive.open(members[0])


def unreadable(error: Exception) -> Exception:
    """A library's complaint about a file as a whole, unless the machine is to blame."""
    if is_shortage(error):
        return error
    reason = without_secrets(str(error).strip().partition("\n")[0]) or type(error).__name__
    return Problem(f"It cannot be read, and may be cut short or in another `format`: {reason}")


def _versioned_format(filesystem: Any, files: list[str]) -> str | None:
    """The table format, such as Delta, of any folder that one of the files lies below."""
    folders: set[str] = set()
    for folder in map(posixpath.dirname, files):
        while folder.strip("/") and folder not in folders:
            folders.add(folder)
            folder = posixpath.dirname(folder)
    tables = [folder for folder in folders if "=" not in posixpath.basename(folder)]
    for folder, (name, (subfolder, ending)) in product(tables, _VERSIONED.items()):
        with suppress(PermissionError):  # a user may be kept out of the folders above their own
            if filesystem.isdir(marker := f"{folder}/{subfolder}") and (
                not ending
                or any(file.endswith(ending) for file in filesystem.ls(marker, detail=False))
            ):
                return name
    return None


def find_files(path: str, max_expansion: float = MAX_EXPANSION) -> list[File]:
    """The files of one table: at least one."""
    try:
        filesystem, paths = matching_files(path)
        target = filesystem._strip_protocol(path.partition("::")[0])
        versioned = paths != [target] and _versioned_format(filesystem, paths)
    except Exception as error:  # each storage library has its own errors, for logins above all
        raise Problem(f"It cannot be reached: {without_secrets(str(error))}") from None
    if not paths:
        raise Problem("There is no such file, or no file matches.")
    if versioned:
        raise Problem(
            f"It lies in {versioned} table, whose folder also holds deleted rows. Export it first."
        )
    expansion = Expansion(max_expansion)
    return [
        File(filesystem, file, _partitions(_below(file, target)[:-1]), expansion) for file in paths
    ]


def _partitions(folders: list[str]) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {
        unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, value in pairs
    }
