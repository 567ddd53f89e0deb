"""Turn a draft into the model: bins become values, and sibling leaves with one label merge."""

import math
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from id3compile.learner.draft import Draft, Question
from id3compile.learner.source import Floats, Source
from id3compile.model.column import Column
from id3compile.model.tree import Leaf, Node, Split, Threshold, Tree
from id3compile.options import Options


class _Subtree(NamedTuple):
    counts: Floats
    split: Split | None = None
    children: tuple["_Subtree", ...] = ()


def finish(draft: Draft, source: Source, options: Options, learned: dict[str, Any]) -> Tree:
    built: dict[int, _Subtree] = {}
    for node in reversed(draft.reachable()):
        if question := draft.questions.get(node):
            children = [built.pop(child) for child in draft.children[node]]
            built[node] = _merged(question, draft.features[question.feature].column, children)
        else:
            built[node] = _Subtree(draft.counts[node])
    classes = source.classes
    nodes: list[Node] = []
    stack = [built.pop(0)]
    while stack:
        counts, split, children_below = stack.pop()
        stack += reversed(children_below)
        if split is None:
            by_class = {classes[place]: int(counts[place]) for place in np.flatnonzero(counts)}
            nodes.append(Leaf(classes[counts.argmax()], by_class))
        else:
            nodes.append(split)
    used = sorted({node.column for node in nodes if isinstance(node, Split)})
    columns = {feature.column.name: feature.column for feature in draft.features}
    used_columns = {name: columns[name] for name in used}
    return Tree(source.label, classes, used_columns, nodes, options.unknown, learned)


def _merged(question: Question, column: Column, children: list[_Subtree]) -> _Subtree:
    intervals = len(question.thresholds) + 1 if column.ordered else 0
    # The new branch of each old one. Intervals merge only with their neighbour.
    branch_of: list[int] = []
    branch_by_label: dict[int, int] = {}
    merged: list[_Subtree] = []
    for old, child in enumerate(children):
        label = None if child.split else int(child.counts.argmax())
        twin = None if label is None else branch_by_label.get(label)
        if twin is None or (old < intervals and twin != branch_of[-1]):
            twin = len(merged)
            merged.append(child)
        else:
            merged[twin] = _Subtree(merged[twin].counts + child.counts)
        branch_of.append(twin)
        if label is not None:
            branch_by_label[label] = twin
    if len(merged) == 1:
        return merged[0]
    groups: dict[int, list[int]] = {}
    for branch, group in zip(branch_of, question.groups, strict=False):
        groups.setdefault(branch, []).extend(group)
    split = Split(
        column.name,
        thresholds=tuple(
            _threshold(column, threshold)
            for old, threshold in enumerate(question.thresholds)
            if branch_of[old] != branch_of[old + 1]
        ),
        groups=tuple(tuple(column.categories[b] for b in sorted(g)) for g in groups.values()),
        missing=None if question.missing is None else branch_of[question.missing],
        fallback=int(np.argmax([child.counts.sum() for child in merged])),
    )
    return _Subtree(question.counts.sum(axis=0), split, tuple(merged))


def _threshold(column: Column, threshold: float) -> Threshold:
    if column.kind == "date":
        return date.fromordinal(math.floor(threshold)).isoformat()
    return threshold + 0.0  # Not -0.0.
