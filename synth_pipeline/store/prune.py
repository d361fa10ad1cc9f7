"""Remove the snapshots and working files that nothing needs any more."""

import json
import re
import time
from contextlib import suppress

from synth_pipeline.store.folder import PARTIAL, Folder
from synth_pipeline.store.history import History, run_label

ABANDONED_AFTER = 24 * 3600  # seconds
RUNS, CURRENT, TABLES = "work/runs", "work/current", "work/tables"
UNRELEASED = "unreleased"  # the pin of a run that has passed and has yet to release


def _abandoned(folder: Folder, name: str) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - folder.modified(name) > ABANDONED_AFTER
    return False


def _matches(pattern: str, names: list[str]) -> set[str]:
    """The pattern's group in each name that fits it. Other files are not ours to remove."""
    return {found[1] for name in names if (found := re.fullmatch(pattern, name))}


def _pinned(folder: Folder, pins: list[str], key: str) -> set[str | None]:
    return {json.loads(folder.read(name) or "{}").get(key) for name in pins}


def prune(folder: Folder, keep: int) -> None:
    """Keep the snapshots of the release, of the last `keep` scorecards and of runs under way.

    Working tables are kept for the last scorecard and for runs under way. A run counts as under
    way until it is blocked or has released, or until it has written no pin for a day.
    """
    # Listed before the pins are read: a run pins a name before it writes the file.
    snapshots, tables = folder.find("snapshots"), folder.find(TABLES)
    current, pins = folder.find(CURRENT), folder.find(RUNS)
    history = History(folder)
    entries = history.entries()
    scored, recent, last = (
        {entry.run for entry in own} for own in (entries, entries[-keep:], entries[-1:])
    )

    cards = map(history.stamp, {history.released(), *(entry.id for entry in entries[-keep:])})
    needed = _pinned(folder, [name for name in current if name.endswith(".json")], "hash")
    needed |= {table["hash"] for card in cards if card for table in card.inputs.values()}
    for run in _matches(rf"{RUNS}/([^/]+)/(?:source|synthetic|holdout)\.json", pins):
        own = [name for name in pins if name.startswith(f"{RUNS}/{run}/") and name.endswith("json")]
        ended = run_label(run) in scored and f"{RUNS}/{run}/{UNRELEASED}.json" not in own
        under_way = not ended and not all(_abandoned(folder, name) for name in own)
        if under_way or run_label(run) in last:
            needed |= _pinned(folder, own, "hash") | _pinned(folder, own, "tables")
        elif run_label(run) not in recent:
            folder.remove(f"{RUNS}/{run}")

    for key in _matches(r"snapshots/([0-9a-f]{64})\.parquet", snapshots) - needed:
        folder.remove(f"snapshots/{key}.parquet")
    for key in _matches(rf"{TABLES}/([0-9a-f]{{32}})/.*", tables) - needed:
        folder.remove(f"{TABLES}/{key}")
    published = folder.find("", depth=1) + folder.find("history") + folder.find("release")
    everything = snapshots + tables + current + pins + published
    for name in _matches(rf"((?:.*/)?\.[0-9a-f]{{32}}\{PARTIAL})", everything):
        if _abandoned(folder, name):
            folder.remove(name)
