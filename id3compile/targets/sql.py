"""The SQL CASE expression."""

from typing import Any, NamedTuple

from id3compile.ir.conditions import Condition, OneOf, Range
from id3compile.ir.layout import lay_out
from id3compile.ir.program import Program
from id3compile.model.column import Column, Label
from id3compile.model.tree import Threshold
from id3compile.options import Output
from id3compile.targets.dialects import Dialect, find_dialect


class Line(NamedTuple):
    kind: str
    indent: str
    test: str | None
    answer: str


def context(program: Program, output: Output) -> dict[str, Any]:
    sql = SqlWriter(find_dialect(output.dialect), program.columns)
    lines = [Line("when", "", test, failure) for test, failure in sql.guards()]
    lines += [
        Line(
            step.kind,
            "  " * step.depth,
            sql.test(step.test) if step.test else None,
            sql.label(step.rule.label) if step.rule else "NULL",
        )
        for step in lay_out(program)
    ]
    return {"dialect": output.dialect, "lines": lines}


class SqlWriter:
    def __init__(self, dialect: Dialect, columns: dict[str, Column]) -> None:
        self.dialect = dialect
        self.columns = columns

    def identifier(self, name: str) -> str:
        quote = self.dialect.identifier_quote
        return quote + name.replace(quote, quote * 2) + quote

    def text(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def label(self, label: Label) -> str:
        if isinstance(label, bool):
            return self.dialect.booleans[label]
        return self.text(label) if isinstance(label, str) else str(label)

    def guards(self) -> list[tuple[str, str]]:
        """Tests for unreadable values that the engine would let pass, each with a failure."""
        if not self.dialect.loosely_typed:
            return []
        guards = []
        for column in self.columns.values():
            name = self.identifier(column.name)
            if column.kind == "number":
                unreadable = f"{name} > CAST(9e999 AS REAL)"
            elif column.kind == "date":
                unreadable = f"date(substr({name}, 1, 10), '+0 days') IS NOT substr({name}, 1, 10)"
            else:
                continue
            # SQLite has no RAISE outside triggers, but quotes a bad JSON path in its error.
            message = self.text(f"column {column.name} is not a {column.kind}: ")
            test = f"{unreadable} AND NOT {self._blank(column)}"
            guards.append((test, f"json_extract('0', {message} || {name})"))
        return guards

    def test(self, test: Condition) -> str:
        """True or else false or NULL, which a WHEN treats alike."""
        column = self.columns[test.column]
        if isinstance(test, OneOf) and column.kind != "number":
            return self._text_test(column, test)
        name, blank = self.identifier(column.name), self._blank(column)
        if isinstance(test, Range):
            parts, any_value = self._bounds(column, test), test.present
            passes_blanks = test.at_most is None or column.kind == "date"
        else:
            parts, any_value = self._number_membership(name, test), test.negated
            passes_blanks = True
        if test.missing:
            if not parts and any_value:
                return "1 = 1"
            inside = [" AND ".join(parts)] if parts else []
            return " OR ".join([*inside, f"{name} IS NULL", *filter(None, [blank])])
        if not parts:
            parts = [f"{name} IS NOT NULL" if any_value else "1 = 0"]
        return " AND ".join([*parts, f"NOT {blank}"] if blank and passes_blanks else parts)

    def _blank(self, column: Column) -> str | None:
        """A test for a missing number or date that is not NULL."""
        name = self.identifier(column.name)
        if self.dialect.loosely_typed:
            return _among(name, [self.text(text) for text in column.texts[None]], False)
        if column.kind == "number" and self.dialect.is_nan:
            return self.dialect.is_nan.format(name)
        return None

    def _bounds(self, column: Column, test: Range) -> list[str]:
        value = self.identifier(column.name)
        if column.kind == "date":
            value = self.dialect.as_date.format(value)
        ends = ((">", test.above), ("<=", test.at_most))
        return [f"{value} {sign} {self._threshold(end)}" for sign, end in ends if end is not None]

    def _threshold(self, threshold: Threshold) -> str:
        if isinstance(threshold, str):
            return self.dialect.date_literal.format(threshold)
        return self.dialect.number_literal(threshold)

    def _number_membership(self, name: str, test: OneOf) -> list[str]:
        if self.dialect.loosely_typed and len(test.values) > 1:
            name = f"CAST({name} AS REAL)"  # Unlike =, IN converts nothing.
        literals = [self.dialect.number_literal(float(value)) for value in test.values]
        return [_among(name, literals, test.negated)] if literals else []

    def _text_test(self, column: Column, test: OneOf) -> str:
        name = self.identifier(column.name)
        texts = [text for value in test.values for text in column.texts[value]]
        if test.missing != test.negated:
            texts += column.texts[None]
        if not texts:
            return "1 = 1" if test.missing else "1 = 0"
        listed = _among(self.dialect.as_text.format(name), [*map(self.text, texts)], test.negated)
        return f"{listed} OR {name} IS NULL" if test.missing else listed


def _among(value: str, literals: list[str], negated: bool) -> str:
    if len(literals) == 1:
        return f"{value} {'<>' if negated else '='} {literals[0]}"
    return f"{value} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"
