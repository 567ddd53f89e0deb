import random

import pytest

import id3compile

ROWS = 300
_draw = random.Random(0)
NOISY = {
    "size": [_draw.random() for _ in range(ROWS)],
    "y": _draw.choices("ab", k=ROWS),
}
REMARKS = [f"Seen again on day {n}." for n in range(8)]


def ignored(data, **options):
    return set(id3compile.learn(data, "y", **options).report.ignored)


@pytest.mark.parametrize(
    "cells",
    [
        list(range(1000, 1000 + ROWS)),
        _draw.sample(range(400), ROWS),
        [*range(130), *range(110), *range(60)],
        [f"C{n // 3 * 2 + n % 2}" for n in range(ROWS)],
        [*REMARKS, *REMARKS[:2] * 11, *["NA"] * 270],
        [*REMARKS, *REMARKS[:2] * 11, *[None] * 270],
    ],
    ids=["counter", "with gaps", "restarting", "codes", "remarks or NA", "remarks or blank"],
)
def test_identifiers_and_remarks_are_left_out_unless_kept(cells):
    assert ignored({"x": cells, **NOISY}) == {"x"}
    assert ignored({"x": cells, **NOISY}, keep="x") == set()


@pytest.mark.parametrize(
    "cells",
    [
        [_draw.randrange(18, 80) for _ in range(ROWS)],
        _draw.sample(range(100_000), ROWS),
        [*range(150)] * 2,
        [REMARKS[n % 5] for n in range(ROWS)],
    ],
    ids=["ages", "amounts", "side of a grid", "fixed answers"],
)
def test_useful_columns_stay(cells):
    assert ignored({"x": cells, **NOISY}) == set()


@pytest.mark.parametrize("day", [list(range(1, 15)), [f"D{n}" for n in range(1, 15)]])
def test_a_small_table_loses_its_row_numbers(day):
    assert ignored({"day": day, **{name: cells[:14] for name, cells in NOISY.items()}}) == {"day"}


def test_a_lookup_keeps_its_key_but_not_its_description():
    lookup = {
        "row": list(range(60)),
        "code": [f"K{n * 7}" for n in range(60)],
        "description": [f"The item of kind {n}" for n in range(60)],
        "active": [n % 2 == 0 for n in range(60)],
        "y": [f"depot {n * n % 11}" for n in range(60)],
    }
    assert ignored(lookup) == {"row", "description"}


def test_a_decision_table_keeps_a_key_that_seldom_recurs():
    rows = [
        {"item": f"item {n % 30}", "tier": "xz"[n // 30], "y": _draw.choice("ab")}
        for n in range(45)
    ]
    assert ignored(rows) == set()
