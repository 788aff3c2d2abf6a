import getpass
import sqlite3
import subprocess
import tempfile
from itertools import count

import duckdb
import psycopg
import pymysql
import pytest

from gainwood.exports.sql.dialects import DIALECTS
from tests.support.programs import installed, listening
from tests.support.server import free_port

TYPES = {
    "rooms": "DOUBLE PRECISION",
    'size "m2"': "DOUBLE PRECISION",
    "town": "TEXT",
    "lift": "BOOLEAN",
    "built": "DATE",
    "seen": "TIMESTAMP",
    "zone": "INTEGER",
}


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def run_sql(request):
    """Works an expression out for rows of the `mixed` table, in each database."""
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").new_database()
        connection = psycopg.connect(url, cursor_factory=psycopg.RawCursor)
    else:
        connection = {"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")
    cursor = connection.cursor()
    mark = "?" if request.param == "sqlite" else "$"

    def run(sql, rows):
        columns = ", ".join('"' + name.replace('"', '""') + f'" {kind}' for name, kind in TYPES.items())
        cursor.execute(f"CREATE TABLE t (n INTEGER, {columns})")
        rows = [row | {"seen": row["seen"] and row["seen"].replace("T", " ")} for row in rows]
        # One statement, since DuckDB takes seconds over one for each row.
        numbers = count(1)
        marks = [", ".join(f"{mark}{next(numbers)}" for _ in range(len(TYPES) + 1)) for _ in rows]
        cells = [cell for n, row in enumerate(rows) for cell in (n, *row.values())]
        cursor.execute(f"INSERT INTO t VALUES ({'), ('.join(marks)})", cells)
        return [row[0] for row in cursor.execute(f"SELECT {sql} FROM t ORDER BY n").fetchall()]

    run.dialect = request.param
    yield run
    connection.close()


@pytest.fixture(scope="session")
def mariadb():
    server, install = (installed(name, "mariadb-server") for name in ("mariadbd", "mariadb-install-db"))
    with tempfile.TemporaryDirectory(prefix="gainwood-mariadb-") as folder:
        flags = [
            "--no-defaults",
            f"--datadir={folder}/data",
            f"--user={getpass.getuser()}",
            "--innodb-log-file-size=4M",
        ]
        subprocess.run([install, *flags, "--skip-test-db"], check=True, capture_output=True)
        port = free_port()
        flags += [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket", "--skip-grant-tables"]
        with (
            listening([server, *flags], port, stderr=subprocess.DEVNULL),
            pymysql.connect(host="127.0.0.1", port=port) as connection,
        ):
            cursor = connection.cursor()
            cursor.execute("CREATE DATABASE test CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci")
            cursor.execute("USE test")
            yield cursor


class Database:
    def __init__(self, name, cursor):
        self.name, self.cursor = name, cursor

    def load(self, columns, types=None):
        """Columns of text, as the table t. Some may be held in other `types`."""
        dialect = DIALECTS[self.name]
        declared = (f"{dialect.identifier(name)} {(types or {}).get(name, 'TEXT')}" for name in columns)
        self.cursor.execute("DROP TABLE IF EXISTS t")
        self.cursor.execute(f"CREATE TABLE t (n INTEGER, {', '.join(declared)})")
        rows = (
            f"({n}, {', '.join('NULL' if cell is None else dialect.text(cell) for cell in row)})"
            for n, row in enumerate(zip(*columns.values(), strict=True))
        )
        self.cursor.execute(f"INSERT INTO t VALUES {', '.join(rows)}")

    def run(self, sql, where="1 = 1"):
        self.cursor.execute(f"SELECT {sql} FROM (SELECT * FROM t WHERE {where}) AS t ORDER BY n")
        return [answer for (answer,) in self.cursor.fetchall()]


@pytest.fixture(scope="module", params=["duckdb", "postgresql", "sqlite", "mysql"])
def database(request):
    if request.param == "mysql":
        yield Database("mysql", request.getfixturevalue("mariadb"))
        return
    if request.param == "postgresql":
        connection = psycopg.connect(request.getfixturevalue("postgres").new_database(), autocommit=True)
    else:
        connection = {"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")
    yield Database(request.param, connection.cursor())
    connection.close()
