"""A table in memory as a source: each column is encoded once, as small integers."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from id3compile.data.infer import TypedColumn
from id3compile.data.table import Table
from id3compile.learner.counting import MemoryCounter, in_parallel
from id3compile.learner.draft import Draft
from id3compile.learner.features import Feature, bin_ranks, equal_cuts, feature_with_cuts, mean_cut
from id3compile.learner.source import Floats, Profile
from id3compile.options import MOST_BINS, Options


class MemorySource:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.label = table.label
        self.classes = table.classes
        self.class_counts = np.bincount(table.targets, minlength=len(table.classes)).astype(float)

    @cached_property
    def _surveys(self) -> dict[str, tuple[Profile, Feature]]:
        inputs = self.table.inputs
        return dict(zip(inputs, in_parallel(_survey, inputs.values()), strict=True))

    def profiles(self) -> list[Profile]:
        return [profile for profile, _ in self._surveys.values()]

    def encode(self, names: Sequence[str], options: Options) -> "EncodedTable":
        features = [self._surveys[name][1] for name in names]
        values = [self.table.inputs[name].values for name in names]
        if options.numeric != "threshold":
            features = [
                feature_with_cuts(f.column, _fixed_cuts(v, options)) if f.column.ordered else f
                for f, v in zip(features, values, strict=True)
            ]
        return EncodedTable(features, values, self.table.targets)


class EncodedTable:
    def __init__(
        self, features: list[Feature], values: list[NDArray[Any]], targets: NDArray[np.int32]
    ) -> None:
        self.features, self.values, self.targets = features, values, targets
        widest = max((feature.missing_bin for feature in features), default=0)
        self.codes = np.empty((len(features), len(targets)), np.min_scalar_type(widest))
        in_parallel(self._encode, range(len(features)))

    def _encode(self, place: int) -> None:
        feature, values = self.features[place], self.values[place]
        if feature.column.ordered:  # NaN sorts last, into the bin for missing values.
            values = pl.Series(feature.highs).search_sorted(pl.Series(values), "left").to_numpy()
        self.codes[place] = values

    def counter(self, draft: Draft) -> MemoryCounter:
        return MemoryCounter(draft, self.codes, self.values, self.targets)

    @cached_property
    def _frame(self) -> pl.DataFrame:
        columns = [
            codes if feature.fixed_cuts else values
            for feature, codes, values in zip(self.features, self.codes, self.values, strict=True)
        ]
        # The constant gives a table with no features something to group by.
        keys = {str(place): column for place, column in enumerate(columns)}
        return pl.DataFrame({"label": self.targets, **keys}).with_columns(constant=0)

    def distinct_rows(self) -> tuple[int, int]:
        return self._frame.drop("label").n_unique(), self._frame.n_unique()

    def contradictions(self) -> list[list[int]]:
        """Sets of rows that are alike but for their labels."""
        groups = (
            self._frame.with_row_index("row")
            .group_by(pl.exclude("row", "label"), maintain_order=True)
            .agg("row", pl.col("label").n_unique())
        )
        return groups.filter(pl.col("label") > 1)["row"].to_list()


def _survey(typed: TypedColumn) -> tuple[Profile, Feature]:
    column, values = typed
    if not column.ordered:
        counts = np.bincount(values, minlength=len(column.categories) + 1)[:-1]
        return Profile(column, int(counts.sum()), int(np.count_nonzero(counts)), False), Feature(
            column
        )
    ranked = np.sort(values)
    ranked = ranked[: ranked.searchsorted(np.nan)]
    is_last = np.append(ranked[1:] != ranked[:-1], True)[: len(ranked)]
    distinct = int(np.count_nonzero(is_last))
    highs = ranked[is_last] if distinct <= MOST_BINS else np.unique(ranked[bin_ranks(len(ranked))])
    lows = ranked[np.append(0, ranked.searchsorted(highs, "right"))[:-1]]
    counts_rows = (
        column.kind == "number"
        and distinct == len(values)
        and np.array_equal(ranked, np.floor(ranked[0]) + np.arange(distinct))
    )
    return Profile(column, len(ranked), distinct, counts_rows), Feature(column, lows, highs)


def _fixed_cuts(values: Floats, options: Options) -> list[float]:
    finite = values[np.isfinite(values)]
    if not len(finite):
        return []
    if options.bins:
        return equal_cuts(float(finite.min()), float(finite.max()), options.bins)
    distinct, counts = np.unique(finite, return_counts=True)
    terms = (Fraction(repr(v)) * n for v, n in zip(distinct.tolist(), counts.tolist(), strict=True))
    return [mean_cut(sum(terms, Fraction()), len(finite))]
