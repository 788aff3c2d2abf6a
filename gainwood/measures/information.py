"""Entropy and its relatives, in bits. Weights need not sum to one."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from gainwood.arrays import Floats


def shares(weights: Floats) -> Floats:
    """The weights scaled to sum to one along the last axis; all zero where there is no weight."""
    total = weights.sum(axis=-1, keepdims=True)
    result: Floats = np.divide(weights, total, out=np.zeros(weights.shape), where=total > 0)
    return result


def entropy(weights: Floats) -> Floats:
    """Shannon's entropy along the last axis: the sum of -p log2 p."""
    p = shares(weights)
    bits: Floats = 0.0 - (p * np.log2(p, out=np.zeros(p.shape), where=p > 0)).sum(axis=-1)
    return bits


def gini_impurity(weights: Floats) -> Floats:
    """The chance that two draws differ, along the last axis: the sum of p (1 - p)."""
    p = shares(weights)
    impurity: Floats = (p * (1 - p)).sum(axis=-1)
    return impurity


def mutual_information(joint: Floats) -> Floats:
    """The mutual information of the last two axes.

    It is summed cell by cell, since a difference of entropies would drown a faint link.
    """
    x = shares(joint.sum(axis=-1))
    y = shares(joint.sum(axis=-2))[..., None, :]
    y_given_x = shares(joint)
    lift = np.divide(y_given_x, y, out=np.ones(joint.shape), where=(y_given_x > 0) & (y > 0))
    bits_given_x = (y_given_x * np.log2(lift)).sum(axis=-1)
    bits: Floats = np.maximum((x * bits_given_x).sum(axis=-1), 0.0)
    return bits


@dataclass(frozen=True)
class Pair:
    """The measures of two variables, and of what each tells about the other."""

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
        """Measure a table of joint weights, in which X runs down and Y across."""
        x = shares(joint.sum(axis=1))
        y = shares(joint.sum(axis=0))
        entropy_x = float(entropy(x))
        information = float(mutual_information(joint))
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
    """The entropy of counts, corrected for the size of the sample.

    Miller and Madow: a sample understates entropy by about (outcomes - 1) / 2n nats.
    """
    return float(entropy(counts) + (np.count_nonzero(counts) - 1) / (2 * counts.sum() * np.log(2)))


def corrected_mutual_information(joint: Floats) -> float:
    """H(X) + H(Y) - H(X, Y), with each entropy corrected. It can fall below zero."""
    margins = corrected_entropy(joint.sum(axis=0)) + corrected_entropy(joint.sum(axis=1))
    return margins - corrected_entropy(joint.ravel())


@dataclass(frozen=True)
class GTest:
    """The likelihood-ratio test of whether two variables are independent."""

    p_value: float
    is_sparse: bool  # Cochran's rule: over a fifth of the cells expect fewer than 5

    @classmethod
    def of(cls, joint: Floats) -> "GTest":
        """Test a table of counts. Its empty rows and columns add no degrees of freedom."""
        row_totals = joint.sum(axis=1)
        row_totals = row_totals[row_totals > 0]
        column_totals = joint.sum(axis=0)
        column_totals = column_totals[column_totals > 0]
        degrees_of_freedom = (len(row_totals) - 1) * (len(column_totals) - 1)
        if not degrees_of_freedom:
            return cls(p_value=1.0, is_sparse=False)
        statistic = 2 * joint.sum() * np.log(2) * mutual_information(joint)
        expected = np.outer(row_totals, shares(column_totals))
        return cls(p_value=float(chdtrc(degrees_of_freedom, statistic)), is_sparse=bool(np.mean(expected < 5) > 0.2))
