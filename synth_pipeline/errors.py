"""The error that users are meant to see."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A table or a setting cannot be used. The message names the cause."""


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is not a known `what`, and suggest the nearest one."""
    by_folded = {option.casefold(): option for option in known}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.5)
    hint = f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    return f"Unknown {what} {name!r}.{hint}"


def without_secrets(text: str) -> str:
    """Text with the password and the query taken out of any URL in it."""
    return re.sub(r"(https?://[^\s?]*)\?\S*=\S*", r"\1", re.sub(r"(?<=://)[^/\s]*@", "", text))


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that a terminal cannot obey them."""
    return "".join(one if one.isprintable() else ascii(one)[1:-1] for one in text)
