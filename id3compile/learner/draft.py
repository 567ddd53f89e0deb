"""The tree while it is being learned, in terms of features and bins."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from id3compile.learner.features import Feature


@dataclass(slots=True)
class Question:
    """A split. Its branches are numbered as in the model's `Split`."""

    feature: int
    # Shaped (branches, classes).
    counts: NDArray[np.float64]
    # In bits, over all of the node's rows.
    gain: float
    # Ordered features; a date is its ordinal.
    thresholds: tuple[float, ...] = ()
    # Other features: the bins of each branch.
    groups: tuple[list[int], ...] = ()
    missing: int | None = None

    def branch_by_bin(self, feature: Feature) -> NDArray[np.intp]:
        """Each bin's branch, or -1 for a bin that a threshold divides."""
        branches = np.full(feature.missing_bin + 1, int(self.counts.sum(axis=1).argmax()))
        if feature.column.ordered:
            thresholds = np.array(self.thresholds)
            low, high = (
                thresholds.searchsorted(feature.lows),
                thresholds.searchsorted(feature.highs),
            )
            branches[:-1] = np.where(low == high, low, -1)
        for branch, group in enumerate(self.groups):
            branches[group] = branch
        if self.missing is not None:
            branches[-1] = self.missing
        return branches


class Draft:
    """Nodes are numbered as they are made, from the root at 0, so children follow parents."""

    def __init__(self, features: list[Feature], class_counts: NDArray[np.float64]) -> None:
        self.features = features
        self.counts = [class_counts]
        self.parents = [-1]
        self.questions: dict[int, Question] = {}
        self.children: dict[int, range] = {}

    def split(self, node: int, question: Question) -> range:
        children = range(len(self.counts), len(self.counts) + len(question.counts))
        self.questions[node], self.children[node] = question, children
        self.counts += list(question.counts)
        self.parents += [node] * len(children)
        return children

    def collapse(self, node: int) -> None:
        """Make the node a leaf. What was below it stays, out of reach."""
        del self.questions[node], self.children[node]

    def reachable(self) -> list[int]:
        """The tree's nodes, parents first."""
        nodes = [0]
        for node in nodes:
            nodes += self.children.get(node, ())
        return nodes

    def leaves(self) -> list[int]:
        return [node for node in self.reachable() if node not in self.children]

    def errors(self) -> NDArray[np.float64]:
        """For each node, the rows that it would miss as a leaf."""
        counts = np.array(self.counts)
        errors: NDArray[np.float64] = counts.sum(axis=1) - counts.max(axis=1)
        return errors
