"""How far two samples' shares of the same bins differ, and whether chance explains it."""

import numpy as np
from scipy.special import chdtrc, rel_entr

from gainwood.arrays import Floats


def stability_index(before: Floats, after: Floats) -> float:
    """The population stability index of two lists of counts, in natural logarithms as is its custom.

    A bin that is empty on one side holds half a case there, unless that would outweigh the other side.
    """
    is_filled = before + after > 0
    old = before[is_filled] / before.sum()
    new = after[is_filled] / after.sum()
    old = np.where(old > 0, old, np.minimum(0.5 / before.sum(), new))
    new = np.where(new > 0, new, np.minimum(0.5 / after.sum(), old))
    return float(((new - old) * np.log(new / old)).sum())


def p_values_of_shares(before: Floats, draws_before: float, after: Floats, draws_after: float) -> Floats:
    """For each pair of shares, how often samples of these sizes from one source would differ as much.

    It is the likelihood-ratio test of a 2 x 2 table with Yates's correction, which stays close to Fisher's exact test
    far into the tail, and takes sizes that are not whole.
    """
    pooled = (before * draws_before + after * draws_after) / (draws_before + draws_after)
    excess = (after - pooled) * draws_after
    excess = np.sign(excess) * np.maximum(np.abs(excess) - 0.5, 0)
    statistic = np.zeros(len(pooled))
    for share, surplus in ((pooled, excess), (1 - pooled, -excess)):
        for draws, moved in ((draws_after, surplus), (draws_before, -surplus)):
            expected = np.maximum(share * draws, 0)
            statistic += 2 * rel_entr(np.maximum(expected + moved, 0), expected)
    p_values: Floats = chdtrc(1, np.maximum(statistic, 0))
    return p_values
