"""Give a column its type, judging by all of its cells."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from id3compile.data.raw import RawTable
from id3compile.errors import DataError
from id3compile.model.column import Column, Kind, Value

MISSING_AMONG_NUMBERS = {"", "na", "n/a", "nan", "null", "none", "?"}

# Up to this many distinct values, numbers mixed with words are a list, as in 2, 3, 4, 5more.
SHORT_LIST = 20

# The ordinal of 1970-01-01, from which polars counts days.
_EPOCH = 719_163


class TypedColumn(NamedTuple):
    column: Column
    # Ordered: float64, NaN for missing, a date as its ordinal.
    # Otherwise: places in `column.categories`, and one past the last for missing.
    values: NDArray[Any]


def type_column(raw: RawTable, cells: pl.Series, categorical: bool) -> TypedColumn:
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object, pl.Duration):
        raise DataError(f"{raw.origin}: column {cells.name!r} holds {cells.dtype}. Ignore it.")
    if cells.dtype.is_numeric() and not (cells.dtype.is_integer() and _too_long(cells)):
        return _numbers(cells.name, cells.cast(pl.Float64).to_numpy(), {}, categorical)
    cells = cells.cast(pl.String)
    return (
        _numbers_from_text(raw, cells, categorical)
        or (None if categorical else _dates_from_text(cells))
        or _categories_from_text(cells)
    )


def _too_long(numbers: pl.Series) -> bool:
    """Integers past 2^53 are codes: as floats, neighbours would become equal."""
    return bool((numbers.cast(pl.Float64).abs() >= 2.0**53).any())


def _is_blank(text: str) -> bool:
    return text.strip().lower() in MISSING_AMONG_NUMBERS


def _numbers_from_text(raw: RawTable, cells: pl.Series, categorical: bool) -> TypedColumn | None:
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():
        if not cells.str.contains(r"^\s*[-+]?\.?\d").any():
            return None
        numbers = cells.str.strip_chars().cast(pl.Float64, strict=False)
    numbers = numbers.fill_nan(None)
    others = cells.filter(numbers.is_null()).drop_nulls().unique().sort().to_list()
    if numbers.null_count() == len(cells) or cells.str.contains(r"^\s*[-+]?0\d").any():
        return None
    if words := [text for text in others if not _is_blank(text)]:
        stray = cells.is_in(words)
        if not categorical and numbers.n_unique() > SHORT_LIST and stray.sum() < 0.1 * len(cells):
            row = stray.arg_true()[0]
            raise DataError(
                f"{raw.origin}, {raw.locate([row])[0]}: column {cells.name!r} holds numbers, but "
                f"this cell is {cells[row]!r}. Correct it, or declare the column's type with "
                f"--categorical {cells.name!r}."
            )
        return None
    if _too_long(numbers) and cells.str.contains(r"^\s*[-+]?\d{16,}\s*$").any():
        return None
    return _numbers(cells.name, numbers.to_numpy(), dict.fromkeys(others), categorical)


def _numbers(
    name: str, values: NDArray[np.float64], spellings: dict[str, Value | None], categorical: bool
) -> TypedColumn:
    missing = np.isnan(values)
    if missing.any():
        spellings = {"": None} | spellings
    if not categorical and not ((values == 0) | (values == 1) | missing).all():
        return TypedColumn(Column(name, "number", spellings=spellings), values)
    distinct = np.unique(values[~missing])
    if not np.isfinite(distinct).all():
        raise DataError(f"Column {name!r} holds an infinity, which cannot be a category.")
    categories = tuple(
        int(v) if v.is_integer() and abs(v) < 2**53 else v for v in distinct.tolist()
    )
    column = Column(name, "number" if categories else "text", categories, spellings)
    return TypedColumn(column, np.searchsorted(distinct, values).astype(np.int32))


def _dates_from_text(cells: pl.Series) -> TypedColumn | None:
    dated = cells.str.contains(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}($|[T ])")
    if not dated.any():
        return None
    days = cells.set(~dated.fill_null(False), None).str.head(10).str.to_date(strict=False)
    others = cells.filter(days.is_null()).fill_null("").unique().sort().to_list()
    if not all(map(_is_blank, others)):
        return None
    column = Column(cells.name, "date", spellings=dict.fromkeys(others))
    return TypedColumn(column, days.to_physical().cast(pl.Float64).to_numpy() + _EPOCH)


def _categories_from_text(cells: pl.Series) -> TypedColumn:
    texts: list[str] = cells.drop_nulls().unique().sort().to_list()
    meanings: dict[str, Any] = {text: text.strip() or None for text in texts}
    kind: Kind = "text"
    words = {text.strip().lower() for text in texts if not _is_blank(text)}
    if words and words <= {"true", "false"}:
        kind = "boolean"
        meanings = {t: None if _is_blank(t) else t.strip().lower() == "true" for t in texts}
    categories = tuple(sorted(set(meanings.values()) - {None}))
    known = Column(cells.name, kind, categories).meanings if kind == "boolean" else {"": None}
    spellings = {t: value for t, value in meanings.items() if t != value and t not in known}
    places = {category: place for place, category in enumerate((*categories, None))}
    recode = np.array([places[value] for value in (*meanings.values(), None)], np.int32)
    codes = cells.cast(pl.Enum(texts)).to_physical().cast(pl.Int32).fill_null(len(texts))
    return TypedColumn(Column(cells.name, kind, categories, spellings), recode[codes.to_numpy()])
