"""`auto`: tell a decision table, whose every row must be kept, from noisy data."""

import math
from collections.abc import Callable

from id3compile.learner.draft import Draft
from id3compile.learner.source import Encoded, Profile
from id3compile.options import Method

TEXTBOOK_ROWS = 20


def choose_method(
    encoded: Encoded, profiles: list[Profile], rows: int, pruned: Callable[[], Draft]
) -> tuple[Method, str]:
    """The method and the reason. Cheap signs come first, as comparing whole rows is slow."""
    varied = [profile for profile in profiles if profile.distinct > 1]
    recurring = all(2 * profile.distinct <= rows for profile in varied)
    is_lookup = len(varied) == 1 and not varied[0].column.ordered
    may_be_grid = (
        len(varied) > 1 and recurring and math.prod(p.distinct for p in varied) <= 100 * rows
    )

    def nearly_noise_free() -> bool:
        draft = pruned()
        errors = draft.errors()
        return bool(errors[draft.leaves()].sum() <= 0.02 * errors[0])

    if rows <= TEXTBOOK_ROWS or is_lookup or may_be_grid or nearly_noise_free():
        distinct, with_label = encoded.distinct_rows()
        if with_label > distinct:
            return "pruned", "some rows contradict each other"
        if rows <= TEXTBOOK_ROWS:
            return "id3", "a small table with no contradictions"
        if is_lookup:
            return "exact", "a lookup table"
        if may_be_grid and distinct == rows:
            return "exact", "a decision table"
        if nearly_noise_free():
            return "exact", "the rows follow rules with no noise"
    return "pruned", "the rows look noisy"
