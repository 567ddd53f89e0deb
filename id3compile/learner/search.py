"""Find the tree for one method: grow, prune, then try to do better."""

from typing import NamedTuple

import numpy as np

from id3compile.errors import Id3Error
from id3compile.learner.choice import Chooser
from id3compile.learner.draft import Draft
from id3compile.learner.grow import grow
from id3compile.learner.hoist import hoisted
from id3compile.learner.information import information
from id3compile.learner.memory import EncodedTable
from id3compile.learner.prune import (
    best_splits_within,
    leaf_charge,
    paying_splits,
    pessimistic_errors,
)
from id3compile.learner.source import Encoded, Floats, Source
from id3compile.learner.teaching import make_lesson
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
MOST_ROWS_TAUGHT = 50_000
POOR_TEACHER = 1.35
TAUGHT_CONFIDENCE = 3
TAUGHT_CHARGE = 1.0, 0.2


class Found(NamedTuple):
    draft: Draft
    # Whether some splits were kept for their probabilities alone.
    for_ranking: bool = False


class Search:
    def __init__(self, source: Source, encoded: Encoded, options: Options) -> None:
        self.source, self.encoded, self.options = source, encoded, options
        if options.effort == "high" and not isinstance(encoded, EncodedTable):
            raise Id3Error(
                "--effort high needs the rows in memory, and these stay in a database. "
                "Leave it out, or export the rows to a file."
            )
        self.weighting = asked_weighting(source, options)
        self.stump = Draft(encoded.features, source.class_counts)
        self.chooser = Chooser(self.stump, options, source.row_weight)
        self.is_large = source.rows * len(encoded.features) > LARGE_TABLE
        # What a leaf costs, in errors.
        self.charge = 0.0

    def run(self) -> Found:
        grown = self.grown(self.stump.stump())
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
            best, was = rival, self.cost(best)
            if self.options.effort == "normal" and self.cost(best)[0] > 0.99 * was[0] > 0:
                break
        return Found(self._taught(best) if self._may_be_taught() else best)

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

    def _may_be_taught(self) -> bool:
        """A forest's votes say nothing of rare classes, and many rows need no teacher."""
        options, small = self.options, self.source.rows <= MOST_ROWS_TAUGHT and not self.is_large
        suited = options.method == "pruned" and not options.class_weight
        return options.effort == "high" and suited and small and bool(self.encoded.features)

    def _taught(self, untaught: Draft) -> Draft:
        assert isinstance(self.encoded, EncodedTable)
        lesson = make_lesson(self.encoded, len(self.source.classes))
        rows = self.weighting.votes(self.source.class_counts).sum()
        if lesson.error_rate * rows > POOR_TEACHER * self.cost(untaught)[0]:
            return untaught
        row_weight = lesson.class_counts.sum() / rows
        draft = Draft(self.encoded.features, lesson.class_counts)
        chooser = Chooser(draft, self.options, row_weight / TAUGHT_CONFIDENCE)
        grow(draft, lesson.table, chooser, self.options.max_depth, None)
        in_rows = self.weighting._replace(row_weight=row_weight)
        charge = TAUGHT_CHARGE[0] * self.charge + TAUGHT_CHARGE[1]
        draft = draft.keeping(paying_splits(draft, in_rows.errors(np.array(draft.counts)) + charge))
        draft = self._within_limit(draft, in_rows.errors(np.array(draft.counts)))
        draft = draft.recounted(self.encoded.tally(draft), self.chooser.min_leaf)
        return draft.keeping(paying_splits(draft, self.weighting.errors(np.array(draft.counts))))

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
        bar = 0.9 if self.options.effort == "high" else 1.1 if self.is_large else 1
        return top if _gains(top).sum() > bar * rivals.sum() else None


def _gains(draft: Draft) -> Floats:
    bits = information(np.array(draft.counts).T).tolist()
    return np.array(
        [bits[n] - sum(bits[child] for child in cs) for n, cs in draft.children.items()]
    )
