"""Tables that are already in memory: records, rows, and polars, pandas or Arrow frames."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl

from id3compile.data.raw import RawTable, check_names
from id3compile.errors import DataError
from id3compile.model.column import is_missing


def read_object(data: Any, names: Sequence[str]) -> RawTable:
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        return RawTable(data)
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return _from_columns([_from_pandas(str(name), cells) for name, cells in data.items()])
    if hasattr(data, "__arrow_c_stream__"):
        return RawTable(pl.DataFrame(data))
    if isinstance(data, Mapping):
        return _from_columns([_from_cells(str(name), cells) for name, cells in data.items()])
    if not isinstance(data, Iterable):
        raise DataError(f"Give a path, a list of dicts or a frame, not {type(data).__name__}.")
    rows = list(data)
    if all(isinstance(row, Mapping) for row in rows):
        keys = dict.fromkeys(key for row in rows for key in row)
        return _from_columns([_from_cells(str(k), [row.get(k) for row in rows]) for k in keys])
    if not names:
        raise DataError("A list of rows needs columns=[...] to name its cells.")
    for number, row in enumerate(rows, 1):
        if isinstance(row, str) or not hasattr(row, "__len__") or len(row) != len(names):
            raise DataError(f"Row {number} is not a list of {len(names)} cells, one per column.")
    return _from_columns(list(map(_from_cells, names, zip(*rows, strict=True))))


def _from_columns(columns: list[pl.Series]) -> RawTable:
    check_names([column.name for column in columns], "The data")
    if len({len(column) for column in columns}) > 1:
        raise DataError("The data's columns differ in length.")
    return RawTable(pl.DataFrame(columns))


def _from_pandas(name: str, cells: Any) -> pl.Series:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biufM":
        return pl.Series(name, cells.to_numpy())
    if not isinstance(cells.dtype, np.dtype) and find_spec("pyarrow"):
        return pl.Series(name, cells)
    return _from_cells(name, cells.to_numpy(dtype=object, na_value=None))


def _from_cells(name: str, cells: Iterable[Any]) -> pl.Series:
    """Mixed cells become text, which is typed as a file's would be."""
    values = [cell.item() if isinstance(cell, np.number | np.bool_) else cell for cell in cells]
    types = set(map(type, values)) - {type(None)}
    if types in ({str}, {float}, {bool}):
        return pl.Series(name, values)
    if odd := types & {list, dict, set, tuple, bytes}:
        raise DataError(f"Column {name!r} holds a {odd.pop().__name__}; a cell is one value.")
    return pl.Series(name, [None if is_missing(v) else str(v) for v in values], pl.String)
