"""The standalone Python module."""

from typing import Any, NamedTuple

from id3compile.ir.conditions import Condition, OneOf, Range
from id3compile.ir.layout import lay_out
from id3compile.ir.program import Program, Rule
from id3compile.ir.wording import describe_conditions
from id3compile.model.column import Column, Value
from id3compile.options import Output

_LONGEST_INLINE_SET = 48


class Line(NamedTuple):
    indent: str
    test: str | None
    answer: str | None


def literal(value: Value | None) -> str:
    text = repr(value)
    if isinstance(value, str) and text[0] == "'" and '"' not in value:
        return f'"{text[1:-1]}"'
    return text


def context(program: Program, output: Output) -> dict[str, Any]:
    tests = _TestWriter(program.columns)
    lines = [
        Line(
            "    " * step.depth,
            tests.write(step.test) if step.test else None,
            None if step.kind == "open" else _answer(step.rule),
        )
        for step in lay_out(program)
    ]
    columns = program.columns.values()
    classes = {label: literal(label) for label in program.classes}
    return {
        "label": literal(program.label),
        "label_type": type(program.classes[0]).__name__,
        "abstains": program.unknown == "abstain",
        "classes": list(classes.values()),
        "columns": [(literal(column.name), column.kind) for column in columns],
        "blanks": [
            (literal(column.name), _set_literal(column.texts[None]))
            for column in columns
            if len(column.texts[None]) > 1
        ],
        "kinds": {column.kind for column in columns},
        "constants": [(name, items) for items, name in tests.constants.items()],
        "lines": lines,
        "rules": [
            (
                rule.number,
                literal(describe_conditions(rule.conditions)),
                ", ".join(f"{classes[label]}: {n}" for label, n in rule.counts.items()),
            )
            for rule in program.rules
        ],
    }


def _answer(rule: Rule | None) -> str:
    return f"{rule.number}, {literal(rule.label)}" if rule else "0, None"


def _set_literal(values: list[Any]) -> str:
    return "{" + ", ".join(map(literal, values)) + "}"


class _TestWriter:
    """Writes conditions as expressions, and collects the sets too long to write inline."""

    def __init__(self, columns: dict[str, Column]) -> None:
        self.columns = columns
        self.constants: dict[tuple[str, ...], str] = {}

    def write(self, test: Condition) -> str:
        column = self.columns[test.column]
        if isinstance(test, Range):
            return _range_test(column, test)
        if column.kind == "number":
            return self._number_membership(column, test)
        return self._text_membership(column, test)

    def _number_membership(self, column: Column, test: OneOf) -> str:
        value = _ordered_value(column)
        listed = self._membership(value, list(test.values), test.negated) if test.values else None
        if test.missing == test.negated:
            return listed or str(test.missing)
        blank = f"{'' if test.missing else 'not '}_is_missing({value})"
        return f"{listed} {'or' if test.missing else 'and'} {blank}" if listed else blank

    def _text_membership(self, column: Column, test: OneOf) -> str:
        name = literal(column.name)
        members: list[Any] = [text for value in test.values for text in column.texts[value]]
        if column.kind == "boolean":
            members = [*test.values, *members]
        tells_missing_from_unseen = test.missing != test.negated
        if tells_missing_from_unseen:
            members.append("")
        if column.holds_codes:
            value = f"str(_cell(record, {name}))"
        elif tells_missing_from_unseen:
            value = f"_cell(record, {name})"
        else:
            value = f"record[{name}]"
        return self._membership(value, members, test.negated)

    def _membership(self, value: str, members: list[Any], negated: bool) -> str:
        if len(members) == 1:
            return f"{value} {'!=' if negated else '=='} {literal(members[0])}"
        written = _set_literal(members)
        if len(written) > _LONGEST_INLINE_SET:
            items = tuple(map(literal, members))
            written = self.constants.setdefault(items, f"_GROUP_{len(self.constants) + 1}")
        return f"{value} {'not in' if negated else 'in'} {written}"


def _ordered_value(column: Column) -> str:
    name = literal(column.name)
    if column.kind == "date":
        return f"_date(record, {name})"
    # An inline float() is fastest, but a blank makes it raise, which is slow where they are common.
    return f"_number(record, {name})" if column.spellings else f"float(record[{name}])"


def _range_test(column: Column, test: Range) -> str:
    """A missing number reads as NaN, which fails every comparison; a missing date reads as ""."""
    value = _ordered_value(column)
    if test.above is None and test.at_most is None:
        if test.present == test.missing:
            return str(test.missing)
        return f"{'' if test.missing else 'not '}_is_missing({value})"
    above, at_most = (None if t is None else literal(t) for t in (test.above, test.at_most))
    if above and at_most:
        inside = f"{above} < {value} <= {at_most}"
    else:
        inside = f"{value} > {above}" if above else f"{value} <= {at_most}"
    if column.kind == "date" and not test.missing:
        return f"not _is_missing({value}) and {inside}"
    if not test.missing:
        return inside
    if column.kind == "date" or (above and at_most):
        return f"_is_missing({value}) or {inside}"
    return f"not {value} <= {above}" if above else f"not {value} > {at_most}"
