"""How far compressed files may expand, so that a small one cannot fill the memory."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

from synth_pipeline.settings.table import MAX_EXPANSION
from synth_pipeline.tables.problems import Problem

ALWAYS_ALLOWED = 256 * 2**20  # bytes that any machine can hold, however well they compress
_BLOCK = 1 << 22


@dataclass
class Expansion:
    """The bytes read from one table's files so far, and the bytes that they became."""

    limit: float = MAX_EXPANSION
    stored: int = 0
    expanded: int = 0

    def add(self, stored: int, expanded: int) -> None:
        self.stored += stored
        self.expanded += expanded
        if self.expanded > max(ALWAYS_ALLOWED, self.limit * self.stored):
            raise Problem(
                f"It expands to more than {self.limit:,g} times its size, which is the limit. "
                "If you trust the file, raise `max_expansion` on this table."
            )


class CountedStream(io.RawIOBase):
    """A decompressed stream that stops at the limit. `consumed` gives the stored bytes read."""

    def __init__(self, stream: IO[bytes], consumed: Callable[[], int], expansion: Expansion):
        self._stream, self._consumed, self._expansion = stream, consumed, expansion
        self._counted = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read(min(len(buffer), _BLOCK))
        before, self._counted = self._counted, self._consumed()
        self._expansion.add(self._counted - before, len(block))
        buffer[: len(block)] = block
        return len(block)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(_BLOCK), b""))
