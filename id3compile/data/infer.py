"""Give a column its type, judging by all of its distinct cells."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from id3compile.data import spellings as spelled
from id3compile.data.cells import Cells, Numbers, Texts
from id3compile.data.names import declared_kind
from id3compile.errors import DataError
from id3compile.model.column import Column, Kind, Value
from id3compile.options.reading import TableOptions

if TYPE_CHECKING:
    import polars as pl

# Up to this many distinct values, numbers mixed with words may be a list, as in 2, 3, 4, 5more.
SHORT_LIST = 20


class TypedColumn(NamedTuple):
    column: Column
    # Ordered: float64, NaN for missing, a date as its ordinal.
    # Otherwise: places in `column.categories`, and one past the last for missing, in the
    # narrowest unsigned type. Either may be a read-only view of the user's data.
    values: NDArray[Any]


@dataclass
class Typist:
    """Types the columns of one table."""

    options: TableOptions
    # The file and the line of a row, for messages.
    place: Callable[[int], str]
    separator: str = ","
    notes: list[str] = field(default_factory=list)

    def type_column(self, name: str, cells: Cells) -> TypedColumn:
        kind = declared_kind(name, self.options)
        if isinstance(cells, Numbers):
            return self._from_numbers(name, cells)
        if kind == "text" or (kind is None and _mostly_words(cells.texts)):
            return self._text(name, cells)
        # The cells that are not blank, and what they say without their padding.
        blank = spelled.BLANK_WORDS.union(self.options.missing)
        filled = {
            text: bare
            for text in cells.texts
            if (bare := text.strip()) not in blank and bare.lower() not in spelled.BLANK_WORDS
        }
        match kind or self._choose_kind(name, cells, filled):
            case "number":
                return self._numbers(name, cells, filled)
            case "date":
                return self._dates(name, cells, filled)
            case "boolean":
                return self._booleans(name, cells, filled)
        return self._text(name, cells)

    def _choose_kind(self, name: str, cells: Texts, filled: dict[str, str]) -> Kind:
        """A kind that some cells do not fit is chosen where they look like mistakes."""
        if not filled:
            return "text"
        if all(bare.lower() in spelled.TRUTHS for bare in filled.values()):
            return "boolean"
        if not any(map(spelled.NUMBER_OR_DATE.match, filled)):
            return "text"
        numbers = [text for text, bare in filled.items() if spelled.NUMBER.fullmatch(bare)]
        if any(map(_is_code, numbers)):
            return "text"
        if len(numbers) == len(filled):
            return "number"
        if name in self.options.categorical:
            return "text"
        words = filled.keys() - numbers
        dates = [text for text in words if spelled.read_date(filled[text])]
        if len(dates) == len(filled) or (
            dates and _are_strays(filled.keys() - dates, dates, cells)
        ):
            return "date"
        self._refuse_notation(name, cells, words.difference(dates), len(numbers) + len(dates))
        if len(numbers) <= SHORT_LIST and all(spelled.BAND.fullmatch(filled[w]) for w in words):
            return "text"
        return "number" if _are_strays(words, numbers, cells) else "text"

    def _refuse_notation(self, name: str, cells: Texts, words: set[str], readable: int) -> None:
        """Numbers and dates that generated code could not read must not become categories."""
        allowed_others = (len(words) + readable) // 5
        odd = {}
        for seen, text in enumerate(words, 1):
            if found := spelled.notation(text):
                odd[text] = found
            elif seen - len(odd) > allowed_others:
                return
        # A few such as `5%` and `10%` are as good as any other categories.
        if len(odd) + readable > SHORT_LIST // 2 or set(odd.values()) != {spelled.DECORATED}:
            self._refuse(name, cells, odd, "number")

    def _refuse(self, name: str, cells: Texts, unreadable: Iterable[str], kind: Kind) -> None:
        if unreadable := list(unreadable):
            row, text = cells.first(unreadable)
            raise DataError(
                f"{self.place(row)}, column {name!r}: {spelled.explain(text, kind)}, or declare "
                f"the column's type with --categorical {name!r}, or leave it out with --ignore."
            )

    def _text(self, name: str, cells: Texts) -> TypedColumn:
        texts, codes = cells.texts, cells.codes
        bare = list(map(str.strip, texts))
        if texts and texts == bare == sorted(texts) and not self.options.missing:
            # Nothing to fold or reorder, which matters in a column of a million names.
            if not texts[0]:
                texts, codes = texts[1:], np.where(codes == 0, len(texts) - 1, codes - 1)
            return TypedColumn(Column(name, "text", tuple(texts)), codes)
        missing = {"", *self.options.missing}
        return _categories(name, "text", cells, [None if t in missing else t for t in bare])

    def _numbers(self, name: str, cells: Texts, filled: dict[str, str]) -> TypedColumn:
        unreadable = (text for text, bare in filled.items() if not spelled.NUMBER.fullmatch(bare))
        self._refuse(name, cells, unreadable, "number")
        doubtful = spelled.grouped_by_points(filled.values(), self.separator)
        if doubtful and not self.options.decimal_point:
            row, text = cells.first(text for text in filled if "." in text)
            raise DataError(f"{self.place(row)}, column {name!r}: {spelled.explain_points(text)}.")
        values = [float(filled.get(text, "nan")) for text in cells.texts]
        blanks = [text for text in cells.texts if text not in filled]
        return self._from_numbers(name, Numbers(cells.spread(np.array(values)), blanks))

    def _dates(self, name: str, cells: Texts, filled: dict[str, str]) -> TypedColumn:
        days = {text: spelled.read_date(bare) for text, bare in filled.items()}
        self._refuse(name, cells, (text for text, day in days.items() if not day), "date")
        values = cells.spread(np.array([days.get(text, math.nan) for text in cells.texts], float))
        blanks = [text for text in cells.texts if text not in filled]
        has_times = any(re.search(spelled.TIME_OF_DAY, bare) for bare in filled.values())
        return self._from_numbers(name, Numbers(values, blanks, True, has_times))

    def _booleans(self, name: str, cells: Texts, filled: dict[str, str]) -> TypedColumn:
        truths = {text: spelled.LOOSE_TRUTHS.get(bare.lower()) for text, bare in filled.items()}
        self._refuse(name, cells, (text for text in truths if truths[text] is None), "boolean")
        return _categories(name, "boolean", cells, list(map(truths.get, cells.texts)))

    def _from_numbers(self, name: str, cells: Numbers) -> TypedColumn:
        values, options, blanks = cells.values, self.options, {"", *cells.blanks}
        markers = spelled.missing_numbers(options)
        if cells.are_dates:
            markers = {day: text for text in options.missing if (day := spelled.read_date(text))}
        for marker, text in markers.items():
            values = np.where(values == marker, np.nan, values)
            blanks.add(text)
        spellings: dict[str, Value | None] = {}
        if markers or math.isnan(values.min(initial=0)):
            spellings = dict.fromkeys(sorted(blanks))
        if cells.has_times:
            self.notes.append(f"Column {name!r} is compared by day; its times are dropped.")
        if cells.are_dates:
            return TypedColumn(Column(name, "date", spellings=spellings), values)
        declared = name in options.number
        if name not in options.categorical and (declared or not _are_bits(values)):
            return TypedColumn(Column(name, "number", spellings=spellings), values)
        if np.isinf(values).any():
            row = int(np.isinf(values).argmax())
            raise DataError(f"{self.place(row)}, column {name!r}: infinity is not a category.")
        distinct = np.unique(values)
        distinct = distinct[~np.isnan(distinct)]
        categories = tuple(
            int(v) if v.is_integer() and abs(v) < 2**53 else v for v in distinct.tolist()
        )
        column = Column(name, "number" if categories else "text", categories, spellings)
        return TypedColumn(column, _places(distinct, values))


def describe_column(
    name: str, distinct: pl.Series, counts: Sequence[int], options: TableOptions, origin: str
) -> Column:
    """The type of a column that is known only by its distinct values and their counts."""
    from id3compile.data.gather import gather_groups

    cells = gather_groups(name, distinct, counts, options, origin)
    return Typist(options, lambda _: origin).type_column(name, cells).column


def _mostly_words(texts: list[str]) -> bool:
    """It spares a column of names or identifiers the closer look that would find the same."""
    return len(texts) > 1000 and 2 * len([*filter(spelled.NUMBER_OR_DATE.match, texts)]) < len(
        texts
    )


def _is_code(number: str) -> bool:
    """As floats, `007` would equal `7`, and neighbours past 2^53 each other."""
    if re.match(spelled.ZERO_PADDED, number):
        return True
    return (
        len(number) > 15 and number.strip().lstrip("+-").isdigit() and abs(float(number)) >= 2**53
    )


def _are_strays(words: Collection[str], readable: Collection[str], cells: Texts) -> bool:
    """Whether a few words are out of place among numbers or dates, or the column is a mixture."""
    if len(readable) > SHORT_LIST and 10 * len(words) <= len(readable):
        return True
    counts = cells.counts()
    strays, others = sum(counts[text] for text in words), sum(counts[text] for text in readable)
    if len(readable) > SHORT_LIST:
        return 9 * strays < others and len(words) < len(readable)
    # In a short list a word is a member, unless it is far rarer than the numbers are.
    if len(words) == strays == 1 and len(readable) >= 5:
        return True
    return len(words) <= 2 and strays <= 2 and 10 * strays < others


def _are_bits(values: NDArray[np.float64]) -> bool:
    """Whether all are 0, 1 or missing. The first few usually settle it."""
    return all(((v == 0) | (v == 1) | (v != v)).all() for v in (values[:64], values))


def _places(distinct: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[Any]:
    if len(distinct) > 16:
        return np.searchsorted(distinct, values).astype(np.min_scalar_type(len(distinct)))
    places = np.full(len(values), len(distinct), np.uint8)
    for value in distinct:  # Several times as fast as a search, for so few.
        places -= values <= value
    return places


def _categories(name: str, kind: Kind, cells: Texts, meanings: list[Any]) -> TypedColumn:
    categories = tuple(sorted(set(meanings) - {None}))
    known = Column(name, kind, categories).meanings if kind == "boolean" else {"": None}
    pairs = zip(cells.texts, meanings, strict=True)
    spellings = dict(sorted((t, value) for t, value in pairs if t != value and t not in known))
    places = dict(zip((*categories, None), count()))
    recode = np.fromiter(map(places.get, meanings), np.min_scalar_type(len(categories)))
    return TypedColumn(Column(name, kind, categories, spellings), cells.spread(recode))
