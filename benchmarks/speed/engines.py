"""Load a CSV into each engine as the typed table `t`."""

import sqlite3
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import polars as pl
import psycopg

sys.path.append(str(Path(__file__).parents[2]))

from tests.engines.servers import postgres_server


def _create(table):
    schema = pl.scan_csv(table).collect_schema()
    types = {pl.String: "TEXT", pl.Int64: "BIGINT", pl.Float64: "DOUBLE PRECISION"}
    return f"CREATE TABLE t ({', '.join(f'{name} {types[kind]}' for name, kind in schema.items())})"


@contextmanager
def _sqlite(table):
    frame = pl.read_csv(table)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(_create(table))
        slots = ", ".join("?" * frame.width)
        connection.executemany(f"INSERT INTO t VALUES ({slots})", frame.iter_rows())
        yield connection


@contextmanager
def _duckdb(table):
    with duckdb.connect() as connection:
        connection.execute(_create(table))
        connection.execute("INSERT INTO t FROM read_csv(?)", [table])
        yield connection


@contextmanager
def _postgres(table):
    with postgres_server() as url, psycopg.connect(url, autocommit=True) as connection:
        connection.execute(_create(table))
        with connection.cursor().copy("COPY t FROM STDIN (FORMAT csv, HEADER)") as copy:
            copy.write(Path(table).read_bytes())
        connection.execute("VACUUM ANALYZE t")
        # Compiling a long CASE takes longer than running it, for the peers most of all.
        connection.execute("SET jit = off")
        yield connection


ENGINES = {"sqlite": _sqlite, "duckdb": _duckdb, "postgres": _postgres}
