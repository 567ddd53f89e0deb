"""Conditions as plain words."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from id3compile.ir.conditions import Condition, OneOf, Range
from id3compile.model.column import Value
from id3compile.model.nested import format_threshold

_PLAIN = re.compile(r"[\w.+/%-]+( [\w.+/%-]+)*")
_KEYWORDS = re.compile(r"\b(and|or|missing)\b")


@lru_cache(maxsize=4096, typed=True)
def describe_value(value: Value) -> str:
    """Text is quoted only where it could be misread."""
    if not isinstance(value, str):
        return str(value).lower()
    if _PLAIN.fullmatch(value) and not _KEYWORDS.search(value):
        return value
    return json.dumps(value, ensure_ascii=not value.isprintable())


@lru_cache(maxsize=4096)
def describe_condition(condition: Condition) -> str:
    name = describe_value(condition.column)
    if isinstance(condition, OneOf):
        test = _describe_values(name, condition) if condition.values else None
        any_value = condition.negated
    else:
        test = _describe_range(name, condition)
        any_value = condition.present
    if test is None and any_value:
        return f"{name} is anything" if condition.missing else f"{name} is not missing"
    if test is None:
        return f"{name} is missing" if condition.missing else f"{name} is nothing"
    return f"({test} or missing)" if condition.missing else test


def describe_conditions(conditions: Iterable[Condition]) -> str:
    return " and ".join(map(describe_condition, conditions)) or "always"


def _describe_values(name: str, condition: OneOf) -> str:
    listed = ", ".join(map(describe_value, condition.values))
    if len(condition.values) == 1:
        return f"{name} {'!=' if condition.negated else '='} {listed}"
    return f"{name} {'not in' if condition.negated else 'in'} {{{listed}}}"


def _describe_range(name: str, condition: Range) -> str | None:
    above, at_most = condition.above, condition.at_most
    if at_most is None:
        return None if above is None else f"{name} > {format_threshold(above)}"
    low = "" if above is None else f"{format_threshold(above)} < "
    return f"{low}{name} <= {format_threshold(at_most)}"
