"""Finding columns that are the target in disguise: a fixed multiple of it, alone or with one other column.

A deposit of one month's rent is such a column, and so is a price per square metre beside the area.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from gainwood.arrays import Floats
from gainwood.errors import quote
from gainwood.fitting.dataset import Dataset
from gainwood.model.words import with_commas

_TOLERANCE = 0.003  # relative, since a column that was worked out was then rounded
_LEAST_SHARE = 0.15
_FEWEST_MATCHES = 20
_TIMES_CHANCE = 3
_NUDGE = 3 * _TOLERANCE
_SCREENED_ROWS = 40
_MOST_VERIFIED = 8
_MOST_LEADING = 4  # one column of a pair is among so many of the most important
_MOST_PARTNERS = 24
_FEWEST_STEPS = 10  # with fewer values, a column that merely follows the target could pass for a rounding of it
_SHARE_WHEN_ROUNDED = 0.95
_HALF_A_STEP = 0.55  # with room for the error of the fitted line

_OPERATIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "{0} times {1}": np.multiply,
    "{0} divided by {1}": np.divide,
    "{1} divided by {0}": lambda first, second: second / first,
    "{0} plus {1}": np.add,
    "{0} minus {1}": np.subtract,
}


@dataclass(frozen=True)
class _Candidate:
    features: tuple[int, ...]
    wording: str = "{0}"  # for two features, a key of `_OPERATIONS`

    def values(self, columns: dict[int, Floats]) -> Floats:
        operands = [columns[feature] for feature in self.features]
        return _OPERATIONS[self.wording](*operands) if len(operands) > 1 else operands[0]


def find_derivations(sample: Dataset, by_importance: list[int]) -> dict[int, str]:
    """For each feature that the target can be worked out from in many rows, a sentence that says how."""
    # One row for each value of the target, or a popular price would match any constant.
    target, rows = np.unique(sample.target, return_index=True)
    numeric = [feature for feature in by_importance if sample.schemas[feature].type == "numeric"]
    if len(target) < _FEWEST_MATCHES:
        return {}
    columns = {feature: sample.values(feature, rows) for feature in numeric}
    causes: dict[int, str] = {}

    def note(candidates: list[_Candidate]) -> None:
        for candidate, multiple in _matching(candidates, columns, target):
            if causes.keys().isdisjoint(candidate.features):
                causes.update(dict.fromkeys(candidate.features, _sentence(sample, candidate, multiple)))

    with np.errstate(all="ignore"):
        note([_Candidate((feature,)) for feature in numeric])
        for feature in numeric:
            if feature not in causes and (multiple := _rounded_multiple(columns[feature], target)):
                name = quote(sample.schemas[feature].name)
                causes[feature] = f"In nearly all rows, {name} equals {_times(multiple)}the target, rounded."
        others = [feature for feature in numeric if feature not in causes][:_MOST_PARTNERS]
        pairs = [pair for pair in combinations(others, 2) if pair[0] in others[:_MOST_LEADING]]
        note([_Candidate(pair, wording) for pair in pairs for wording in _OPERATIONS])
    return causes


def _matching(
    candidates: list[_Candidate], columns: dict[int, Floats], target: Floats
) -> Iterator[tuple[_Candidate, float]]:
    """Those that are one multiple of the rising `target` in many rows, with that multiple. A few rows screen them."""
    if not candidates:
        return
    few = np.unique(np.linspace(0, len(target) - 1, _SCREENED_ROWS).astype(int))
    screened = {feature: values[few] for feature, values in columns.items()}
    ratios = np.array([candidate.values(screened) for candidate in candidates]) / target[few]
    widths, _ = _tightest(ratios, int(_LEAST_SHARE * len(few) * 2 / 3))
    for at in np.argsort(widths, kind="stable")[:_MOST_VERIFIED]:
        if widths[at] > 2 * _TOLERANCE:
            return
        values = candidates[at].values(columns)
        needed = max(int(_LEAST_SHARE * len(target)), _FEWEST_MATCHES)
        _, (multiple,) = _tightest((values / target)[None], needed)
        matches = _count_matches(values, multiple * target)
        if matches >= max(needed, _TIMES_CHANCE * _near_misses(values / multiple, target)):
            yield candidates[at], float(multiple)


def _rounded_multiple(values: Floats, target: Floats) -> float | None:
    """The multiple of the target that a column is, if it was then rounded too coarsely for `_TOLERANCE`."""
    is_present = ~np.isnan(values)
    values, target = values[is_present], target[is_present]
    steps = np.diff(np.unique(values))
    if len(steps) < _FEWEST_STEPS or len(values) < _FEWEST_MATCHES:
        return None
    centred = target - target.mean()
    multiple = float(centred @ values / (centred @ centred))
    rest = values - multiple * target
    offset = rest.mean()  # half a step, if it was rounded down or up
    is_on_the_line = np.abs(rest - offset) <= _HALF_A_STEP * steps.min()
    return multiple if abs(offset) <= steps.min() and is_on_the_line.mean() >= _SHARE_WHEN_ROUNDED else None


def _tightest(ratios: Floats, count: int) -> tuple[Floats, Floats]:
    """For each line of ratios, the `count` that lie closest together: their relative width, and the middle one."""
    ordered = np.sort(np.where(np.isfinite(ratios) & (ratios != 0), ratios, np.nan), axis=1)
    starts = ordered[:, : ordered.shape[1] - count + 1]
    widths = np.nan_to_num(np.abs(ordered[:, count - 1 :] / starts - 1), nan=np.inf, posinf=np.inf)
    best = widths.argmin(axis=1)
    lines = np.arange(len(ordered))
    return widths[lines, best], ordered[lines, best + count // 2]


def _count_matches(values: Floats, wanted: Floats) -> int:
    return int(np.count_nonzero(np.abs(values / wanted - 1) <= _TOLERANCE))


def _near_misses(values: Floats, target: Floats) -> float:
    """How often the values match a target that is a little higher or lower.

    An honest column that follows the target closely, such as a husband's age for a wife's, does so nearly as often.
    """
    nudge = np.maximum(_NUDGE * np.abs(target), np.diff(target).min())
    return (_count_matches(values, target + nudge) + _count_matches(values, target - nudge)) / 2


def _sentence(sample: Dataset, candidate: _Candidate, multiple: float) -> str:
    values = candidate.values({feature: sample.values(feature) for feature in candidate.features})
    share = _count_matches(values, multiple * sample.target) / sample.rows
    subject = candidate.wording.format(*(quote(sample.schemas[feature].name) for feature in candidate.features))
    return f"In {share:.0%} of the rows, {subject} equals {_times(multiple)}the target."


def _times(multiple: float) -> str:
    return "" if abs(multiple - 1) <= _TOLERANCE else f"{with_commas(float(f'{multiple:.3g}'))} times "
