"""Entropy and its relatives, in bits. Weights need not sum to one."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from gainwood.arrays import Floats


def shares(weights: Floats) -> Floats:
    """Along the last axis; all zero where there is no weight."""
    total = weights.sum(axis=-1, keepdims=True)
    result: Floats = np.divide(weights, total, out=np.zeros(weights.shape), where=total > 0)
    return result


def entropy(weights: Floats) -> Floats:
    p = shares(weights)
    bits: Floats = 0.0 - (p * np.log2(p, out=np.zeros(p.shape), where=p > 0)).sum(axis=-1)
    return bits


def gini_impurity(weights: Floats) -> Floats:
    p = shares(weights)
    impurity: Floats = (p * (1 - p)).sum(axis=-1)
    return impurity


def mutual_information(joint: Floats) -> Floats:
    """Over the last two axes. Summed cell by cell, since a difference of entropies would drown a faint link."""
    x, y = shares(joint.sum(axis=-1)), shares(joint.sum(axis=-2))
    y_given_x = shares(joint)
    lift = np.divide(
        y_given_x, y[..., None, :], out=np.ones(joint.shape), where=(y_given_x > 0) & (y[..., None, :] > 0)
    )
    bits: Floats = np.maximum((x * (y_given_x * np.log2(lift)).sum(axis=-1)).sum(axis=-1), 0.0)
    return bits


@dataclass(frozen=True)
class Pair:
    entropy_x: float
    entropy_y: float
    joint_entropy: float
    entropy_x_given_y: float
    entropy_y_given_x: float
    mutual_information: float
    gain_ratio: float | None
    gini_impurity_y: float
    gini_impurity_y_given_x: float

    @classmethod
    def of(cls, joint: Floats) -> "Pair":
        """X runs down the table, and Y across."""
        x, y = shares(joint.sum(axis=1)), shares(joint.sum(axis=0))
        entropy_x, information = float(entropy(x)), float(mutual_information(joint))
        return cls(
            entropy_x=entropy_x,
            entropy_y=float(entropy(y)),
            joint_entropy=float(entropy(joint.ravel())),
            entropy_x_given_y=float(y @ entropy(joint.T)),
            entropy_y_given_x=float(x @ entropy(joint)),
            mutual_information=information,
            gain_ratio=min(information / entropy_x, 1.0) if entropy_x else None,
            gini_impurity_y=float(gini_impurity(y)),
            gini_impurity_y_given_x=float(x @ gini_impurity(joint)),
        )


def corrected_entropy(counts: Floats) -> float:
    """Miller and Madow: a sample understates entropy by about (outcomes - 1) / 2n nats."""
    return float(entropy(counts) + (np.count_nonzero(counts) - 1) / (2 * counts.sum() * np.log(2)))


def corrected_mutual_information(joint: Floats) -> float:
    margins = corrected_entropy(joint.sum(axis=0)) + corrected_entropy(joint.sum(axis=1))
    return margins - corrected_entropy(joint.ravel())


@dataclass(frozen=True)
class GTest:
    p_value: float
    is_sparse: bool  # Cochran's rule: over a fifth of the cells expect fewer than 5

    @classmethod
    def of(cls, joint: Floats) -> "GTest":
        x, y = (margin[margin > 0] for margin in (joint.sum(axis=1), joint.sum(axis=0)))
        freedom = (len(x) - 1) * (len(y) - 1)
        if not freedom:
            return cls(1.0, False)
        statistic = 2 * joint.sum() * np.log(2) * mutual_information(joint)
        return cls(float(chdtrc(freedom, statistic)), bool(np.mean(np.outer(x, shares(y)) < 5) > 0.2))
