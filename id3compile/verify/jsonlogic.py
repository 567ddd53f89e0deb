"""Run JsonLogic as its reference implementation does, for the operations that rules need."""

import json
import math
import operator
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from id3compile.verify.runners import Answers, Questions, ask_each
from id3compile.verify.witnesses import Row

_Evaluate = Callable[[Row], Any]

_NUMBER = re.compile(r"[-+]?(Infinity|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)", re.ASCII)


def run_jsonlogic(text: str, questions: Questions) -> Answers:
    evaluate = _compile(json.loads(text))
    return {asked: ask_each(evaluate, questions[asked]) for asked in ("label", "refusal")}


def _compile(logic: Any) -> _Evaluate:
    if not isinstance(logic, dict):
        return lambda row: logic
    ((name, given),) = logic.items()
    arguments = given if isinstance(given, list) else [given]
    if name == "var":
        key, default = [*arguments, None][:2]
        return lambda row: row.get(key, default)
    if name == "in":
        item, listed = _compile(arguments[0]), set(map(_identity, arguments[1]))
        return lambda row: _identity(item(row)) in listed
    parts = [*map(_compile, arguments)]
    if name in _LAZY:
        lazy = _LAZY[name]
        return lambda row: lazy(parts, row)
    operation = _OPERATIONS.get(name) or _unknown(name)
    return lambda row: operation(*[part(row) for part in parts])


def _unknown(name: str) -> Callable[..., Any]:
    def fail(*values: Any) -> None:
        raise ValueError(f"Unrecognized operation {name}")

    return fail


def _if(parts: list[_Evaluate], row: Row) -> Any:
    for place in range(0, len(parts) - 1, 2):
        if _truthy(parts[place](row)):
            return parts[place + 1](row)
    return parts[-1](row) if len(parts) % 2 else None


def _first_that_is(wanted: bool) -> Callable[[list[_Evaluate], Row], Any]:
    def evaluate(parts: list[_Evaluate], row: Row) -> Any:
        value = None
        for part in parts:
            if _truthy(value := part(row)) == wanted:
                break
        return value

    return evaluate


def _truthy(value: Any) -> bool:
    return bool(value and value == value)


def _identity(value: Any) -> Any:
    """Equal where `===` holds: true is not 1, and NaN is not itself."""
    if isinstance(value, bool):
        return (value,)
    return value if value == value else object()


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value).removesuffix(".0")


def _number(value: Any) -> float:
    if not isinstance(value, str):
        return float(value or 0)
    text = value.strip() or "0"
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def _leading_number(value: Any) -> float:
    match = _NUMBER.match(_text(value).strip())
    return float(match[0]) if match else math.nan


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[..., bool]:
    def holds(left: Any, right: Any) -> bool:
        if isinstance(left, str) and isinstance(right, str):
            return compare(left, right)
        return compare(_number(left), _number(right))

    return lambda *values: all(holds(*pair) for pair in pairwise(values))


_LAZY = {"if": _if, "and": _first_that_is(False), "or": _first_that_is(True)}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "===": lambda left, right: _identity(left) == _identity(right),
    "!==": lambda left, right: _identity(left) != _identity(right),
    "<": _ordered(operator.lt),
    "<=": _ordered(operator.le),
    ">": _ordered(operator.gt),
    ">=": _ordered(operator.ge),
    "!": lambda value: not _truthy(value),
    "+": lambda *values: sum(map(_leading_number, values)),
    "-": lambda left, right: _number(left) - _number(right),
    "%": lambda left, right: _number(left) % _number(right),
    "cat": lambda *values: "".join(_text(value) for value in values if value is not None),
    "substr": lambda value, start, length: _text(value)[start : start + length],
}
