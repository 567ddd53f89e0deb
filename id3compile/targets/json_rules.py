"""Rules as JSON, described by `templates/rules.schema.json`."""

from functools import cache
from typing import Any

from id3compile.ir.conditions import Condition, OneOf
from id3compile.ir.program import Program
from id3compile.model.column import Column
from id3compile.model.storage import class_key, json_line
from id3compile.options import Output


def context(program: Program, output: Output) -> dict[str, Any]:
    write_condition = cache(lambda condition: json_line(_condition(condition)))
    return {
        "label": json_line(program.label),
        "classes": json_line(program.classes),
        "unknown": json_line(program.unknown),
        "columns": [json_line(_column(column)) for column in program.columns.values()],
        "rules": [
            (
                rule.number,
                ", ".join(map(write_condition, rule.conditions)),
                json_line(rule.label),
                json_line({class_key(label): n for label, n in rule.counts.items()}),
            )
            for rule in program.rules
        ],
    }


def _column(column: Column) -> dict[str, Any]:
    """Every accepted spelling is written out, so that a reader needs no rules of its own."""
    spellings = {text: value for text, value in column.meanings.items() if text != value}
    return {"name": column.name, "kind": column.kind, "spellings": spellings}


def _condition(condition: Condition) -> dict[str, Any]:
    test: dict[str, Any]
    if isinstance(condition, OneOf):
        test = {"not_in" if condition.negated else "in": condition.values}
    elif condition.present:
        ends = {"above": condition.above, "at_most": condition.at_most}
        test = {key: end for key, end in ends.items() if end is not None}
    else:
        test = {"in": []}
    return {"column": condition.column, **test, "missing": condition.missing}
