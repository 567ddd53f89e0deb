"""Count rows in memory, a level of the tree at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from id3compile.learner.draft import Draft
from id3compile.learner.features import bin_offsets
from id3compile.learner.source import Cells, Ints, Span

# Bounds every array that a batch of nodes needs.
BATCH_CELLS = 1 << 20

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(work, items))


class MemoryCounter:
    def __init__(
        self,
        draft: Draft,
        codes: NDArray[Any],
        values: list[NDArray[Any]],
        targets: NDArray[np.int32],
    ) -> None:
        self.draft, self.codes, self.values, self.targets = draft, codes, values, targets
        self.offsets = bin_offsets(draft.features)
        self.classes, self.bins = len(draft.counts[0]), int(self.offsets[-1])
        # The rows still in play, and the node that each has reached.
        self.rows = np.arange(len(targets))
        self.at = np.zeros(len(targets), np.intp)
        self.routed_questions = 0
        # The last level's full histograms, each shaped (classes, bins).
        self.histograms: dict[int, NDArray[np.int32]] = {}

    def by_bin(self, nodes: Sequence[int]) -> Iterator[Cells]:
        self._route()
        sizes = np.array([self.draft.counts[node] for node in nodes]).sum(axis=1)
        # A full histogram pays where a node's cells of data outnumber the histogram's.
        busy = sizes * len(self.codes) >= max(2 * self.classes * self.bins, 8192)
        chosen = np.asarray(nodes)
        yield from self._count_busy(chosen[busy])
        # Not sooner: subtraction may count a finished sibling's rows.
        if sizes.sum() < 0.7 * len(self.rows):
            kept = np.flatnonzero(self._slots(nodes)[self.at] >= 0)
            self.rows, self.at = self.rows[kept], self.at[kept]
        yield from self._count_quiet(chosen[~busy], sizes[~busy].astype(np.intp))

    def by_value(self, spans: Sequence[Span]) -> Cells:
        """Each pass over the rows serves one span of every node."""
        table = np.array(spans)
        owners, values, targets = [], [], []
        waiting = np.arange(len(spans))
        while len(waiting):
            served = np.unique(table[waiting, 0], return_index=True)[1]
            chosen, waiting = waiting[served], np.delete(waiting, served)
            feature, first, last = np.zeros((3, len(self.draft.counts)), np.intp)
            nodes = table[chosen, 0]
            last -= 1
            feature[nodes], first[nodes], last[nodes] = table[chosen, 1:].T
            codes = self._codes_of(feature)
            first, last = first.astype(np.int16), last.astype(np.int16)
            found = np.flatnonzero((codes >= first[self.at]) & (codes <= last[self.at]))
            rows, at = self.rows[found], self.at[found]
            owners.append(chosen[self._slots(nodes)[at]])
            values.append(self._values_of(feature[at], rows))
            targets.append(self.targets[rows])
        distinct, ranks = np.unique(np.concatenate(values), return_inverse=True)
        keys, cells = np.unique(np.concatenate(owners) * len(distinct) + ranks, return_inverse=True)
        counts = self._tally(np.concatenate(targets), cells, len(keys))
        return Cells(keys // len(distinct), distinct[keys % len(distinct)], counts)

    def _route(self) -> None:
        """Move rows down through the splits made since the last call."""
        draft = self.draft
        fresh = list(islice(draft.questions.items(), self.routed_questions, None))
        self.routed_questions = len(draft.questions)
        if not fresh:
            return
        feature, start = np.zeros((2, len(draft.counts)), np.intp)
        threshold = np.zeros(len(draft.counts))
        first_child = np.arange(len(draft.counts))
        # Rows at nodes that did not split take branch 0 of a split that leads back to the node.
        tables = [np.zeros(draft.features[0].missing_bin + 1, np.intp)]
        end = len(tables[0])
        for node, question in fresh:
            tables.append(question.branch_by_bin(draft.features[question.feature]))
            feature[node], start[node] = question.feature, end
            first_child[node] = draft.children[node][0]
            threshold[node] = question.thresholds[0] if question.thresholds else 0
            end += len(tables[-1])
        branch = np.concatenate(tables).take(start.take(self.at) + self._codes_of(feature))
        divided = np.flatnonzero(branch < 0)
        at = self.at[divided]
        branch[divided] = self._values_of(feature[at], self.rows[divided]) > threshold[at]
        self.at = first_child.take(self.at) + branch

    def _codes_of(self, feature_by_node: Ints) -> NDArray[Any]:
        places: Ints = (feature_by_node * self.codes.shape[1]).take(self.at) + self.rows
        return self.codes.take(places)

    def _values_of(self, features: Ints, rows: Ints) -> NDArray[np.float64]:
        values = np.empty(len(rows))
        for feature in np.flatnonzero(np.bincount(features)):
            here = np.flatnonzero(features == feature)
            values[here] = self.values[feature][rows[here]]
        return values

    def _slots(self, nodes: Sequence[int] | Ints) -> NDArray[np.int32]:
        """Each node's place in `nodes`, or -1."""
        slots = np.full(len(self.draft.counts), -1, np.int32)
        slots[nodes] = np.arange(len(nodes))
        return slots

    def _select(self, nodes: Sequence[int] | Ints) -> tuple[Ints, Ints]:
        """The rows at these nodes, and the place in `nodes` of each one's node."""
        slots = self._slots(nodes).take(self.at)
        found = np.flatnonzero(slots >= 0)
        return self.rows.take(found), slots.take(found).astype(np.intp)

    def _tally(self, targets: NDArray[np.int32], cells: NDArray[Any], size: int) -> NDArray[Any]:
        keys = targets.astype(np.intp) * size + cells
        counts = np.bincount(keys.ravel(), minlength=self.classes * size)
        return counts.reshape(self.classes, size).astype(float)

    def _count_busy(self, nodes: Ints) -> Iterator[Cells]:
        """Count all but the largest child of each node, and subtract to get that one."""
        draft, earlier = self.draft, self.histograms
        self.histograms = {}
        if not len(nodes):
            return
        counted = set(nodes.tolist())
        derived: dict[int, int] = {}
        for parent in earlier.keys() & {draft.parents[node] for node in counted}:
            children = draft.children[parent]
            largest = children[int(draft.questions[parent].counts.sum(axis=1).argmax())]
            if largest in counted and len(set(children) - counted) <= 1:
                derived[largest] = parent
                counted = (counted | set(children)) - {largest}
        self.histograms = dict(zip(counted, self._histograms(list(counted)), strict=True))
        for node, parent in derived.items():
            siblings = (self.histograms[n] for n in draft.children[parent] if n != node)
            self.histograms[node] = earlier[parent] - sum(siblings)
        step = max(1, BATCH_CELLS // (self.classes * self.bins))
        for begin in range(0, len(nodes), step):
            batch = nodes[begin : begin + step]
            counts = np.concatenate([self.histograms[node] for node in batch], axis=1)
            keys = np.flatnonzero(counts.any(axis=0))
            occupied = counts.take(keys, axis=1).astype(float)
            yield Cells(batch[keys // self.bins], keys % self.bins, occupied)

    def _histograms(self, nodes: list[int]) -> NDArray[np.int32]:
        rows, slots = self._select(nodes)
        groups = slots * self.classes + self.targets.take(rows)
        histograms = np.empty((len(nodes) * self.classes, self.bins), np.int32)

        def count(feature: int) -> None:
            begin, end = self.offsets[feature : feature + 2]
            keys = groups * (end - begin)
            keys += self.codes[feature].take(rows)
            counts = np.bincount(keys, minlength=len(histograms) * (end - begin))
            histograms[:, begin:end] = counts.reshape(len(histograms), -1)

        if len(rows) > 20_000:
            in_parallel(count, range(len(self.codes)))
        else:
            for feature in range(len(self.codes)):
                count(feature)
        return histograms.reshape(len(nodes), self.classes, self.bins)

    def _count_quiet(self, nodes: Ints, sizes: Ints) -> Iterator[Cells]:
        """Count only the occupied bins, with all features in one pass."""
        if not len(nodes):
            return
        rows, slots = self._select(nodes)
        order = np.argsort(slots.astype(np.min_scalar_type(len(nodes))), kind="stable")
        rows, slots = rows[order], slots[order]
        data_cells = sizes * len(self.codes)
        cost = self.bins // 4 + data_cells + self.classes * np.minimum(data_cells, self.bins)
        firsts = np.unique(np.cumsum(cost) // BATCH_CELLS, return_index=True)[1]
        bounds = [*slots.searchsorted(firsts), len(rows)]
        for first, begin, end in zip(firsts, bounds, bounds[1:], strict=False):
            keys = self.codes.take(rows[begin:end], axis=1) + self.offsets[:-1, None]
            keys += (slots[begin:end] - first) * self.bins
            seen = np.zeros((slots[end - 1] - first + 1) * self.bins, bool)
            seen[keys] = True
            occupied = np.flatnonzero(seen)
            cell_of = np.empty(len(seen), np.int32)
            cell_of[occupied] = np.arange(len(occupied))
            counts = self._tally(self.targets[rows[begin:end]], cell_of.take(keys), len(occupied))
            yield Cells(nodes[first + occupied // self.bins], occupied % self.bins, counts)
