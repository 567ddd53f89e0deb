"""Run generated SQL on witness rows, and compare every column with the interpreter."""

import math
from importlib.util import find_spec
from itertools import islice
from types import SimpleNamespace
from typing import Any

from jinja2 import Environment

from id3compile.errors import VerificationError
from id3compile.model.tree import Tree
from id3compile.options import Output
from id3compile.targets.dialects import find_dialect
from id3compile.targets.registry import target_of
from id3compile.targets.sql import find_class
from id3compile.targets.sql_dbt import macro_name
from id3compile.verify.sql_rows import Job, Run, duckdb_table, sqlite_table
from id3compile.verify.witnesses import Row, Witnesses

_BATCH_CELLS = 1_000_000


def can_run(output: Output) -> bool:
    return output.dialect == "sqlite" or (output.dialect == "duckdb" and bool(find_spec("duckdb")))


def check_sql(tree: Tree, output: Output, text: str, rows: Witnesses) -> int:
    """Raise on any disagreement. Return the rows run: 0 if no engine here speaks the dialect."""
    if not can_run(output):
        return 0
    leaves = rows.leaves
    scratch = sqlite_table if output.dialect == "sqlite" else duckdb_table
    expected = {leaf: _expected(tree, output, leaf) for leaf in set(leaves)}
    remaining, size = iter(rows), _BATCH_CELLS // (len(tree.columns) + 4)
    try:
        with scratch(tree.columns, _job(tree, output, text)) as run:
            for start in range(0, len(leaves), size):
                reached = leaves[start : start + size]
                batch = list(islice(remaining, len(reached)))
                for row, leaf, found in zip(batch, reached, run(batch), strict=True):
                    compare(row, found, expected[leaf])
            # DuckDB's columns are typed, and so cannot hold these.
            for row in rows.unreadable if output.dialect == "sqlite" else ():
                _check_failure(run, row)
    except VerificationError:
        raise
    except Exception as error:
        raise VerificationError(f"The generated SQL failed when it was run: {error}") from error
    return len(rows)


def _job(tree: Tree, output: Output, text: str) -> Job:
    dialect = find_dialect(output.dialect)
    if target_of(output) == "dbt":
        macros = Environment().from_string(text, {"target": SimpleNamespace(type=dialect.name)})
        text = getattr(macros.module, macro_name(tree.label, output))()
    if not output.select_from:
        return Job(f"SELECT {text} FROM witness")
    added = filter(None, (output.prediction_column, output.rule_column, output.probability_column))
    select = f"SELECT {', '.join(map(dialect.identifier, added))} FROM"
    if output.view:
        return Job(f"{select} {dialect.table(output.view)}", output.select_from, output.view, text)
    return Job(f"{select} ({text})", output.select_from)


def _check_failure(run: Run, row: Row) -> None:
    try:
        (found,) = run([row])
    except Exception:
        return
    raise VerificationError(
        f"The generated SQL answers {found[0]!r} for {row}, which is unreadable."
    )


def _expected(tree: Tree, output: Output, place: int | None) -> tuple[Any, ...]:
    if place is None:
        return (None,) * (1 + bool(output.rule_column) + bool(output.probability_column))
    leaf = tree.leaves[place]
    values: list[Any] = [leaf.label]
    if output.rule_column:
        values.append(tree.rule_numbers[place])
    if output.probability_column:
        of = output.probability_of
        label = leaf.label if of is None else find_class(tree.classes, of)
        values.append(tree.probabilities(leaf.evidence)[label])
    return tuple(values)


def compare(row: Row, found: tuple[Any, ...], expected: tuple[Any, ...]) -> None:
    if found == expected:
        return
    for answer, wanted in zip(found, expected, strict=True):
        # SQLite may read a probability's last digit differently.
        both_floats = isinstance(answer, float) and isinstance(wanted, float)
        if not (math.isclose(answer, wanted, rel_tol=1e-15) if both_floats else answer == wanted):
            raise VerificationError(
                f"The generated SQL answers {answer!r} and the model {wanted!r} for {row}."
            )
