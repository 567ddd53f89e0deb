"""Run JSON rules as their schema describes, trying every rule on every row."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import or_
from typing import Any

from id3compile.errors import VerificationError
from id3compile.verify.witnesses import Row


class _ColumnIndex:
    """Sets of rows, held as the bits of an integer, by the value of one column."""

    def __init__(self, column: dict[str, Any], rows: Sequence[Row]) -> None:
        places: dict[Any, list[int]] = {}
        for place, row in enumerate(rows):
            places.setdefault(row[column["name"]], []).append(place)
        self.by_value: dict[Any, int] = {}
        for raw, found in places.items():
            bits = bytearray(found[-1] // 8 + 1)
            for place in found:
                bits[place >> 3] |= 1 << (place & 7)
            value = _read(column, raw)
            self.by_value[value] = self.by_value.get(value, 0) | int.from_bytes(bits, "little")
        self.missing = self.by_value.pop(None, 0)
        self.present = ((1 << len(rows)) - 1) ^ self.missing
        self.values = sorted(self.by_value) if column["kind"] in ("number", "date") else []
        self.up_to = list(accumulate(map(self.by_value.__getitem__, self.values), or_, initial=0))

    def meeting(self, condition: dict[str, Any]) -> int:
        rows = self.present
        if "in" in condition:
            rows &= self._among(condition["in"])
        if "not_in" in condition:
            rows &= ~self._among(condition["not_in"])
        if "above" in condition:
            rows &= ~self.up_to[bisect_right(self.values, condition["above"])]
        if "at_most" in condition:
            rows &= self.up_to[bisect_right(self.values, condition["at_most"])]
        return rows | self.missing if condition["missing"] else rows

    def _among(self, values: list[Any]) -> int:
        rows = 0
        for value in values:
            rows |= self.by_value.get(value, 0)
        return rows


def _read(column: dict[str, Any], raw: Any) -> Any:
    if raw is None or raw != raw:
        return None
    if column["kind"] == "text":
        raw = str(raw)
    value = column["spellings"].get(raw, raw)
    if value is None:
        return None
    if column["kind"] == "number":
        return number if (number := float(value)) == number else None
    return str(value)[:10] if column["kind"] == "date" else value


def run_json_rules(text: str, rows: Sequence[Row]) -> list[Any]:
    document = json.loads(text)
    indexes = {column["name"]: _ColumnIndex(column, rows) for column in document["columns"]}
    answers: list[Any] = [None] * len(rows)
    for rule in document["rules"]:
        matched = (1 << len(rows)) - 1
        for condition in rule["when"]:
            matched &= indexes[condition["column"]].meeting(condition)
        while matched:
            place = matched.bit_length() - 1
            matched ^= 1 << place
            if answers[place] is not None:
                raise VerificationError(f"rule {rule['rule']} and another both match {rows[place]}")
            answers[place] = rule["then"]
    return answers
