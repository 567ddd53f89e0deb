"""A table's cells as atoms, so that its rows can follow the walk."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from id3compile.behaviour.diagram import Question
from id3compile.behaviour.domain import Domain
from id3compile.data.names import find_name
from id3compile.data.raw import RawTable
from id3compile.errors import DataError


class TableAtoms:
    def __init__(self, raw: RawTable, domains: Mapping[str, Domain], lenient: bool) -> None:
        self.rows = np.arange(len(raw))
        self.atoms: dict[str, NDArray[Any]] = {}
        names = dict.fromkeys(raw.names)
        for name, domain in domains.items():
            if lenient and name not in names:
                self.atoms[name] = np.full(len(raw), domain.unreadable)
                continue
            raw.check_flat(heading := find_name(name, names, raw.origin))
            cells = raw.frame.get_column(heading)
            atoms = self.atoms[name] = _find_atoms(domain, cells)
            if not lenient and self.holds(name, domain.unreadable):
                row = int((atoms == domain.unreadable).argmax())
                kinds = " or a ".join(sorted(domain.kinds))
                raise DataError(
                    f"{raw.place(row)}, column {name!r}: {cells[row]!r} is not a {kinds}."
                )

    def holds(self, name: str, atom: int) -> bool:
        return bool((self.atoms[name] == atom).any())

    def divide(self, rows: NDArray[Any], question: Question) -> dict[int, NDArray[Any]]:
        pieces = np.searchsorted(question.starts, self.atoms[question.column].take(rows), "right")
        branches = np.take(question.branches, pieces - 1)
        if len(question.branches) <= 8:
            shares = {branch: rows.compress(branches == branch) for branch in question.branches}
            return {branch: share for branch, share in shares.items() if len(share)}
        order = branches.argsort(kind="stable")
        taken, firsts = np.unique(branches.take(order), return_index=True)
        return dict(zip(taken.tolist(), np.split(rows.take(order), firsts)[1:], strict=True))


def _find_atoms(domain: Domain, cells: pl.Series) -> NDArray[Any]:
    """Plain numbers are placed all at once; each other distinct cell is read as a model would."""
    atoms = np.zeros(len(cells), np.int32)
    special = np.ones(len(cells), bool)
    if domain.kinds == {"number"} and (cells.dtype.is_numeric() or cells.dtype == pl.String):
        numbers = cells.cast(pl.Float64, strict=False).to_numpy()
        atoms[:] = np.take(domain.intervals, np.searchsorted(domain.cuts["number"], numbers))
        columns = domain.columns.values()
        named = [value for c in columns for value in (*c.categories, *c.blank_values)]
        special = np.isnan(numbers) | np.isin(numbers, named)
        if cells.dtype == pl.String:
            spelled = cells.is_in([text for column in columns for text in column.spellings])
            special |= spelled.fill_null(True).to_numpy()
    cells = cells.filter(special)
    if len(cells):
        distinct = cells.unique()
        codes = cells.replace_strict(distinct, pl.int_range(len(distinct), eager=True))
        found = (domain.find(cell) for cell in distinct)
        places = [domain.unreadable if place is None else place for place in found]
        atoms[special] = np.take(places, codes.to_numpy())
    return atoms
