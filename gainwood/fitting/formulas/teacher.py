"""A smoother target to learn from.

On a small, noisy table, the choice of terms and splits chases single rows. Many shallow random trees don't, since
their errors cancel. Moving each target most of the way to their answer steadies those choices. Where they fit worse
than formulas do, it harms, so cross-validation decides whether a tree is taught.
"""

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.formulas.kernels.boosting import grow_random_tree
from gainwood.fitting.losses import plain_loss
from gainwood.fitting.sample import Sample

MOST_ROWS_TO_TEACH = 10_000  # with more, the rows speak for themselves

_ROUNDS = 100
_DEPTH = 5
_LEARNING_RATE = 0.1
_SHARE_OF_FEATURES = 0.3
_SHARE_OF_CUTS = 0.15
_RIDGE_ROWS = 20
_TRUST = 0.7  # how far each target moves


def taught_target(sample: Sample, trust: float = _TRUST) -> Floats:
    """Each row's target, moved towards what gradient boosting on these rows predicts for it."""
    target = sample.target
    loss = plain_loss(sample.family, target, sample.weights)
    random = np.random.default_rng(0)
    bins_by_feature = np.ascontiguousarray(sample.bins.T)
    features = len(bins_by_feature)
    tried = min(features, max(2, round(_SHARE_OF_FEATURES * features)))
    ridge = _RIDGE_ROWS * loss.greatest_curvature

    effects = np.zeros(len(target))
    for _ in range(_ROUNDS):
        gradients, curvatures = loss.derivatives(effects)
        features_by_level = np.ascontiguousarray(random.random((_DEPTH, features)).argsort()[:, :tried])
        may_cut = random.random((_DEPTH, tried, sample.bin_counts.max())) < _SHARE_OF_CUTS
        leaves = grow_random_tree(
            bins_by_feature,
            sample.bin_counts,
            sample.is_categorical,
            gradients,
            curvatures,
            features_by_level,
            may_cut,
            ridge,
        )
        steps = np.bincount(leaves, gradients) / (np.bincount(leaves, curvatures) + ridge)
        effects += _LEARNING_RATE * steps[leaves]
    taught: Floats = target + trust * (loss.link.answer_of(loss.totals(effects)) - target)
    return taught
