"""Faults of the machine or the installation. They say nothing about the candidate."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

from synth_pipeline.errors import without_secrets

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# By name, as their libraries are imported late. Any other error's text may quote a table's values.
_SYSTEM_ERRORS = {
    *("OSError", "MemoryError", "ImportError"),
    *("RuntimeError", "LightGBMError", "OperationalError"),  # torch; LightGBM; DuckDB and SQLite
}
# torch, LightGBM and DuckDB raise their general error types for these, so only the text tells.
_NO_MEMORY = r"(?i)out of memory|can't allocate memory|bad.alloc|can't start new thread"
_FULL_DISK = r"No space left on device|disk is full|Disk quota exceeded|File too large"
_DEVICE = r"CUDA|cuDNN|CUBLAS_STATUS|LSTM process ended with status -"
_LIBRARY = r"cannot open shared object file|Library not loaded|DLL load failed"


class MachineFault(OSError):
    """A run cannot go on here, and might elsewhere or later. The message gives the remedy."""


def describe_fault(error: BaseException) -> str | None:
    """What is wrong and what to do, or None if the error is not the machine's."""
    if isinstance(error, MachineFault):
        return str(error)
    if _SYSTEM_ERRORS.isdisjoint(kind.__name__ for kind in type(error).__mro__):
        return None
    text = without_secrets(str(error).strip().partition("\n")[0])
    if re.search(r"libgomp|libomp", text):
        return (
            "The installation is incomplete: LightGBM needs the OpenMP library. Install it with "
            "`apt-get install libgomp1`, `dnf install libgomp` or `brew install libomp`."
        )
    if isinstance(error, ImportError) or re.search(_LIBRARY, text):
        return f"The installation is incomplete: {text}. Install what is missing, and run again."
    if getattr(error, "errno", None) in _NO_ROOM or re.search(_FULL_DISK, text):
        return f"The disk is full: {text}. Free some space, and run again."
    if isinstance(error, MemoryError) or re.search(_NO_MEMORY, text):
        return (
            f"The machine or its GPU ran out of memory ({type(error).__name__}). Run again with "
            "more memory, fewer `compute.threads`, or for DuckDB a higher `compute.memory_limit`."
        )
    if isinstance(error, RuntimeError) and re.search(_DEVICE, text):
        return f"Training failed on the device: {text}. Run again, or set the device to `cpu`."
    if isinstance(error, OSError):
        return f"The system reports {type(error).__name__}: {text}"
    return None


def is_shortage(error: BaseException) -> bool:
    """Whether memory or disk space ran out, which is no fault of the file being read."""
    return (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) in _NO_ROOM
        or type(error).__name__ == "OutOfMemoryException"  # DuckDB's
    )


@contextmanager
def machine_faults() -> Iterator[None]:
    """Raise any fault of the machine as a `MachineFault`."""
    try:
        yield
    except MachineFault:
        raise
    except Exception as error:
        if message := describe_fault(error):
            raise MachineFault(message) from error
        raise
