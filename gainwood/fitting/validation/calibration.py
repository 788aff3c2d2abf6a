"""Learning an error model from held-out answers. This is conformal prediction, scaled and in bands of the answer."""

from dataclasses import replace

import numpy as np
from scipy.optimize import isotonic_regression

from gainwood.arrays import Bools, Floats
from gainwood.model.error_model import ErrorModel, ErrorScale
from gainwood.model.scores import weighted_quantiles

_LEVELS = np.array([0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.925, 0.95, 0.975, 0.99])
_MOST_ROWS = 50_000
_ROWS_FOR_THE_SCALE = 10_000
_CASES_IN_A_BAND = 500
_MOST_BANDS = 8
_CASES_FOR_TWO_TAILS = 200  # fewer can't tell one tail from the other, so their intervals are symmetric
_SHARE_UNDER_THE_LEAST_ANSWER = 0.02
_PRIOR_POWERS = np.array([1.0, 0.0])  # errors follow the leaf's spread, and not the answer
_CASES_IN_THE_PRIOR = 2.0
_HIGHEST_POWER = 1.5
_LARGEST_RELATIVE_ERROR = 6.0  # a wilder one counts as this in the scale
_STEPS = 12
_MOST_MARKS = 11  # as from 0 to 10
_SHARE_IN_A_PILE = 0.02
_CASES_IN_A_PILE = 5
_FEW_STEPS = 10  # where errors span more whole numbers, to miss one of them loses little
_BEYOND_ALL = 1e250


