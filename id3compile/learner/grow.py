"""Grow a tree a level at a time."""

import heapq
import math
from itertools import count

import numpy as np

from id3compile.learner.candidates import BinnedCut, Bins
from id3compile.learner.choice import Chooser
from id3compile.learner.draft import Draft, Question
from id3compile.learner.refine import NodeCut, hidden_cuts, refine
from id3compile.learner.source import Counter, Encoded, Floats
from id3compile.options import Options

# Under `max_leaves`, this many times as many splits are grown, for pruning to choose among.
OVERGROWTH = 2


def grow(encoded: Encoded, class_counts: Floats, options: Options) -> Draft:
    draft = Draft(encoded.features, class_counts)
    if not encoded.features:
        return draft
    chooser = Chooser(Bins(encoded.features), options, class_counts.sum())
    counter = encoded.counter(draft)
    budget = _Budget(options.max_leaves and OVERGROWTH * options.max_leaves)
    level = [0]
    for _ in count() if options.max_depth is None else range(options.max_depth):
        if not (level := _worth_splitting(draft, level, options.min_leaf)):
            break
        questions = budget.admit(ask(level, counter, chooser))
        level = [
            child for node in sorted(questions) for child in draft.split(node, questions[node])
        ]
    return draft


def ask(nodes: list[int], counter: Counter, chooser: Chooser) -> dict[int, Question]:
    """The question for each of these nodes that should have one."""
    questions: dict[int, Question] = {}
    cuts: list[NodeCut] = []
    for cells in counter.by_bin(nodes):
        chosen = chooser.choose(cells)
        for node, split in chosen.items():
            if isinstance(split, BinnedCut):
                cuts.append((node, split))
            else:
                questions[node] = split
        if chooser.bins.coarse.any():
            cuts += hidden_cuts(cells, chooser.bins, list(chosen))
    charge = chooser.flat_charge if chooser.method == "pruned" else None
    return questions | refine(cuts, chooser.bins, counter, chooser.min_leaf, charge)


def _worth_splitting(draft: Draft, nodes: list[int], min_leaf: int) -> list[int]:
    if not nodes:
        return []
    counts = np.array([draft.counts[node] for node in nodes])
    rows = counts.sum(axis=1)
    worth = (counts.max(axis=1) < rows) & (rows >= 2 * min_leaf)
    return [nodes[place] for place in np.flatnonzero(worth)]


class _Budget:
    """Admits a split only while its gain ranks among the best so many found so far."""

    def __init__(self, splits: int | None) -> None:
        self.splits = splits
        self.best_gains: list[float] = []

    def admit(self, questions: dict[int, Question]) -> dict[int, Question]:
        if self.splits is None:
            return questions
        gains = [question.gain for question in questions.values()]
        self.best_gains = heapq.nlargest(self.splits, self.best_gains + gains)
        bar = self.best_gains[-1] if len(self.best_gains) == self.splits else -math.inf
        return {node: question for node, question in questions.items() if question.gain >= bar}
