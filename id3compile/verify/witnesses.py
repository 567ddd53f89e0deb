"""Rows that between them try every decision of a tree. They come from the tree, not the IR."""

import math
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from id3compile.model.column import Column
from id3compile.model.tree import Split, Threshold, Tree

Row = dict[str, Any]


def make_witnesses(tree: Tree) -> list[Row]:
    """At each split: both sides of each threshold, each category, a blank, an unseen value."""
    unseen = {name: _unseen(column) for name, column in tree.columns.items()}
    first: Row = {name: _any_value(column) for name, column in tree.columns.items()}
    rows = [first]
    arrivals = {0: first}
    for index, split in enumerate(tree.nodes):
        if index not in arrivals or not isinstance(split, Split):
            continue
        row = arrivals.pop(index)
        name, children = split.column, tree.children[index]
        if tree.columns[name].ordered and not split.thresholds:
            arrivals[children[0]] = row
        for value, branch in _probes(split, tree.columns[name], unseen[name]):
            probe = {**row, name: value}
            rows.append(probe)
            arrivals.setdefault(children[branch], probe)
    return rows


def _probes(split: Split, column: Column, unseen: Any) -> Iterator[tuple[Any, int]]:
    """Values with the branch that each should take. A branch's first also serves below it."""
    for branch, threshold in enumerate(split.thresholds):
        yield threshold, branch
        yield _beside(threshold, -1), branch
        yield _beside(threshold, 1), branch + 1
    for branch, group in enumerate(split.groups):
        for value in group:
            yield value, branch
            if column.spellings or column.kind == "boolean":
                yield from ((text, branch) for text in column.texts.get(value, ()) if text != value)
    for blank in (None, *column.texts[None]):
        yield blank, split.fallback if split.missing is None else split.missing
    if split.groups:
        yield unseen, split.fallback


def _beside(threshold: Threshold, direction: int) -> Threshold:
    if isinstance(threshold, float):
        return math.nextafter(threshold, direction * math.inf)
    try:
        return (date.fromisoformat(threshold) + timedelta(direction)).isoformat()
    except OverflowError:
        return threshold


def _any_value(column: Column) -> Any:
    if column.categories:
        return column.categories[0]
    return "2000-01-01" if column.kind == "date" else 0.0


def _unseen(column: Column) -> Any:
    if column.kind == "number":
        taken = set(column.categories)
        return next(float(n) for n in range(len(taken) + 1) if n not in taken)
    text = "unseen"
    while text in column.meanings:
        text += "?"
    return text
