"""Cross-validation: how trees of each size do on rows that they have not seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Bools, Floats, Ints
from gainwood.tree.dataset import Dataset
from gainwood.tree.growth.grow import Growth, grow
from gainwood.tree.growth.prune import PruningPath
from gainwood.tree.growth.search import Search
from gainwood.tree.kernels.walks import sum_losses
from gainwood.tree.nodes import Nodes
from gainwood.tree.outcomes import INTERVAL_LEVEL, class_shares, spreads, weighted_votes, winning_classes
from gainwood.tree.scores import ClassScores, ValueScores, class_scores, tally, value_scores

_REGRESSION_STRATA = 10


def deal_folds(data: Dataset, folds: int, random: np.random.Generator) -> Ints:
    """Each row's fold. Every class, or every decile of the target, is spread evenly."""
    shuffled = random.permutation(data.rows)
    strata = data.labels
    if not data.classes:
        edges = np.quantile(data.target, np.linspace(0, 1, _REGRESSION_STRATA + 1)[1:-1])
        strata = np.searchsorted(edges, data.target).astype(np.int16)
    fold = np.empty(data.rows, dtype=np.int64)
    fold[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(data.rows) % folds
    return fold


def _class_losses(nodes: Nodes, class_weights: Floats | None) -> Floats:
    """What each node loses on a row of each class: its Brier score, plus 1 if it predicts another class.

    The error rate alone would prune a rare outcome away. The Brier score alone cuts splits that turn a prediction.
    """
    shares = class_shares(weighted_votes(nodes, class_weights))
    losses: Floats = (1 - 2 * shares + (shares**2).sum(axis=1, keepdims=True)) / (2 if shares.shape[1] <= 2 else 1) + 1
    losses[np.arange(len(nodes)), winning_classes(nodes, class_weights)] -= 1
    return losses


@dataclass(frozen=True)
class Fold:
    """A tree grown without some rows, and how it does on them."""

    path: PruningPath
    held_out: Ints
    leaves: Ints  # of the held-out rows, in the unpruned tree
    weight: float
    strengths: Floats  # of the splits, falling
    losses: Floats  # the summed loss and squared loss with the first 0, 1, 2, ... of those splits

    @classmethod
    def grow(cls, search: Search, is_held_out: Bools, growth: Growth, progress: Callable[[float], None]) -> "Fold":
        data, held_out = search.data, np.flatnonzero(is_held_out)
        path = PruningPath.of(grow(search.of_rows(~is_held_out), growth, progress))
        nodes = path.nodes
        leaves = nodes.find_leaves({f: data.values(f, held_out) for f in nodes.tested}, len(held_out))

        weight = search.problem.weight[held_out] if len(search.problem.weight) else np.ones(len(held_out))
        answers = _class_losses(nodes, search.class_weights) if data.classes else nodes.values / search.target_scale
        target, at_node = data.target[held_out] / search.target_scale, np.zeros((len(nodes), 2))
        sum_losses(nodes.parent, answers, data.classes > 0, leaves, target, weight, at_node)
        splits = nodes.splits[np.argsort(-path.strength[nodes.splits], kind="stable")]
        changes = at_node[splits + 1] + at_node[nodes.right[splits]] - at_node[splits]
        losses = np.cumsum(np.concatenate([at_node[:1], changes]), axis=0)
        return cls(path, held_out, leaves, float(weight.sum()), path.strength[splits], losses)

    def losses_at(self, alphas: Floats) -> Floats:
        return self.losses[np.searchsorted(-self.strengths, -alphas)]

    def pruned(self, alpha: float) -> tuple[Nodes, Ints]:
        """The fold's tree at this alpha, and the held-out rows' leaves in it."""
        kept = self.path.nodes.kept_by(self.path.strength > alpha)
        # In pre-order, the last kept node up to a removed one is the leaf that took its place.
        return self.path.at(alpha), (np.cumsum(kept) - 1)[self.leaves]


@dataclass(frozen=True)
class CrossValidation:
    search: Search
    growth: Growth
    folds: list[Fold]  # of one deal or several, so a row may be held out more than once

    def errors(self, alphas: Floats) -> tuple[Floats, Floats]:
        """The mean held-out loss at each alpha, and its standard error."""
        weight = self.search.problem.weight
        sums = np.sum([fold.losses_at(alphas) for fold in self.folds], axis=0)
        mean, mean_square = np.maximum(sums / sum(fold.weight for fold in self.folds), 0).T
        effective_rows = weight.sum() ** 2 / (weight**2).sum() if len(weight) else self.search.data.rows
        standard_error = np.sqrt(np.maximum(mean_square - mean**2, 0) / effective_rows)
        unit = self.search.target_scale**2
        return mean * unit, standard_error * unit

    def lowest_error(self) -> float:
        alphas = np.concatenate([[0.0, np.inf], *(fold.strengths for fold in self.folds)])
        return float(self.errors(np.unique(alphas))[0].min())

    def scores(self, alpha: float) -> ClassScores | ValueScores:
        data = self.search.data
        if not data.classes:
            rows, guess, _ = self._held_out_guesses(alpha)
            return value_scores(data.target[rows], guess, data.weights[rows])
        scores, weights = [], []
        for fold in self.folds:
            nodes, leaves = fold.pruned(alpha)
            rows = fold.held_out
            observed = tally(leaves, data.labels[rows], data.weights[rows], (len(nodes), data.classes))
            winners = winning_classes(nodes, self.search.class_weights)
            scores.append(class_scores(observed, class_shares(nodes.values), winners))
            weights.append(observed.sum())
        accuracy, brier = np.average([(score.accuracy, score.brier) for score in scores], axis=0, weights=weights)
        # Fold by fold: pooled, the folds' slightly different shares would rank rows and bias the area.
        areas = [score.roc_auc for score in scores if score.roc_auc is not None]
        return ClassScores(float(accuracy), float(np.mean(areas)) if areas else None, float(brier))

    def interval_scale(self, alpha: float) -> float | None:
        """How many of their leaf's spreads cover 90% of the held-out errors. Too few rows can't tell."""
        data = self.search.data
        level = INTERVAL_LEVEL * (data.rows + 1) / data.rows
        if data.classes or level > 1:
            return None
        rows, guess, spread = self._held_out_guesses(alpha)
        ratios = np.divide(np.abs(data.target[rows] - guess), spread, out=np.zeros(len(rows)), where=spread > 0)
        return float(np.quantile(ratios, level, weights=data.weights[rows], method="inverted_cdf"))

    def _held_out_guesses(self, alpha: float) -> tuple[Ints, Floats, Floats]:
        """The held-out rows of every fold, with their leaves' means and spreads."""
        pruned = [fold.pruned(alpha) for fold in self.folds]
        return (
            np.concatenate([fold.held_out for fold in self.folds]),
            np.concatenate([nodes.values[leaves, 0] for nodes, leaves in pruned]),
            np.concatenate([spreads(nodes)[leaves] for nodes, leaves in pruned]),
        )