def error_model(
    truth: Floats, answers: Floats, spreads: Floats, weights: Floats, cases: int, effective_cases: float
) -> ErrorModel | None:
    """From each held-out row's truth, answer, leaf's spread and weight. `None` if the cases are too few for any level.

    A row may be there once for each deal of folds, so `cases` says how many different ones there were.
    """
    levels = _LEVELS[cases >= _LEVELS * (cases + 1) - 1e-9]
    if not len(levels):
        return None
    is_never_negative = bool(truth.min() >= 0)
    least, greatest = _ends_of_scale(truth, cases)
    truth, answers, spreads, weights = _thinned(_MOST_ROWS, truth, answers, spreads, weights)
    errors = truth - answers
    for_scale = _thinned(_ROWS_FOR_THE_SCALE, errors, answers, spreads, weights)
    scale = _scale(effective_cases, is_never_negative, *for_scale)
    scaled = errors / scale.of(answers, spreads)

    count = int(np.clip(effective_cases // _CASES_IN_A_BAND, 1, _MOST_BANDS))
    bands = _bands(answers, weights, count)
    shares = np.array([weights[rows].sum() for rows in bands]) / weights.sum()
    sizes = np.maximum(effective_cases * shares, 1)
    ends = np.array(
        [_quantiles(scaled[rows], weights[rows], levels, size) for rows, size in zip(bands, sizes, strict=True)]
    )
    if len(bands) > 1:
        pooled = np.array(_quantiles(scaled, weights, levels, effective_cases))
        ends += _share_of_chance(scaled, weights, bands, sizes) * (pooled - ends)
    centres = tuple(float(weighted_quantiles(answers[rows], weights[rows], 0.5)) for rows in bands)
    lows, highs = (tuple(map(tuple, table)) for table in ends.swapaxes(0, 1).tolist())
    model = ErrorModel(scale, centres, tuple(levels.tolist()), lows, highs, is_never_negative, least, greatest)
    if least is not None:
        model = replace(model, least_up_to=tuple(_reach_of_a_pile(truth == least, answers, weights, levels).tolist()))
    if greatest is not None:
        bounds = -_reach_of_a_pile(truth == greatest, -answers, weights, levels)
        model = replace(model, greatest_from=tuple(bounds.tolist()))
    return replace(model, is_whole=bool(not (truth % 1).any() and np.quantile(np.abs(errors), 0.9) < _FEW_STEPS))


def _reach_of_a_pile(is_on_pile: Bools, answers: Floats, weights: Floats, levels: Floats) -> Floats:
    """For each level, the answer up to which more rows lie on a pile of low targets than an interval's tail may miss.

    A quantile of errors can't be trusted with those: if it lands just above the pile, it misses every one of them.
    """
    distinct, answer_of_row = np.unique(answers, return_inverse=True)
    sums = np.bincount(answer_of_row, weights)
    shares = isotonic_regression(
        np.bincount(answer_of_row, weights * is_on_pile) / sums, weights=sums, increasing=False
    )
    bounds = np.concatenate([[-_BEYOND_ALL], distinct[:-1] / 2 + distinct[1:] / 2, [_BEYOND_ALL]])
    return np.asarray(bounds[np.searchsorted(-shares.x, -(1 - levels) / 2)])


def _ends_of_scale(truth: Floats, cases: int) -> tuple[float | None, float | None]:
    """The least and the greatest target, where many rows pile up on them, or all lie on the few marks of a rating."""
    (some,) = _thinned(_MOST_ROWS, truth)
    is_rating = len(np.unique(some)) <= min(_MOST_MARKS, cases / _CASES_IN_A_PILE)
    least_share = max(_SHARE_IN_A_PILE, _CASES_IN_A_PILE / cases)

    def if_an_end(value: float) -> float | None:
        return float(value) if is_rating or np.mean(truth == value) >= least_share else None

    return if_an_end(truth.min()), if_an_end(truth.max())


def _share_of_chance(errors: Floats, weights: Floats, bands: list[np.ndarray], sizes: Floats) -> float:
    """How much of the difference between the bands' errors chance explains, by which each is drawn towards all.

    It is the degrees of freedom over χ², for the table of bands by quarters of the errors (James and Stein).
    """
    quarters = np.searchsorted(weighted_quantiles(errors, weights, np.array([0.25, 0.5, 0.75])), errors)
    seen = np.array([np.bincount(quarters[rows], weights[rows], 4) / weights[rows].sum() for rows in bands])
    expected = sizes @ seen / sizes.sum()
    chi_squared = float(sizes @ ((seen - expected) ** 2 / np.maximum(expected, 1e-9)).sum(axis=1))
    freedom = 3 * (len(bands) - 1)
    return freedom / max(chi_squared, freedom)


def _thinned(most: int, *columns: Floats) -> list[Floats]:
    return [column[:: (len(column) - 1) // most + 1] for column in columns]


def _scale(
    cases: float, may_grow: bool, errors: Floats, answers: Floats, spreads: Floats, weights: Floats
) -> ErrorScale:
    """The two powers, by a gamma regression of |error| on the logarithms of the spread and the answer."""
    positive = answers[answers > 0] if may_grow else answers[:0]
    least_answer = float(np.quantile(positive, _SHARE_UNDER_THE_LEAST_ANSWER)) if len(positive) else 1.0
    scale = ErrorScale(float(np.median(spreads)) or 1.0, 1.0, least_answer, 0.0)
    sizes = np.abs(errors)
    if not sizes.any():
        return scale
    shares = weights / weights.sum()
    columns = scale.logarithms(answers, spreads) * [[1], [len(positive) > 0]]
    columns -= (columns @ shares)[:, None]
    prior = _CASES_IN_THE_PRIOR / cases
    hessian = (columns * shares) @ columns.T + prior * np.eye(2)
    powers = _PRIOR_POWERS
    for _ in range(_STEPS):
        relative = sizes / np.exp(powers @ columns)
        for _ in range(2):  # a wild error is cut down against a mean that it no longer swells
            relative = np.minimum(relative / (shares @ relative), _LARGEST_RELATIVE_ERROR)
        gradient = columns @ (shares * relative) / (shares @ relative) - prior * (powers - _PRIOR_POWERS)
        powers = np.clip(powers + np.linalg.solve(hessian, gradient) / 2, 0, _HIGHEST_POWER)
    return replace(scale, spread_power=float(powers[0]), answer_power=float(powers[1]))


def _bands(answers: Floats, weights: Floats, count: int) -> list[np.ndarray]:
    """The rows in each of up to `count` bands of about equal weight. Equal answers share a band."""
    _, answer_of_row = np.unique(answers, return_inverse=True)
    shares = np.bincount(answer_of_row, weights) / weights.sum()
    bands = []
    start = 0
    share_so_far = np.cumsum(shares)
    while start < len(shares):
        before = share_so_far[start] - shares[start]
        end = int(np.searchsorted(share_so_far, before + (1 - 1e-9) / count)) + 1
        if end >= len(shares) or 1 - share_so_far[end - 1] < 0.5 / count:
            end = len(shares)
        bands.append(np.flatnonzero((answer_of_row >= start) & (answer_of_row < end)))
        start = end
    return bands


def _quantiles(errors: Floats, weights: Floats, levels: Floats, cases: float) -> tuple[Floats, Floats]:
    """For each level, the errors that bound that share of new rows. Each is raised by (n + 1) / n, as is conformal."""
    raised = (cases + 1) / cases
    if cases < _CASES_FOR_TWO_TAILS:
        margins = weighted_quantiles(np.abs(errors), weights, np.minimum(levels * raised, 1))
        return -margins, margins
    upper = np.minimum((1 + levels) / 2 * raised, 1)
    return -weighted_quantiles(-errors, weights, upper), weighted_quantiles(errors, weights, upper)
