"""SQL dialects, each a record of how it differs."""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from id3compile.errors import Id3Error, suggest
from id3compile.model.nested import format_threshold


class Dialect(NamedTuple):
    name: str
    identifier_quote: str = '"'
    # A column as text that compares exactly.
    as_text: str = "CAST({} AS TEXT)"
    as_date: str = "CAST({} AS DATE)"
    date_literal: str = "DATE '{}'"
    # A literal that makes its comparison one of float64s.
    number_literal: Callable[[float], str] = lambda n: f"CAST({n!r} AS DOUBLE PRECISION)"
    # True of a NaN, which these engines put above every number.
    is_nan: str | None = "{} = CAST('NaN' AS DOUBLE PRECISION)"
    # Whether a column of numbers may hold text, which also sorts above every number.
    loosely_typed: bool = False
    booleans: tuple[str, str] = ("FALSE", "TRUE")


def _sqlite_number(number: float) -> str:
    """SQLite rounds some decimals to the wrong float; those are spelled as exact arithmetic."""
    written = format_threshold(number)
    decimal = Decimal(written)
    _, digits, exponent = decimal.as_tuple()
    error_in_ulps = abs(Fraction(decimal) - Fraction(number)) / Fraction(math.ulp(number))
    if len(digits) > 15 or abs(int(exponent)) > 22 or error_in_ulps > Fraction(499, 1000):
        mantissa, power = math.frexp(number)
        written, power = f"{int(mantissa * 2**53)}.0", power - 53
        while power:
            step = min(abs(power), 62)
            written += f" {'*' if power > 0 else '/'} {2**step}"
            power -= step if power > 0 else -step
    return f"CAST({written} AS REAL)"


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect(
            "sqlite",
            identifier_quote="`",
            as_text="CAST({} AS TEXT) COLLATE BINARY",
            as_date="substr({}, 1, 10)",
            date_literal="'{}'",
            number_literal=_sqlite_number,
            is_nan=None,
            loosely_typed=True,
        ),
        Dialect(
            "duckdb",
            number_literal=lambda n: repr(n) if "e" in repr(n) else f"{format_threshold(n)}e0",
            is_nan="isnan({})",
        ),
        Dialect("postgres"),
    )
}


def find_dialect(name: str) -> Dialect:
    if name not in DIALECTS:
        raise Id3Error(f"There is no dialect {name!r}. {suggest(name, DIALECTS)}")
    return DIALECTS[name]
