"""Cut a grown tree back."""

import numpy as np

from id3compile.learner.draft import Draft
from id3compile.learner.source import Floats, Ints

# The normal quantile for the pessimistic error: the upper end of a 50% interval.
PESSIMISM = 0.674


def prune(draft: Draft) -> None:
    """Prune on pessimistic errors, then again with a charge for each leaf."""
    errors = draft.errors()
    estimates = _pessimistic_errors(errors, np.array(draft.counts).sum(axis=1))
    _collapse_where_cheaper(draft, estimates)
    leaf_charge = 0.2 * errors[draft.leaves()].sum() ** 0.33
    _collapse_where_cheaper(draft, estimates + leaf_charge)


def limit_leaves(draft: Draft, most: int) -> None:
    """Keep the subtree of at most so many leaves that misses the fewest rows."""
    if len(draft.leaves()) <= most:
        return
    errors = draft.errors()
    # fewest[node][n] is the least error with n leaves; shares[node][i][n] is child i's part of n.
    fewest: dict[int, Floats] = {}
    shares: dict[int, list[Ints]] = {}
    for node in reversed(draft.reachable()):
        best = np.array([0.0, np.inf])
        shares[node] = []
        for child in draft.children.get(node, ()):
            own = fewest.pop(child)
            joined = np.full(min(len(best) + len(own) - 1, most + 1), np.inf)
            share = np.zeros(len(joined), int)
            for leaves in range(1, len(own)):
                trial = best[: len(joined) - leaves] + own[leaves]
                better = leaves + np.flatnonzero(trial < joined[leaves : leaves + len(trial)])
                joined[better], share[better] = trial[better - leaves], leaves
            best = joined
            shares[node].append(share)
        best[:2] = np.inf, errors[node]
        fewest[node] = best
    allowances = [(0, int(fewest[0].argmin()))]
    for node, leaves in allowances:
        if leaves == 1 and node in draft.children:
            draft.collapse(node)
        for child, share in zip(
            draft.children.get(node, ())[::-1], shares[node][::-1], strict=False
        ):
            allowances.append((child, share[leaves]))
            leaves -= share[leaves]


def _pessimistic_errors(errors: Floats, rows: Floats) -> Floats:
    """The upper end of the Wilson interval, with a continuity correction, as in C4.5."""
    z = PESSIMISM
    share = np.minimum((errors + 0.5) / rows, 1)
    spread = z * np.sqrt(share * (1 - share) / rows + z**2 / (4 * rows**2))
    upper = (share + z**2 / (2 * rows) + spread) / (1 + z**2 / rows)
    return rows * np.where(errors == 0, 1 - 0.25 ** (1 / rows), upper)


def _collapse_where_cheaper(draft: Draft, leaf_costs: Floats) -> None:
    costs = leaf_costs.tolist()
    for node in reversed(draft.reachable()):
        if node in draft.children:
            below = sum(costs[child] for child in draft.children[node])
            if costs[node] <= below + 1e-9:
                draft.collapse(node)
            else:
                costs[node] = below
