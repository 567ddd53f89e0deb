"""CSV files, with every cell read as text."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from id3compile.data.raw import RawTable, check_names
from id3compile.errors import DataError


def read_csv(path: Path) -> RawTable:
    _, names = next(_records(path), (0, []))
    if not names:
        raise DataError(f"{path} has no header. Its first line must name the columns.")
    check_names(names, str(path))
    try:
        frame = pl.read_csv(path, infer_schema=False, glob=False)
    except pl.exceptions.PolarsError as error:
        _check_widths(path, len(names))
        raise DataError(f"{path} is not valid CSV: {str(error).splitlines()[0]}") from None
    frame.columns = names
    if frame[:, -1].has_nulls():  # polars pads a short row without a word.
        _check_widths(path, len(names))

    def locate(rows: Sequence[int]) -> list[str]:
        lines = [line for line, _ in islice(_records(path), max(rows) + 2)]
        return [f"line {lines[row + 1]}" for row in rows]

    return RawTable(frame, str(path), locate)


def _records(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line that it starts on, which polars does not report."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file)
        line = 1
        try:
            for record in reader:
                yield line, record
                line = reader.line_num + 1
        except csv.Error as error:
            raise DataError(f"{path}, line {line}: {error}.") from None


def _check_widths(path: Path, width: int) -> None:
    for line, record in _records(path):
        if record and len(record) != width:
            raise DataError(
                f"{path}, line {line}: {len(record)} cells, but the header has {width}. "
                "Put quotes around any cell that holds a comma."
            )
