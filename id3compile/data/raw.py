"""Cells as they were read, before their columns have types."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from id3compile.errors import DataError


def _by_position(rows: Sequence[int]) -> list[str]:
    return [f"row {row + 1}" for row in rows]


@dataclass
class RawTable:
    frame: pl.DataFrame
    # The file, for messages.
    origin: str = "The data"
    # Where some rows stand in the source, as "line 3". It may be slow: only messages use it.
    locate: Callable[[Sequence[int]], list[str]] = _by_position


def check_names(names: Sequence[str], origin: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise DataError(f"{origin} has {count} columns named {name!r}. Rename all but one.")
