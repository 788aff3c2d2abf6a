"""Where users wait: for a card, for a command, and for a tree of many weighted classes."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import gainwood
from benchmarks import prices, servers
from benchmarks.formulas import boosted_folds
from benchmarks.results import Comparison, Figure, in_turn
from benchmarks.shapes import weighted_classes
from benchmarks.tables import Sample

_COPYING = "import sys; from pyarrow import csv; csv.write_csv(csv.read_csv(sys.argv[1]), sys.argv[2])"


def waits(sales: Path) -> Iterator[Comparison | Figure]:
    """`sales` is a table with a `price`."""
    yield _card_of_sales(sales)
    yield from _large_cards()
    yield _wide_card()
    yield from _commands()
    yield _many_classes()


def _card_of_sales(file: Path) -> Comparison:
    rows = pd.read_csv(file).drop(columns=prices.ADDED, errors="ignore")
    truth = pd.to_numeric(rows.price.astype(str).str.lstrip("£")).to_numpy()
    fold = np.random.default_rng(0).permutation(len(rows)) % prices.FOLDS
    ours, theirs = in_turn(
        partial(gainwood.fit, rows, "price", leaf_model="auto"),
        partial(prices.held_out, prices.boosting(rows.drop(columns="price"), truth), fold),
    )
    errors = (ours.result.summary.validation.median_percent_error, prices.percent_error(theirs.result, truth))
    work = f"`leaf_model=auto` on {file.name.partition('.')[0]} ({len(rows):,} rows)"
    check = "{:.1f}% and {:.1f}% median error".format(*errors)
    return Comparison(work, "Five folds of LightGBM, 500 trees", ours.seconds, theirs.seconds, at_least=1, check=check)


def _large_cards() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder, servers.gainwood(Path(folder)) as client:
        for task in ("two classes", "regression"):
            sample = Sample.draw(200_000, 16, is_regression=task == "regression")
            new = Sample.draw(20_000, 16, is_regression=sample.is_regression, seed=1)
            fit = partial(servers.upload, client, sample.as_file("csv"), {"leaf_model": "scorecard"})
            ours, theirs = in_turn(fit, partial(boosted_folds, sample))
            answers = client.post(f"{ours.result}/predict", files={"file": new.as_file("csv")}).json()["predictions"]
            check = f"{new.score(np.array(answers)):.3f} and {new.score(theirs.result.predict(new.x)):.3f} on new rows"
            work = f"Upload 200,000 × 16 as CSV and fit a card with its folds, {task}"
            yield Comparison(work, "Five folds of boosting", ours.seconds, theirs.seconds, at_least=2, check=check)


def _wide_card() -> Figure:
    sample = Sample.draw(80, 500, is_regression=True)
    started = time.process_time()
    gainwood.fit(sample.columns() | {"y": sample.y}, "y", leaf_model="scorecard")
    return Figure("Processor time of a card on 80 × 500 (one run)", time.process_time() - started, at_most=5)


def _commands() -> Iterator[Comparison]:
    sample = Sample.draw(100_000, 10)
    batch = pa.table(dict(zip(sample.names, sample.x.T.round(4), strict=True)))
    with tempfile.TemporaryDirectory() as folder:
        model, rows, scored = (Path(folder, name) for name in ("model.json", "rows.csv", "scored.csv"))
        gainwood.fit(batch.append_column("y", pa.array(sample.y)), "y", max_depth=8, folds=0).save(model)
        predict = [Path(sys.executable).with_name("gainwood"), "predict", model, rows, "-o", scored]
        peers = (
            (pa.concat_tables([batch] * 30), "pyarrow reading and writing them", [_COPYING, rows, scored], 3),
            (batch.slice(0, 5), "Importing scikit-learn and pandas", ["import sklearn.tree, pandas"], 1),
        )
        for table, against, script, most in peers:
            csv.write_csv(table, rows)
            commands = (predict, [sys.executable, "-c", *script])
            ours, theirs = in_turn(*(partial(subprocess.check_call, [*map(str, command)]) for command in commands))
            work = f"`gainwood predict` on {len(table):,} × 10 as CSV"
            yield Comparison(work, against, ours.seconds, theirs.seconds, at_most=most)


def _many_classes() -> Comparison:
    """LightGBM grows a tree for each class, so it is given the easier task of telling the upper five from the rest."""
    x, table = weighted_classes()
    options = {"objective": "binary", "num_leaves": 256, "max_depth": 8, "min_data_in_leaf": 1, "verbose": -1}
    ours, theirs = in_turn(
        partial(gainwood.fit, table, "y", weight="w", criterion="entropy", max_depth=8, folds=0),
        lambda: lightgbm.train(options, lightgbm.Dataset(x, table["y"] >= 5, weight=table["w"]), num_boost_round=1),
    )
    check = f"{ours.result.summary.leaves} and {theirs.result.dump_model()['tree_info'][0]['num_leaves']} leaves"
    work = "Fit 300,000 × 20, ten classes, weighted, entropy, depth 8"
    against = "LightGBM, one binned tree of two classes"
    return Comparison(work, against, ours.seconds, theirs.seconds, at_least=1, check=check)
