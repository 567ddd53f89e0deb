"""The reference answer. It shares no code with the IR, so their agreement is evidence."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

from id3compile.errors import ModelError, RecordError
from id3compile.model.column import Label
from id3compile.model.tree import Split, Tree

Record = Mapping[str, Any]


class Interpreter:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._branch_by_value = {
            index: {value: branch for branch, group in enumerate(node.groups) for value in group}
            for index, node in enumerate(tree.nodes)
            if isinstance(node, Split) and node.groups
        }

    def find_leaf(self, record: Record) -> int | None:
        """The place in `tree.nodes` of the record's leaf, or None where the tree abstains."""
        tree = self.tree
        index = 0
        while isinstance(node := tree.nodes[index], Split):
            try:
                raw = record[node.column]
            except KeyError:
                raise RecordError(f"The record has no column {node.column!r}.") from None
            value = tree.columns[node.column].read(raw)
            if value is None:
                branch = node.missing
            elif node.groups:
                branch = self._branch_by_value[index].get(value)
            else:
                branch = bisect_left(node.thresholds, value)
            if branch is None:
                if tree.unknown == "abstain":
                    return None
                branch = node.fallback
            index = tree.children[index][branch]
        return index

    def predict(self, record: Record) -> Label | None:
        leaf = self.find_leaf(record)
        return None if leaf is None else self.tree.leaves[leaf].label

    def predict_proba(self, record: Record) -> dict[Label, float] | None:
        leaf = self.find_leaf(record)
        if leaf is None:
            return None
        if not (counts := self.tree.leaves[leaf].counts):
            raise ModelError("This tree was imported without counts, so it has no probabilities.")
        return self.tree.probabilities(counts)
