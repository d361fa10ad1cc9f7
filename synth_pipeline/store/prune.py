"""Remove the snapshots and working files that nothing needs any more."""

import json
import time
from contextlib import suppress

from synth_pipeline.store.folder import PARTIAL, Folder
from synth_pipeline.store.history import History, run_label

ABANDONED_AFTER = 24 * 3600  # seconds
RUNS, CURRENT, TABLES = "work/runs", "work/current", "work/tables"


def _abandoned(folder: Folder, name: str) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - folder.modified(name) > ABANDONED_AFTER
    return False


def prune(folder: Folder, keep: int) -> None:
    """Keep the snapshots of the release, of the last `keep` scorecards and of runs under way.

    Working tables are kept for the last scorecard and for runs under way. A run counts as under
    way until it has a scorecard, or for a day.
    """
    # Listed before the pins are read: a run pins a name before it writes the file.
    snapshots, tables = folder.find("snapshots"), folder.find(TABLES)
    pins = folder.find(CURRENT) + folder.find(RUNS)
    history = History(folder)
    entries = history.entries()
    finished, recent = ({entry.run for entry in own} for own in (entries, entries[-keep:]))

    cards = [history.released(), *(history.load(entry.id) for entry in entries[-keep:])]
    needed = {input["hash"] for card in cards if card for input in card.inputs.values()}
    for name in (name for name in pins if name.endswith(".json")):
        run = run_label(name.split("/")[2]) if name.startswith(RUNS) else None
        if run and run not in recent and (run in finished or _abandoned(folder, name)):
            folder.remove(name.rpartition("/")[0])
        elif content := folder.read(name):
            pin = json.loads(content)
            needed.add(pin.get("hash"))
            if run not in finished or run == entries[-1].run:
                needed.add(pin.get("tables"))

    for name in snapshots:
        if name.endswith(".parquet") and name.split("/")[1].removesuffix(".parquet") not in needed:
            folder.remove(name)
    for key in {name.split("/")[2] for name in tables} - needed:
        folder.remove(f"{TABLES}/{key}")
    for name in (*snapshots, *pins, *folder.find("history"), *folder.find("release")):
        if name.endswith(PARTIAL) and _abandoned(folder, name):
            folder.remove(name)
