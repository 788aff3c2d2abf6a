"""Small random tables of one feature, and the slow, obvious gain of any way to part their rows."""

from dataclasses import dataclass

import numpy as np

import gainwood


@dataclass
class Drawn:
    x: np.ndarray  # ranks, or NaN
    y: np.ndarray
    w: np.ndarray
    criterion: str
    levels: list[str]

    @classmethod
    def of(cls, seed, criterion, classes, values, rows=40):
        """Half of the seeds have weights, and most have missing values."""
        random = np.random.default_rng(seed)
        x = random.integers(values, size=rows).astype(float)
        x[random.random(rows) < (0.2 if seed % 5 else 0)] = np.nan
        y = random.permutation(np.arange(rows) % classes) if classes else random.normal(size=rows)
        w = random.lognormal(size=rows) if seed % 2 else np.ones(rows)
        return cls(x, y, w, criterion, list("qwertyuiop"[:values]))

    @property
    def is_present(self):
        return ~np.isnan(self.x)

    @property
    def options(self):
        return {"criterion": self.criterion, "features": ["x"]} | ({} if (self.w == 1).all() else {"weight": "w"})

    def table(self, has_levels):
        labels = [None if np.isnan(rank) else self.levels[int(rank)] for rank in self.x]
        return {"x": labels if has_levels else self.x, "y": self.y, "w": self.w}

    def scan(self, has_levels, direction, **options):
        options |= {"ordered": {"x": self.levels}} if has_levels else {}
        options |= {0: {}, 1: {"increasing": ["x"]}, -1: {"decreasing": ["x"]}}[direction]
        return gainwood.scan(self.table(has_levels), "y", **self.options, **options).features[0]

    def holding(self, levels):
        return np.isin(self.x, [self.levels.index(level) for level in levels])

    def impurity(self, part):
        y = self.y[part]
        w = self.w[part] / self.w[part].sum()
        if self.criterion == "squared_error":
            return w @ (y - w @ y) ** 2
        shares = np.array([w[y == label].sum() for label in set(y)])
        return 1 - shares @ shares if self.criterion == "gini" else -shares @ np.log2(shares)

    def gain(self, parts):
        """The rows in no part make one more."""
        parts = [part for part in (*parts, ~np.any(parts, axis=0)) if part.any()]
        after = sum(self.w[part].sum() * self.impurity(part) for part in parts) / self.w.sum()
        return self.impurity(np.any(parts, axis=0)) - after

    def keeps(self, parts, direction):
        means = [np.average(self.y[part], weights=self.w[part]) for part in parts]
        return (direction * np.diff(means) >= -1e-12).all()
