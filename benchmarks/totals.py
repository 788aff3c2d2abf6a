"""Cards for counts and costs, beside a GLM and LightGBM with the same objective. For docs/benchmarks.md."""

import argparse
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.linear_model import TweedieRegressor
from sklearn.metrics import mean_tweedie_deviance

import gainwood
from benchmarks import report
from benchmarks.prices import FOLDS, held_out
from gainwood.arrays import Bools, Floats


@dataclass(frozen=True)
class _Table:
    rows: pd.DataFrame
    target: str
    power: float  # Tweedie's
    exposure: str | None = None

    @property
    def weights(self) -> Floats:
        return np.ones(len(self.rows)) if self.exposure is None else np.asarray(self.rows[self.exposure])

    @property
    def rates(self) -> Floats:
        return np.asarray(self.rows[self.target] / self.weights)

    @property
    def numbers(self) -> pd.DataFrame:
        """The features, standardised, with a column for each category."""
        features = self.rows.drop(columns=[self.target, self.exposure or self.target])
        numbers = pd.get_dummies(features, dtype=float)
        return (numbers - numbers.mean()) / numbers.std()


def _card(table: _Table, is_test: Bools) -> Floats:
    rows = table.rows[~is_test]
    card = gainwood.fit(rows, target=table.target, exposure=table.exposure, leaf_model="scorecard", estimate="mean")
    return np.asarray(card.predict(table.rows[is_test]).predictions)


def _peer(make: Callable[[float], TweedieRegressor | LGBMRegressor]) -> Callable[[_Table, Bools], Floats]:
    def answers(table: _Table, is_test: Bools) -> Floats:
        numbers = table.numbers.to_numpy()
        model = make(table.power).fit(numbers[~is_test], table.rates[~is_test], sample_weight=table.weights[~is_test])
        return np.asarray(model.predict(numbers[is_test]))

    return answers


_LEARNERS = {
    "Scorecard": _card,
    "GLM": _peer(lambda power: TweedieRegressor(power=power, link="log", alpha=1e-3, max_iter=1000)),
    "LightGBM": _peer(lambda power: LGBMRegressor(objective="tweedie", tweedie_variance_power=power, verbose=-1)),
}


def _scores(table: _Table) -> list[str]:
    """Each learner's held-out deviance, and its answers' total over the truth's."""
    fold = np.random.default_rng(0).permutation(len(table.rows)) % FOLDS
    cells = []
    for learner in _LEARNERS.values():
        answers = np.maximum(held_out(partial(learner, table), fold), 1e-9)
        deviance = mean_tweedie_deviance(table.rates, answers, sample_weight=table.weights, power=table.power)
        cells.append(f"{deviance:.4g} ({answers @ table.weights / (table.rates @ table.weights):.2f})")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.totals", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds medical-costs.csv, motor-claims.csv and bike-hour.csv")
    folder = parser.parse_args().folder
    warnings.simplefilter("ignore")
    hires = pd.read_csv(folder / "bike-hour.csv").drop(columns=["instant", "dteday", "casual", "registered"])
    tables = {
        "medical-costs": _Table(pd.read_csv(folder / "medical-costs.csv"), "med", 1.5),
        "motor-claims": _Table(pd.read_csv(folder / "motor-claims.csv"), "Clm_Count", 1, "Exp_weights"),
        "bike-hour": _Table(hires, "cnt", 1),
    }
    lines = [[name, f"{len(table.rows):,}", table.power, *_scores(table)] for name, table in tables.items()]
    report.publish("totals", report.markdown_table(["Deviance", "Rows", "Power", *_LEARNERS], lines))


if __name__ == "__main__":
    main()
