"""Errors whose message is written for the user: where it went wrong, and what to do."""

from collections.abc import Iterable


class Id3Error(ValueError):
    """Any refusal. The command line prints the message and exits 2."""


class DataError(Id3Error):
    """A table cannot be read or learned from."""


class ModelError(Id3Error):
    """A stored or imported model is damaged, or cannot do what was asked."""


class RecordError(Id3Error):
    """A record lacks a column that its path needs, or holds an unreadable value."""


class VerificationError(Id3Error):
    """Generated code disagreed with the interpreter."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists the first few."""
    from difflib import get_close_matches

    names = list(known)
    folded = {name.casefold(): name for name in names}
    if nearest := get_close_matches(wrong.casefold(), folded, n=1):
        return f"Did you mean {folded[nearest[0]]!r}?"
    return f"Choose from: {', '.join(names[:12])}{', ...' if len(names) > 12 else '.'}"
