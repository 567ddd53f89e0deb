"""The typed table that the learner reads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from id3compile.data.infer import TypedColumn, type_column
from id3compile.data.raw import RawTable
from id3compile.data.reading import read_raw
from id3compile.errors import DataError, suggest
from id3compile.model.column import Label
from id3compile.options import Options


@dataclass
class Table:
    origin: str
    label: str
    # Sorted.
    classes: tuple[Label, ...]
    # Each row's place in `classes`.
    targets: NDArray[np.int32]
    inputs: dict[str, TypedColumn]
    locate: Callable[[Sequence[int]], list[str]]
    # Columns left out, with the reason.
    ignored: dict[str, str] = field(default_factory=dict)
    # Anything else that the user should hear about.
    notes: list[str] = field(default_factory=list)

    def take(self, rows: NDArray[np.intp]) -> "Table":
        return replace(
            self,
            targets=self.targets[rows],
            inputs={k: TypedColumn(v.column, v.values[rows]) for k, v in self.inputs.items()},
            locate=lambda found: self.locate([int(rows[row]) for row in found]),
        )


def read_table(data: Any, options: Options) -> Table:
    return make_table(read_raw(data, options), options)


def make_table(raw: RawTable, options: Options) -> Table:
    names = raw.frame.columns
    if raw.frame.is_empty():
        raise DataError(f"{raw.origin} has no rows to learn from.")
    label = names[-1] if options.label is None else options.label
    for name in (label, *options.ignore, *options.keep, *options.categorical):
        if name not in names:
            raise DataError(f"{raw.origin} has no column {name!r}. {suggest(name, names)}")
    ignored = {name: "as asked" for name in names if name in options.ignore and name != label}

    def typed(name: str) -> TypedColumn:
        return type_column(raw, raw.frame[name], name == label or name in options.categorical)

    kept = [name for name in names if name not in ignored]
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        inputs = dict(zip(kept, pool.map(typed, kept), strict=True))
    answers, targets = inputs.pop(label)
    classes: tuple[Any, ...] = answers.categories
    if any(isinstance(value, float) for value in classes):
        raise DataError(
            f"{raw.origin}: the label {label!r} looks like a measurement, and a tree predicts "
            "classes. Choose another column with --label, or group the values into named bands."
        )
    table = Table(raw.origin, label, classes, targets, inputs, raw.locate, ignored)
    labelled = np.flatnonzero(targets < len(classes))
    if not len(labelled):
        raise DataError(f"{raw.origin}: the label {label!r} is blank in every row.")
    if len(labelled) < len(targets):
        table = table.take(labelled)
        table.notes.append(f"Left out {len(targets) - len(labelled):,} rows that have no label.")
    return table
