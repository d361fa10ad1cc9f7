"""Remove the snapshots and working files that nothing needs any more."""

import re
import time
from contextlib import suppress

from synth_pipeline.store.folder import PARTIAL, Folder
from synth_pipeline.store.history import History, run_label
from synth_pipeline.store.pins import (
    CURRENT,
    PRUNING,
    RUNS,
    SUFFIX,
    UNRELEASED,
    announced,
    read_pin,
)

ABANDONED_AFTER = 24 * 3600  # seconds
SNAPSHOTS, TABLES, RESULTS = "snapshots", "work/tables", "work/results"
# In each folder: the path of what is removed as one, and the stem by which it is pinned.
_REMOVABLE = {
    SNAPSHOTS: rf"({SNAPSHOTS}/([0-9a-f]{{64}}{SUFFIX})\.parquet)",
    TABLES: rf"({TABLES}/([0-9a-f]{{32}}{SUFFIX}))/.*",
    RESULTS: rf"({RESULTS}/([0-9a-f]{{32}}{SUFFIX}))/.*",
}
_LEFT_BY_A_KILL = rf"(.*/)?\.[0-9a-f]{{32}}\{PARTIAL}|{PRUNING}/[0-9a-f]{{32}}\.json"


def _abandoned(folder: Folder, name: str) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - folder.modified(name) > ABANDONED_AFTER
    return False


def _pinned(folder: Folder, pins: list[str]) -> set[str]:
    """The stems in these pins, and the hashes, which keep a snapshot under any suffix."""
    read = [read_pin(folder, name) or {} for name in pins if name.endswith(".json")]
    return {pin[key] for pin in read for key in ("stem", "hash") if key in pin}


def _needed(folder: Folder, keep: int) -> dict[str, set[str]]:
    """The stems to keep in each folder. The pins of runs that are long over are removed."""
    pins, history = folder.find(RUNS), History(folder)
    entries = history.entries()
    scored, recent, last = (
        {entry.run for entry in own} for own in (entries, entries[-keep:], entries[-1:])
    )
    cards = map(history.stamp, {history.released(), *(entry.id for entry in entries[-keep:])})
    compared = {table["hash"] for card in cards if card for table in card.inputs.values()}

    in_use, of_recent_runs = _pinned(folder, folder.find(CURRENT)), set()
    role_pin = rf"{RUNS}/([^/]+)/(?:source|synthetic|holdout)\.json"
    for run in {found[1] for name in pins if (found := re.fullmatch(role_pin, name))}:
        own = [name for name in pins if name.startswith(f"{RUNS}/{run}/") and name.endswith("json")]
        ended = run_label(run) in scored and f"{RUNS}/{run}/{UNRELEASED}.json" not in own
        under_way = not ended and not all(_abandoned(folder, name) for name in own)
        if under_way or run_label(run) in last:
            in_use |= _pinned(folder, own)
        elif run_label(run) in recent:
            of_recent_runs |= _pinned(folder, own)
        else:
            folder.remove(f"{RUNS}/{run}")
    return {SNAPSHOTS: in_use | compared, TABLES: in_use, RESULTS: in_use | of_recent_runs}


def _unneeded(folder: Folder, keep: int, files: list[str]) -> dict[str, str]:
    """The paths that may go, each with its stem. Files of other names are not ours to remove."""
    needed = _needed(folder, keep)
    return {
        found[1]: found[2]
        for place, pattern in _REMOVABLE.items()
        for name in files
        if (found := re.fullmatch(pattern, name))
        and needed[place].isdisjoint((found[2], found[2].partition("-")[0]))
    }


def prune(folder: Folder, keep: int) -> None:
    """Keep the snapshots of the release, of the last `keep` scorecards and of runs under way.

    Results are kept for those scorecards too, and working tables for the last one. A run counts as
    under way until it is blocked or has released, or until it has written no pin for a day.
    """
    # Listed before the pins are read: a run pins a name before it writes the file.
    files = folder.find(SNAPSHOTS) + folder.find("work")
    if unneeded := _unneeded(folder, keep, files):
        with announced(folder, set(unneeded.values())):
            for path in unneeded.keys() & _unneeded(folder, keep, files).keys():
                folder.remove(path)
    files += folder.find("", depth=1)
    files += [name for place in ("history", "reports", "release") for name in folder.find(place)]
    for name in files:
        if re.fullmatch(_LEFT_BY_A_KILL, name) and _abandoned(folder, name):
            folder.remove(name)
