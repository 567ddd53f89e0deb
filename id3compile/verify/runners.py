"""Run generated text on rows. Each runner sees the text alone, never the model."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from id3compile.verify.witnesses import Row


def run_python(source: str, rows: Sequence[Row]) -> list[Any]:
    module: dict[str, Any] = {"__name__": "generated"}
    exec(compile(source, "<generated>", "exec"), module)
    return list(map(module["predict"], rows))


def run_sqlite(expression: str, rows: Sequence[Row]) -> list[Any]:
    names = list(rows[0])
    columns = ", ".join('"' + name.replace('"', '""') + '"' for name in names) or "unused"
    slots = ", ".join("?" * len(names)) or "NULL"
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE witness ({columns})")
        values = (tuple(row.values()) for row in rows)
        database.executemany(f"INSERT INTO witness VALUES ({slots})", values)
        return [answer for (answer,) in database.execute(f"SELECT {expression} FROM witness")]
