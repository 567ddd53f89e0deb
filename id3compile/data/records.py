"""Records, which each name their own cells, as columns."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

from id3compile.data.limits import MOST_IMPLIED_CELLS
from id3compile.data.names import check_names, folded
from id3compile.errors import DataError

_Records = Sequence[Mapping[Any, Any]]


def record_columns(
    records: _Records, origin: str, place: Callable[[int, Any], str]
) -> dict[str, list[Any]]:
    """An absent key is a blank cell. `place` says where a row's key stands, as "line 3"."""
    uses = Counter(chain.from_iterable(records))
    check_names([str(key) for key in uses], origin)
    if len(uses) * len(records) - 10 * uses.total() > MOST_IMPLIED_CELLS:
        raise DataError(
            f"{origin} has {len(uses):,} different keys, and its records leave out over "
            f"{MOST_IMPLIED_CELLS:,} cells. A key names a column, so records must share them."
        )
    if found := _misspelling(records, uses):
        row, wrong, right = found
        raise DataError(
            f"{origin}, {place(row, wrong)}: this record has {wrong!r} where others have "
            f"{right!r}. Correct it or, if both are columns, give the record both keys."
        )
    return {str(key): [record.get(key) for record in records] for key in uses}


def _misspelling(records: _Records, uses: Counter[Any]) -> tuple[int, Any, Any] | None:
    """A row with a rare key in place of a usual one, and the two keys."""
    rare = {key for key, n in uses.items() if n <= max(1, len(records) // 10)}
    usual = [key for key, n in uses.items() if len(records) <= 2 * n < 2 * len(records)]
    if not rare or not usual:
        return None
    from difflib import get_close_matches

    spelled = {folded(str(key)): key for key in usual}
    for wrong in (key for key in reversed(uses) if key in rare):
        rows = [row for row, record in enumerate(records) if wrong in record]
        # If one record has a key to itself and alone lacks another, they need not look alike.
        swapped = [key for key in usual if uses[wrong] == 1 and uses[key] == len(records) - 1 > 2]
        alike = [spelled[s] for s in get_close_matches(folded(str(wrong)), spelled, cutoff=0.75)]
        for right in (*alike, *swapped):
            if right != wrong and not any(right in records[row] for row in rows):
                return rows[-1], wrong, right
    return None
