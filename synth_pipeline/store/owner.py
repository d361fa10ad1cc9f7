"""Which evaluation an `out` belongs to. A second one would replace its release."""

from synth_pipeline.errors import InputError
from synth_pipeline.store.folder import Folder
from synth_pipeline.store.history import History

OWNER = "owner.txt"


def claim(folder: Folder, name: str) -> None:
    """Refuse a folder that is another evaluation's, and take one that is nobody's."""
    recorded = (folder.read(OWNER) or b"").decode(errors="replace").strip()
    owner = recorded or _name_in_history(folder) or name
    if owner != name:
        raise InputError(
            f"out: {folder.address('')} belongs to the evaluation {owner!r}. Give {name!r} an "
            f"`out` of its own or, if {owner!r} has been renamed, write the new name in "
            f"{folder.address(OWNER)}."
        )
    if not recorded:
        folder.write(OWNER, f"{name}\n".encode())


def _name_in_history(folder: Folder) -> str | None:
    history = History(folder)
    card = history.stamp(history.released() or history.latest())
    return card.name if card else None
