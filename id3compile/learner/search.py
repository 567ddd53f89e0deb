"""Find the tree for one method: grow, prune, then try to do better."""

from typing import NamedTuple

import numpy as np

from id3compile.learner.candidates import Bins
from id3compile.learner.choice import Chooser
from id3compile.learner.draft import Draft
from id3compile.learner.grow import grow
from id3compile.learner.hoist import hoisted
from id3compile.learner.information import information
from id3compile.learner.prune import (
    best_splits_within,
    leaf_charge,
    paying_splits,
    pessimistic_errors,
)
from id3compile.learner.source import Encoded, Floats, Source
from id3compile.learner.weighting import Weighting, asked_weighting, balanced_weighting
from id3compile.options import Options

# Under `max_leaves`, this many times as many splits are grown, for pruning to choose among.
OVERGROWTH = 2
# A smaller tree has too few questions for any to recur.
FEWEST_LEAVES_TO_HOIST = 32
# Above this many cells a pass over the table is dear, so the default effort makes few.
LARGE_TABLE = 5_000_000
MOST_ROUNDS = 6
# The classes outside the largest are rare if they hold at most this share of the rows.
RARE = 0.15


class Found(NamedTuple):
    draft: Draft
    # Whether some splits were kept for their probabilities alone.
    for_ranking: bool = False


class Search:
    def __init__(self, source: Source, encoded: Encoded, options: Options) -> None:
        self.source, self.encoded, self.options = source, encoded, options
        self.weighting = asked_weighting(source, options)
        self.chooser = Chooser(Bins(encoded.features), options, source)
        self.is_large = source.rows * len(encoded.features) > LARGE_TABLE
        # What a leaf costs, in errors.
        self.charge = 0.0

    def run(self) -> Found:
        grown = self.grown(Draft(self.encoded.features, self.source.class_counts))
        if self.options.method == "pruned":
            self.charge = leaf_charge(grown, self.weighting)
        best = self.pruned(grown)
        if self._lost_rare_classes(best):
            return Found(self._pruned_for_ranking(grown), for_ranking=True)
        for _ in range(self._rounds()):
            if not (top := self._better_top(grown)):
                break
            rival = self.pruned(grown := self.grown(top))
            if self.cost(rival) >= self.cost(best):
                break
            best = rival
        return Found(best)

    def grown(self, draft: Draft) -> Draft:
        most = self.options.max_leaves
        splits = most and self.is_large and OVERGROWTH * most
        return grow(draft, self.encoded, self.chooser, self.options.max_depth, splits or None)

    def pruned(self, draft: Draft) -> Draft:
        costs = self.leaf_costs(np.array(draft.counts), self.weighting)
        if self.options.method != "id3":
            draft = draft.keeping(paying_splits(draft, costs))
        return self._within_limit(draft, self.leaf_costs(np.array(draft.counts), self.weighting))

    def leaf_costs(self, counts: Floats, weighting: Weighting) -> Floats:
        if self.options.method == "pruned":
            return pessimistic_errors(counts, weighting) + self.charge
        return weighting.errors(counts)

    def cost(self, draft: Draft) -> tuple[float, int]:
        counts = np.array(draft.counts)[draft.leaves()]
        return round(float(self.leaf_costs(counts, self.weighting).sum()), 6), len(counts)

    def _lost_rare_classes(self, pruned: Draft) -> bool:
        """Whether one class holds most rows, and the tree does little but predict it."""
        if self.options.method != "pruned" or self.options.class_weight:
            return False
        errors = self.weighting.errors(np.array(pruned.counts))
        rows = self.weighting.votes(pruned.counts[0]).sum()
        return bool(errors[0] <= RARE * rows and errors[pruned.leaves()].sum() > errors[0] * 2 / 3)

    def _pruned_for_ranking(self, grown: Draft) -> Draft:
        """Also keep the splits that would pay if every class had an equal say."""
        counts, balanced = np.array(grown.counts), balanced_weighting(self.source)
        costs = self.leaf_costs(counts, self.weighting)
        ranking_costs = pessimistic_errors(counts, balanced) + leaf_charge(grown, balanced)
        draft = grown.keeping(paying_splits(grown, costs) | paying_splits(grown, ranking_costs))
        counts = np.array(draft.counts)
        return self._within_limit(draft, self.weighting.errors(counts) + balanced.errors(counts))

    def _within_limit(self, draft: Draft, costs: Floats) -> Draft:
        most = self.options.max_leaves
        if most and len(draft.leaves()) > most:
            return draft.keeping(best_splits_within(draft, costs, most))
        return draft

    def _rounds(self) -> int:
        options = self.options
        if options.method == "id3" or options.effort == "low":
            return 0
        if options.effort == "normal" and self.is_large:
            return 0 if options.max_leaves else 1
        return MOST_ROUNDS

    def _better_top(self, draft: Draft) -> Draft | None:
        """The hoisted questions, if they tell about as much as that many of the draft's best."""
        if len(draft.leaves()) < FEWEST_LEAVES_TO_HOIST:
            return None
        top = hoisted(draft, self.options.max_depth)
        if not top.children:
            return None
        top = top.recounted(self.encoded.tally(top), self.chooser.min_leaf)
        rivals = np.sort(_gains(draft))[::-1][: len(top.children)]
        bar = 1.1 if self.is_large and self.options.effort == "normal" else 0.9
        return top if _gains(top).sum() > bar * rivals.sum() else None


def _gains(draft: Draft) -> Floats:
    bits = information(np.array(draft.counts).T).tolist()
    return np.array(
        [bits[n] - sum(bits[child] for child in cs) for n, cs in draft.children.items()]
    )
