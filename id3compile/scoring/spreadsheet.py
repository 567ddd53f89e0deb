"""Keep text from becoming a formula when a CSV file is opened in a spreadsheet."""

import polars as pl

_FORMULA = r"^\s*[-+=@－＋＝＠]"
# Numbers, and signs on their own, can do nothing, and programs that read the file need them whole.
_HARMLESS = r"^\s*([-+]([0-9.,]+([eE][-+]?[0-9]+)?%?|inf)|[-+=]+)\s*$"


def defuse(frame: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The frame with an apostrophe before each such cell, and how many there were."""
    texts = [n for n, t in enumerate(frame.dtypes) if t in (pl.String, pl.Categorical, pl.Enum)]
    suspect = frame.select(pl.nth(texts).cast(pl.String).str.contains(_FORMULA).any())
    columns, changed = frame.get_columns(), 0
    for place, flag in zip(texts, suspect, strict=True):
        if flag.item():
            columns[place], cells = defuse_cells(columns[place].cast(pl.String))
            changed += cells
    return (pl.DataFrame(columns) if changed else frame), changed


def defuse_cells(cells: pl.Series) -> tuple[pl.Series, int]:
    risky = (cells.str.contains(_FORMULA) & ~cells.str.contains(_HARMLESS)).fill_null(False)
    if not risky.any():
        return cells, 0
    return ("'" + cells).zip_with(risky, cells).alias(cells.name), int(risky.sum())
