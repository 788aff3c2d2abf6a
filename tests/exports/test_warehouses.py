"""SQL for MySQL, run on MariaDB; and for Spark, BigQuery and Snowflake, parsed by sqlglot.

With PySpark installed, Spark's is run too.
"""

import importlib.util
import math
from datetime import date, datetime, timedelta

import numpy as np
import pytest
import sqlglot
from pytest import approx

import gainwood

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

TOWNS = ["O'Neil", "back\\slash\\", "Ito", "ITO", "Itó", 'two\n"lines"', "${x}", "は", "ば", "?"]
TYPES = {"floor area": "DOUBLE", "the town": "TEXT", "lift": "BOOLEAN", "built": "DATE", "seen": "DATETIME(3)"}


def table(rows, seed):
    random = np.random.default_rng(seed)
    size, town, lift, days, hours = (random.integers(most, size=rows) for most in (100, len(TOWNS), 2, 3000, 900))
    columns = [
        np.where(size % 20, size / 7, -9).tolist(),
        [TOWNS[at] for at in town],
        (lift == 1).tolist(),
        [date(2010, 1, 1) + timedelta(days=int(count)) for count in days],
        [datetime(2024, 3, 1) + timedelta(hours=int(count), milliseconds=250) for count in hours],
    ]
    columns = [[None if random.random() < 0.05 else cell for cell in cells] for cells in columns]
    total = size / 30 + town % 3 + lift + days / 1000 + hours / 400 + random.normal(0, 0.2, rows)
    return dict(zip(TYPES, columns, strict=True)), total


@pytest.fixture(scope="module", params=["constant", "linear", "scorecard", "odds"])
def tree(request):
    columns, total = table(800, 0)
    options = (
        {"leaf_model": request.param, "max_leaf_nodes": 40} if request.param != "odds" else {"leaf_model": "scorecard"}
    )
    target = np.where(total > 6, "it's\\dear", "cheap") if request.param == "odds" else total
    return gainwood.fit(columns | {"y": target}, "y", missing_values=[-9, "?"], folds=0, **options)


def assert_agrees(tree, rows, answers_of):
    predicted = tree.predict(rows)
    assert answers_of() == approx(predicted.predictions.tolist(), abs=1e-6)
    assert answers_of(output="leaf_id") == predicted.leaf_ids.tolist()
    if tree.summary.classes:
        assert answers_of(output="probability") == approx(predicted.probabilities[:, -1], abs=1e-6)


@pytest.mark.parametrize("mode, raw", [("", False), ("NO_BACKSLASH_ESCAPES,ANSI_QUOTES", True)])
def test_mariadb_agrees(tree, mariadb, mode, raw):
    rows, _ = table(300, 1)
    columns = ", ".join(f"`{name.replace('`', '``')}` {kind}" for name, kind in TYPES.items())
    mariadb.execute("SET sql_mode = ''")
    mariadb.execute(f"CREATE OR REPLACE TABLE t (n INTEGER, {columns})")
    mariadb.executemany(
        "INSERT INTO t VALUES (%s, %s, %s, %s, %s, %s)", list(zip(range(300), *rows.values(), strict=True))
    )
    mariadb.execute("SET sql_mode = %s", [mode])

    def answers_of(**options):
        mariadb.execute(f"SELECT {tree.sql(dialect='mysql', table='t', raw=raw, **options)} FROM t ORDER BY n")
        return [answer for (answer,) in mariadb.fetchall()]

    assert_agrees(tree, rows, answers_of)


@pytest.mark.parametrize("dialect", ["spark", "bigquery", "snowflake"])
def test_names_are_columns_and_texts_are_whole(tree, dialect):
    parsed = sqlglot.parse_one(tree.sql(dialect=dialect, raw=False), read=dialect)
    tested = {feature.name for feature in tree.summary.features if feature.tested}
    assert {column.name for column in parsed.find_all(sqlglot.exp.Column)} == tested
    listed = {item.this for test in parsed.find_all(sqlglot.exp.In) for item in test.expressions if item.is_string}
    assert len(listed) > 2 and {text.replace("\\u0024", "$") for text in listed} <= {*TOWNS, "-9"}


if importlib.util.find_spec("pyspark"):

    def test_spark_agrees(tree):
        from pyspark.sql import SparkSession

        spark = SparkSession.builder.master("local[1]").config("spark.sql.session.timeZone", "UTC")
        spark = spark.config("spark.driver.host", "127.0.0.1").config("spark.ui.enabled", "false").getOrCreate()
        rows, _ = table(300, 1)
        rows["floor area"][0] = math.nan
        spark.createDataFrame(list(zip(*rows.values(), strict=True)), list(TYPES)).createOrReplaceTempView("t")

        def answers_of(**options):
            return [
                answer for (answer,) in spark.sql(f"SELECT {tree.sql(dialect='spark', **options)} FROM t").collect()
            ]

        assert_agrees(tree, rows, answers_of)
