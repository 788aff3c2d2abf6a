"""Compile the kernels, or load them from their cache, so that no request waits for it."""

import numpy as np

from gainwood.table.schema import ColumnSchema
from gainwood.tree.cuts.resample import Resampler
from gainwood.tree.cuts.scan import Scanner
from gainwood.tree.dataset import Dataset
from gainwood.tree.fit import Plan, fit
from gainwood.tree.growth.grow import Growth
from gainwood.tree.growth.search import Search


def warm_up() -> None:
    """Every criterion has the same argument types, so one small table reaches all the machine code."""
    numbers = np.arange(24.0)
    schemas = [ColumnSchema("a", "categorical", ("x", "y", "z")), ColumnSchema("b", "numeric")]
    data = Dataset(schemas, [numbers % 3, numbers], ColumnSchema("y", "numeric"), numbers % 3 * 9 + numbers)
    for most_leaves in (None, 4):
        fit(data, Plan("squared_error", Growth(5, 100, max_leaf_nodes=most_leaves), prune="cv", folds=2))
    search = Search.of(data, "squared_error")
    Scanner(search, search.root(), "squared_error", 1).scan(5)
    resampler = Resampler(search, 1, 1, 0, lambda: None)
    resampler.p_value()
    resampler.threshold_range(0.5, None)


if __name__ == "__main__":
    warm_up()
