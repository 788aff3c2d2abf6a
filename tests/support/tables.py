"""Made-up tables."""

from datetime import date, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pandas as pd

TOWNS = ["O'Hare", 'say "hi"', "a,b", "東京", "NA", "back\\slash", "50%"]


def mixed(seed, rows=120, classes=3):
    """Every type of column, each with missing cells, and a target `y` that depends on all. 0 classes is regression."""
    random = np.random.default_rng(seed)
    draws = random.integers(0, [7, 40, 7, 2, 30, 50, 4], (rows, 7))
    columns = {
        "rooms": [int(n) for n in draws[:, 0]],
        'size "m2"': [float(n) / 10 + 0.1 for n in draws[:, 1]],
        "town": [TOWNS[n] for n in draws[:, 2]],
        "lift": [bool(n) for n in draws[:, 3]],
        "built": [(date(2024, 1, 20) + timedelta(int(n))).isoformat() for n in draws[:, 4]],
        "seen": [(datetime(2024, 3, 1) + timedelta(hours=5 * int(n))).isoformat() for n in draws[:, 5]],
        "zone": [int(n) * 10 for n in draws[:, 6]],
    }
    effects = [random.normal(size=50)[draws[:, k] * 4 // (draws[:, k].max() + 1)] for k in range(7)]
    signal = np.sum(effects, axis=0) + random.normal(size=rows)
    columns = {name: [None if random.random() < 0.1 else cell for cell in cells] for name, cells in columns.items()}
    ranks = signal.argsort().argsort() * classes // rows
    return columns | {"y": [f"it's {rank}" for rank in ranks] if classes else signal.round(3).tolist()}


def as_rows(columns):
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def as_columns(x, y=None):
    columns = {f"x{k}": column.tolist() for k, column in enumerate(x.T)}
    return columns if y is None else columns | {"y": y.tolist()}


def noisy_csv(rows, columns=8, seed=0):
    """Its tree has many nodes and takes a while, the more so with many folds."""
    x = np.random.default_rng(seed).normal(size=(rows, columns + 1)).round(4)
    return pd.DataFrame(as_columns(x[:, 1:], x[:, 0] + x[:, 1] > 0)).to_csv(index=False)


# Minutes of work, for tests that stop it.
ENDLESS_FIT = SimpleNamespace(
    settings={"max_folds": 20_000}, request={"file": noisy_csv(20_000), "target": "y", "folds": "20000"}
)


def flat(value, path=()):
    """A reply's leaves by their paths, since `approx` takes nothing nested."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {place: leaf for key, item in items for place, leaf in flat(item, (*path, key)).items()}
    return {path: value}
