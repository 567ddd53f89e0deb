"""A column as the model knows it, and what any raw value means in it."""

import re
from datetime import date
from functools import cached_property
from typing import Any, Literal

import msgspec

from id3compile.errors import RecordError

Kind = Literal["number", "date", "boolean", "text"]
Label = str | int | bool
Value = str | int | float | bool

BOOLEAN_SPELLINGS = {
    True: ("true", "True", "TRUE", "1", "1.0"),
    False: ("false", "False", "FALSE", "0", "0.0"),
}

# How numbers, dates, booleans and UUIDs begin when they are printed.
_PRINTED_VALUE = re.compile(r"[-+.\d]|(true|false|inf|infinity)$|[0-9a-f]{8}-", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,14})(\.0)?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?=$|[T ])")


class Unseen:
    """The type of `UNSEEN`: a value that is present, but none of the column's categories."""


UNSEEN = Unseen()


class Column(msgspec.Struct, dict=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    kind: Kind
    # Sorted. Empty for a column that is split by thresholds.
    categories: tuple[Value, ...] = ()
    # Other text that the training data used for a category or, where None, for missing.
    spellings: dict[str, Value | None] = {}

    @property
    def ordered(self) -> bool:
        return self.kind in ("number", "date") and not self.categories

    @cached_property
    def holds_codes(self) -> bool:
        """Whether this text may arrive typed, as 2 does for '2', and so must be printed first."""
        return self.kind == "text" and any(_PRINTED_VALUE.match(str(c)) for c in self.categories)

    @cached_property
    def meanings(self) -> dict[str, Value | None]:
        """Every text that this column knows, with the category (None: missing) that it means."""
        known: dict[str, Value | None] = {}
        if self.kind == "text":
            known = {str(category): category for category in self.categories}
        known |= {"": None, **self.spellings}
        if self.kind == "boolean":
            for truth, spellings in BOOLEAN_SPELLINGS.items():
                known |= dict.fromkeys(spellings, truth)
        elif self.holds_codes:
            for category in self.categories:
                for spelling in _typed_spellings(str(category)):
                    known.setdefault(spelling, category)
        return known

    @cached_property
    def texts(self) -> dict[Value | None, list[str]]:
        """The inverse of `meanings`."""
        found: dict[Value | None, list[str]] = {}
        for text, meaning in self.meanings.items():
            found.setdefault(meaning, []).append(text)
        return found

    def read(self, raw: Any) -> Any:
        """None for missing; else a float, an ISO date, a category or `UNSEEN`."""
        if isinstance(raw, str):
            if raw in self.meanings:
                return self.meanings[raw]
        elif is_missing(raw):
            return None
        if self.kind == "number":
            return self._read_number(raw)
        if self.kind == "date":
            return self._read_date(raw)
        if self.kind == "boolean":
            return bool(raw) if raw in (0, 1) else UNSEEN
        return self.meanings.get(str(raw), UNSEEN) if self.holds_codes else UNSEEN

    def _read_number(self, raw: Any) -> float | None:
        try:
            number = float(raw)
        except (TypeError, ValueError, OverflowError):
            raise RecordError(f"Column {self.name!r}: {raw!r} is not a number.") from None
        return number if number == number else None

    def _read_date(self, raw: Any) -> str:
        match = _ISO_DATE.match(str(raw))
        try:
            return date.fromisoformat(match[0] if match else "").isoformat()
        except ValueError:
            raise RecordError(f"Column {self.name!r}: {raw!r} is not a YYYY-MM-DD date.") from None


def is_missing(raw: Any) -> bool:
    try:
        return raw is None or bool(raw != raw)
    except TypeError:  # pandas.NA is neither equal nor unequal to itself.
        return True


def _typed_spellings(category: str) -> list[str]:
    """How a category prints once something has stored it as a float, integer or boolean."""
    if whole := _WHOLE_NUMBER.fullmatch(category):
        return [whole[1], f"{whole[1]}.0"]
    if category.lower() in ("true", "false"):
        return [category.lower(), category.capitalize()]
    return []
