"""Cards on real sales and rents, sent as they were published, beside LightGBM. For docs/benchmarks.md."""

import argparse
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor

import gainwood
from benchmarks import report
from gainwood.arrays import Bools, Floats, Ints

FOLDS = 5
ADDED = ["truth", "fold", "late"]  # columns that no learner may see
_LEAST_SHARE_OF_NUMBERS = 0.8

Learner = Callable[[Bools], Floats]  # learns from the other rows, and answers for these


def held_out(learner: Learner, fold: Ints) -> Floats:
    answers = np.empty(len(fold))
    for held in range(FOLDS):
        answers[fold == held] = learner(fold == held)
    return answers


def percent_error(answers: Floats, truth: Floats) -> float:
    """The median. Answers may be in a multiple of the truth's unit, such as 万円."""
    ratios = (answers / truth)[np.isfinite(truth)]
    return float(100 * np.median(np.abs(ratios / 10 ** np.round(np.log10(np.median(ratios))) - 1)))


def _for_boosting(cells: pd.Series) -> pd.Series:
    """A column as an analyst would hand it over: dates as numbers, numbers without their units, or else categories."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    cells = cells.str.normalize("NFKC").replace("", None)
    is_date = cells.str.fullmatch(r"\d+[-/]\d+[-/]\d+.*|\d{8}T\d+", na=False)
    dates = pd.to_datetime(cells[is_date], format="mixed", dayfirst=cells.str.contains("/").any(), errors="coerce")
    days = (dates - dates.min()).dt.days.reindex(cells.index)
    numbers = pd.to_numeric(cells.str.replace(",", "").str.extract(r"^\D{0,2}?(-?\d+\.?\d*)\D{0,12}2?$")[0])
    enough = _LEAST_SHARE_OF_NUMBERS * cells.count()
    return next((read for read in (days, numbers) if read.count() > enough), cells.astype("category"))


def boosting(features: pd.DataFrame, truth: Floats) -> Learner:
    """LightGBM on the logarithm. The columns are read here, once for all folds."""
    return partial(_boosted, features.apply(_for_boosting).set_axis(range(features.shape[1]), axis=1), truth)


def _boosted(x: pd.DataFrame, truth: Floats, is_test: Bools) -> Floats:
    is_training = ~is_test & (truth > 0)
    model = LGBMRegressor(n_estimators=500, learning_rate=0.05, verbose=-1)
    return np.asarray(np.exp(model.fit(x[is_training], np.log(truth[is_training])).predict(x[is_test])))


def _card(cells: pd.DataFrame, target: str, traps: list[str], is_test: Bools) -> Floats:
    with tempfile.TemporaryDirectory() as folder:
        training, test = Path(folder, "training.csv"), Path(folder, "test.csv")
        cells[~is_test].to_csv(training, index=False)
        cells[is_test].drop(columns=target).assign(**dict.fromkeys(traps, "")).to_csv(test, index=False)
        return np.asarray(gainwood.fit(training, target, leaf_model="auto").predict(test).predictions, dtype=float)


def _lines(folder: Path) -> Iterator[list[str]]:
    for table in pd.read_csv(folder / "tables.csv", keep_default_na=False).itertuples():
        ignored, traps = ([*filter(None, names.split(";"))] for names in (table.ignore, table.traps))
        rows = pd.read_csv(folder / f"{table.name}.csv.gz", dtype=str, keep_default_na=False)
        truth, fold = pd.to_numeric(rows.truth).to_numpy(), rows.fold.astype(int).to_numpy()
        cells = rows.drop(columns=[*ADDED, *ignored], errors="ignore")
        features = cells.drop(columns=[table.target, *traps])
        learners = (partial(_card, cells, table.target, traps), boosting(features, truth))
        errors = [f"{percent_error(held_out(learner, fold), truth):.1f}%" for learner in learners]
        print(table.name, *errors, flush=True)
        yield [table.name, f"{len(rows):,}", *errors, table.source]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.prices", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="each holds tables.csv and every <name>.csv.gz")
    warnings.simplefilter("ignore")
    lines = [line for folder in parser.parse_args().folders for line in _lines(folder)]
    header = ["Median error", "Rows", "Gainwood", "LightGBM", "From"]
    report.publish("prices", report.markdown_table(header, lines))


if __name__ == "__main__":
    main()
