"""Held-out scores and sizes of trees on real tables. Rewrites the table in docs/accuracy.md."""

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks import report, servers

_FOLDS = 5
_GRID = {"max_depth": [3, 5, 8, 12, None], "min_samples_leaf": [1, 5, 20, 50]}


@dataclass(frozen=True)
class Table:
    name: str
    target: str
    is_regression: bool = False
    dropped: tuple[str, ...] = ()  # columns that give the target away
    identifiers: tuple[str, ...] = ()  # removed for the peers; Gainwood has to find them
    separator: str = ","


TABLES = [
    Table("titanic", "survived", identifiers=("name", "ticket", "cabin")),
    Table("penguins", "species"),
    Table("adult", "income"),
    Table("mushrooms", "type"),
    Table("bank", "y", separator=";"),
    Table("german-credit", "default"),
    Table("flchain", "death", dropped=("rownames", "chapter", "futime")),
    Table("munich-rent-2003", "rent", True, ("rentm",)),
    Table("bike-hour", "cnt", True, ("instant", "dteday", "casual", "registered")),
    Table("winequality-white", "quality", True, separator=";"),
]

# Takes all rows, target last, and which of them to learn from. Gives the others' predictions, and its leaves.
Learner = Callable[[Table, pd.DataFrame, Any], tuple[Any, float]]


def _gainwood(client: httpx.Client, table: Table, rows: pd.DataFrame, is_training: Any) -> tuple[Any, float]:
    def post(path: str, part: pd.DataFrame, **options: str) -> Any:
        return client.post(path, data=options, files={"file": part.to_csv(index=False).encode()}).json()

    task = {"task": "regression"} if table.is_regression else {}
    tree = post("/trees", rows[is_training], target=table.target, **task)
    return post(f"/trees/{tree['id']}/predict", rows[~is_training])["predictions"], tree["leaves"]


def _scikit_learn(kind: str, table: Table, rows: pd.DataFrame, is_training: Any) -> tuple[Any, float]:
    x, y = pd.get_dummies(rows.drop(columns=[table.target, *table.identifiers]), dtype=float), rows[table.target]
    tree = (DecisionTreeRegressor if table.is_regression else DecisionTreeClassifier)(random_state=0)
    boosting = HistGradientBoostingRegressor if table.is_regression else HistGradientBoostingClassifier
    search = GridSearchCV(tree, _GRID, cv=KFold(_FOLDS, shuffle=True, random_state=0), n_jobs=-1)
    model = {"default": tree, "grid": search, "boosting": boosting(random_state=0)}[kind]
    model.fit(x[is_training].to_numpy(), y[is_training])
    leaves = 0 if kind == "boosting" else getattr(model, "best_estimator_", model).get_n_leaves()
    return model.predict(x[~is_training].to_numpy()), leaves


def _rpart(table: Table, rows: pd.DataFrame, is_training: Any) -> tuple[Any, float]:
    rows = rows.drop(columns=list(table.identifiers))
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "training.csv"), Path(folder, "test.csv")
        for file, part in zip(files, (is_training, ~is_training), strict=True):
            rows[part].to_csv(file, index=False)
        script, method = Path(__file__).with_name("rpart.R"), "anova" if table.is_regression else "class"
        leaves, *guess = subprocess.check_output(["Rscript", script, *files, method], text=True).splitlines()
    return guess, int(leaves)


def _held_out(learner: Learner, table: Table, rows: pd.DataFrame) -> tuple[float, float]:
    fold, truth = np.random.default_rng(0).permutation(len(rows)) % _FOLDS, rows[table.target]
    guess, leaves = np.empty(len(rows), dtype=object), np.zeros(_FOLDS)
    for held in range(_FOLDS):
        guess[fold == held], leaves[held] = learner(table, rows, fold != held)
    if table.is_regression:
        return r2_score(truth, guess.astype(float)), float(leaves.mean())
    return accuracy_score(truth.astype(str), guess.astype(str)), float(leaves.mean())


def _read(folder: Path, table: Table) -> pd.DataFrame:
    rows = pd.read_csv(folder / f"{table.name}.csv", sep=table.separator, keep_default_na=False, na_values=["", "NA"])
    return rows[[*rows.columns.drop([table.target, *table.dropped]), table.target]]


def _cell(score: float, leaves: float) -> str:
    return f"{score:.3f}" + (f" ({leaves:,.0f})" if leaves else "")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds {', '.join(f'{table.name}.csv' for table in TABLES)}")
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch, servers.gainwood(Path(scratch)) as client:
        learners: dict[str, Learner] = {
            "Gainwood": partial(_gainwood, client),
            **({"rpart, tuned": _rpart} if shutil.which("Rscript") else {}),
            "scikit-learn, grid search": partial(_scikit_learn, "grid"),
            "scikit-learn, default": partial(_scikit_learn, "default"),
            "Gradient boosting": partial(_scikit_learn, "boosting"),
        }
        lines, results = [], []
        for table in TABLES:
            rows = _read(folder, table)
            results.append([_held_out(learner, table, rows) for learner in learners.values()])
            score = "R²" if table.is_regression else "accuracy"
            lines.append([table.name, f"{len(rows):,}", score, *(_cell(*result) for result in results[-1])])
            print(" | ".join(lines[-1]), flush=True)
    scores, leaves = np.array(results).T
    lines.append(["**Mean score (median leaves)**", "", "", *map(_cell, scores.mean(1), np.median(leaves, axis=1))])
    report.publish("accuracy.md", report.markdown_table(["Table", "Rows", "Score", *learners], lines))


if __name__ == "__main__":
    main()
