"""The interpreter's walk, on whole columns at once."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from id3compile.data.raw import RawTable
from id3compile.data.table import Table
from id3compile.errors import DataError, RecordError, suggest
from id3compile.model.column import Column, Label
from id3compile.model.tree import Split, Tree

ABSTAINED = -1


class _Values(NamedTuple):
    # Ordered: floats, NaN for missing. Else places in the categories, then missing, then unseen.
    values: NDArray[Any]
    # An unreadable cell is an error only if its row's path asks for it.
    unreadable: NDArray[np.bool_] | None = None


def find_leaves(tree: Tree, raw: RawTable) -> NDArray[np.intp]:
    """For each row, its leaf's place in `tree.nodes`, or `ABSTAINED`."""
    for name in tree.columns:
        if name not in raw.frame.columns:
            raise DataError(
                f"{raw.origin} has no column {name!r}. {suggest(name, raw.frame.columns)}"
            )
    read = cache(lambda name: _read(tree.columns[name], raw.frame[name]))
    return _walk(tree, len(raw.frame), read, raw)


def find_typed_leaves(tree: Tree, table: Table) -> NDArray[np.intp]:
    """The same, for rows of the table that the tree's columns came from."""
    return _walk(tree, len(table.targets), lambda name: _Values(table.inputs[name].values), None)


def class_places(tree: Tree, classes: Sequence[Label] | None = None) -> NDArray[np.intp]:
    """Take this at leaves to get their labels' places among the classes; -1 for `ABSTAINED`."""
    places = {label: place for place, label in enumerate(classes or tree.classes)}
    return np.array([*(-1 if isinstance(n, Split) else places[n.label] for n in tree.nodes), -1])


def _walk(
    tree: Tree, size: int, read: Callable[[str], _Values], raw: RawTable | None
) -> NDArray[np.intp]:
    leaves = np.full(size, ABSTAINED)
    stack = [(0, np.arange(size))]
    while stack:
        index, rows = stack.pop()
        split = tree.nodes[index]
        if not isinstance(split, Split):
            leaves[rows] = index
            continue
        column = tree.columns[split.column]
        values, unreadable = read(split.column)
        if raw and unreadable is not None and unreadable[rows].any():
            row = int(rows[unreadable[rows].argmax()])
            raise RecordError(
                f"{raw.origin}, {raw.locate([row])[0]}: {raw.frame[column.name][row]!r} in "
                f"column {column.name!r} is not a {column.kind}."
            )
        fallback = ABSTAINED if tree.unknown == "abstain" else split.fallback
        branches = _branches(split, column, values.take(rows), fallback)
        for branch, child in enumerate(tree.children[index]):
            if len(taken := rows.compress(branches == branch)):
                stack.append((child, taken))
    return leaves


def _branches(split: Split, column: Column, values: NDArray[Any], fallback: int) -> NDArray[Any]:
    missing = fallback if split.missing is None else split.missing
    if column.ordered:
        branches = np.searchsorted([_as_float(t) for t in split.thresholds], values)
        branches[np.isnan(values)] = missing
        return branches
    listed = {value: branch for branch, group in enumerate(split.groups) for value in group}
    by_code = [*(listed.get(value, fallback) for value in column.categories), missing, fallback]
    return np.array(by_code).take(values)


def _as_float(value: float | str | None) -> float:
    if isinstance(value, str):
        return date.fromisoformat(value).toordinal()
    return np.nan if value is None else value


def _read(column: Column, cells: pl.Series) -> _Values:
    """Each distinct cell goes through the interpreter's own reader."""
    if column.kind == "number" and column.ordered and cells.dtype.is_numeric():
        return _Values(cells.cast(pl.Float64).to_numpy())
    distinct = cells.unique()
    codes = cells.replace_strict(distinct, pl.int_range(len(distinct), eager=True)).to_numpy()
    places = {value: place for place, value in enumerate((*column.categories, None))}
    values = np.zeros(len(distinct), float if column.ordered else int)
    unreadable = np.zeros(len(distinct), bool)
    for code, cell in enumerate(distinct):
        try:
            value = column.read(cell)
        except RecordError:
            unreadable[code] = True
        else:
            values[code] = _as_float(value) if column.ordered else places.get(value, len(places))
    return _Values(values.take(codes), unreadable.take(codes) if unreadable.any() else None)
