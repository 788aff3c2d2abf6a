"""Held-out scores and sizes on real tables, beside the peers. Rewrites the tables in docs/benchmarks.md.

Each learner's results are kept in a file of its own in `scores/`, so that it can be measured without the others.
"""

import argparse
import json
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

import gainwood
from benchmarks import cards, report
from gainwood.arrays import Floats
from gainwood.model.families import Task

_SCORES = Path(__file__).with_name("scores")
_FOLDS = 5
_BOOSTED_MODELS = 3
_HEADINGS: dict[Task, str] = {"regression": "R²", "classification": "Brier skill"}

# Takes training and test rows, target last. Gives the test rows' values or probabilities, and the model's size.
Learner = Callable[[pd.DataFrame, pd.DataFrame, Task], tuple[Floats, float]]


def _gainwood(training: pd.DataFrame, test: pd.DataFrame, task: Task, **options: Any) -> tuple[Floats, float]:
    tree = gainwood.fit(training, target=training.columns[-1], task=task, **options)
    answers = tree.predict(test)
    size = cards.numbers_in(tree) if options.get("leaf_model") == "scorecard" else tree.summary.leaves
    return answers.predictions if answers.probabilities is None else answers.probabilities[:, 1], size


def _in_r(training: pd.DataFrame, test: pd.DataFrame, task: Task, method: str = "") -> tuple[Floats, float]:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "training.csv"), Path(folder, "test.csv")]
        for file, rows in zip(files, (training, test), strict=True):
            rows.to_csv(file, index=False)
        method = method or ("anova" if task == "regression" else "class")
        printed = subprocess.check_output(["Rscript", Path(__file__).with_name("peers.R"), *files, method], text=True)
    leaves, *predicted = printed.splitlines()
    return np.array(predicted, dtype=float), int(leaves)


def _boosting(training: pd.DataFrame, test: pd.DataFrame, task: Task) -> tuple[Floats, float]:
    """The mean of a few models, each stopped early by rows of its own."""
    kind = HistGradientBoostingRegressor if task == "regression" else HistGradientBoostingClassifier
    settings = {"learning_rate": 0.05, "max_iter": 1000, "max_leaf_nodes": 16, "max_features": 0.5}
    texts = dict.fromkeys(training.select_dtypes(exclude=["number", "bool"]).columns, "category")
    x = training.astype(texts).iloc[:, :-1]
    new = test.astype(texts).iloc[:, :-1]
    predictions = []
    for seed in range(_BOOSTED_MODELS):
        model = kind(**settings, early_stopping=True, validation_fraction=0.2, n_iter_no_change=30, random_state=seed)
        model.fit(x, training.iloc[:, -1])
        predictions.append(model.predict(new) if task == "regression" else model.predict_proba(new)[:, 1])
    return np.mean(predictions, axis=0), 0


_LEARNERS: dict[str, Learner] = {
    "Scorecard": partial(_gainwood, leaf_model="scorecard"),
    "optbinning": cards.binned,
    "EBM": cards.ebm,
    "Formulas": partial(_gainwood, leaf_model="linear"),
    "Default": _gainwood,
    "Compact": partial(_gainwood, prune="compact"),
    "rpart": _in_r,
    "Cubist": partial(_in_r, method="cubist"),
    "Boosting": _boosting,
}
_ONLY_FOR_NUMBERS = {"Cubist"}
# The learners that are compared in one table, by what their size is counted in.
_BY_SIZE = {
    "numbers": ["Scorecard", "optbinning", "EBM"],
    "leaves": ["Formulas", "Default", "Compact", "rpart", "Cubist", "Boosting"],
}


def _held_out(learner: Learner, rows: pd.DataFrame, task: Task) -> tuple[float, float]:
    """The share of the target's variance that is explained on five folds, and the mean size."""
    fold = np.random.default_rng(0).permutation(len(rows)) % _FOLDS
    predicted = np.empty(len(rows))
    sizes = np.zeros(_FOLDS)
    for held in range(_FOLDS):
        predicted[fold == held], sizes[held] = learner(rows[fold != held], rows[fold == held], task)
    truth = rows.iloc[:, -1].to_numpy(float)
    return float(1 - np.mean((predicted - truth) ** 2) / truth.var()), float(sizes.mean())


def _read(file: Path, target: str, task: Task) -> pd.DataFrame:
    """A table with its target last: a number, or whether the row is of the last class."""
    rows = pd.read_csv(file, keep_default_na=False, na_values=["", "NA"])
    values = rows.pop(target)
    return rows.assign(**{target: values if task == "regression" else values == values.max()})


def _saved(learner: str) -> dict[str, list[float]]:
    """A learner's score and size on each table that it has been measured on."""
    file = _SCORES / f"{learner.lower()}.json"
    return json.loads(file.read_text()) if file.exists() else {}


def _measure(learner: str, folder: Path, tables: pd.DataFrame) -> None:
    """Save each table's result as it comes, since a peer may take an hour for all."""
    for table in tables.itertuples():
        if table.task != "regression" and learner in _ONLY_FOR_NUMBERS:
            continue
        rows = _read(folder / f"{table.name}.csv.gz", table.target, table.task)
        score, size = _held_out(_LEARNERS[learner], rows, table.task)
        results = _saved(learner) | {table.name: [round(score, 5), round(size, 1)]}
        lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(result)}" for name, result in results.items())
        (_SCORES / f"{learner.lower()}.json").write_text(f"{{\n{lines}\n}}\n")
        print(learner, table.name, _cell(score, size), flush=True)


def _cell(score: float, size: float) -> str:
    return f"{score:.3f}" + (f" ({size:,.0f})" if size else "")


def _compare(folder: Path, tables: pd.DataFrame, task: Task, unit: str) -> str:
    """The tables of one task, as Markdown. A learner is left out until it has been measured on all of them."""
    names = list(tables.name[tables.task == task])
    saved = {learner: _saved(learner) for learner in _BY_SIZE[unit]}
    columns = {learner: [each[name] for name in names] for learner, each in saved.items() if each.keys() >= {*names}}
    lines = [
        [name, f"{len(pd.read_csv(folder / f'{name}.csv.gz')):,}", *(_cell(*each[at]) for each in columns.values())]
        for at, name in enumerate(names)
    ]
    overall = (_cell(np.mean(each, axis=0)[0], np.median(each, axis=0)[1]) for each in columns.values())
    lines.append([f"**Mean (median {unit})**", "", *overall])
    return report.markdown_table([_HEADINGS[task], "Rows", *columns], lines)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds tables.csv (name, target, task) and each <name>.csv.gz")
    parser.add_argument(
        "--only", nargs="*", choices=_LEARNERS, default=list(_LEARNERS), help="measure these, and keep the others"
    )
    flags = parser.parse_args()
    warnings.simplefilter("ignore", gainwood.GainwoodWarning)
    tables = pd.read_csv(flags.folder / "tables.csv")
    for learner in flags.only:
        _measure(learner, flags.folder, tables)
    compared = (_compare(flags.folder, tables, task, unit) for unit in _BY_SIZE for task in _HEADINGS)
    report.publish("skill", "\n\n".join(compared))


if __name__ == "__main__":
    main()
