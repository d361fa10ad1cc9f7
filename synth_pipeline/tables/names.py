"""Column names that differ only in case or spacing."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable


def match_names(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """For each wanted name the present one that is equal, or else the only one that is alike."""
    wanted, present = list(wanted), list(present)
    matches = {name: name for name in set(wanted) & set(present)}
    for fold in (_without_case, _without_separators):
        taken = set(matches.values())
        alike: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for name in wanted:
            if name not in matches:
                alike[fold(name)][0].append(name)
        for name in present:
            if name not in taken:
                alike[fold(name)][1].append(name)
        matches |= {a[0]: b[0] for a, b in alike.values() if len(a) == len(b) == 1}
    return {name: matches[name] for name in wanted if name in matches}


def _without_case(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().strip()


def _without_separators(name: str) -> str:
    return "".join(_without_case(name).replace("_", " ").split())
