"""What a card's amount is, the mean or the median, and the losses that give each."""

import numpy as np

from gainwood.arrays import Floats
from gainwood.errors import InvalidInput, quote
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.losses import SHARE_OF_SLIPS, HeavyTailed, Loss, SquaredError, Tweedie, variance_power
from gainwood.fitting.options import Plan
from gainwood.fitting.sample import Sample
from gainwood.fitting.scorecard.grid import handful
from gainwood.fitting.scorecard.regression import Regression
from gainwood.fitting.scorecard.whereabouts import quick_card
from gainwood.model.links import LINKS, Link, LinkName

_MOST_MISSED = 0.1  # of the total, by medians
_MOST_CAPPED = 25
_SHARE_CAPPED = 0.01  # of the amounts above zero
_ROWS_FOR_A_PILOT = 4_000


def with_estimate_settled(data: Dataset, plan: Plan) -> Plan:
    """The plan, with `estimate=auto` decided if it is for a card of amounts."""
    if plan.leaf_model != "scorecard" or data.classes or plan.estimate != "auto":
        return plan
    suits_median = data.exposure is None and _is_above_zero(data) and _medians_add_up(data, plan)
    return plan.model_copy(update={"estimate": "median" if suits_median else "mean"})


def _is_above_zero(data: Dataset) -> bool:
    return bool(np.average(data.target <= 0, weights=data.weights) <= SHARE_OF_SLIPS)


def _medians_add_up(data: Dataset, plan: Plan) -> bool:
    """Whether typical answers come near the total. The base alone may show it, or else a quick card does."""
    sound = data.subset(np.flatnonzero(~data.are_slips))
    sample = Sample.drawn_from(data, sound, _ROWS_FOR_A_PILOT)
    regression = Regression(HeavyTailed.of(LINKS["log"], sample.target, sample.weights))
    cases = float(sample.counts.sum())
    share_capped = max(handful(cases) / cases, SHARE_OF_SLIPS / 2)

    def comes_near() -> bool:
        answers = np.exp(regression.loss.totals(regression.effects))
        misses = sample.target - answers
        # A handful of rows decide nothing: a mansion, or a slip that no gap sets apart.
        ceiling = np.quantile(misses, 1 - share_capped, weights=sample.counts, method="inverted_cdf")
        missed = sample.weights @ np.minimum(misses, ceiling)
        return bool(missed <= _MOST_MISSED * (sample.weights @ answers + missed))

    if comes_near():
        return True
    regression = quick_card(data, sample, regression.loss, plan)
    return comes_near()


def links_to_try(data: Dataset, plan: Plan) -> list[LinkName]:
    """The first wins a tie. Without folds nothing can choose: effects add, unless they are on a rate."""
    is_mean = plan.estimate == "mean"
    has_logarithm = _variance_power(data) > 0 if is_mean else _is_above_zero(data)
    if plan.link == "log" and not has_logarithm:
        needed, found = ("of zero or more", "below zero") if is_mean else ("above zero for a median", "zero or less")
        cause = f"link=log needs amounts {needed}, but {quote(data.target_schema.name)} is often {found}."
        remedy = "Set link to identity, or leave those rows out with target_min."
        raise InvalidInput("conflicting_options", f"{cause} {remedy}")
    if plan.link != "auto":
        return [plan.link]
    if not has_logarithm:
        return ["identity"]
    if not plan.folds:
        return ["identity" if data.exposure is None else "log"]
    return ["log", "identity"] if is_mean else ["identity", "log"]


def loss_of_amounts(data: Dataset, estimate: str, link: Link, sample: Sample) -> Loss:
    """A mean gives way to slips, so for that the sample must have none."""
    target = sample.target
    weights = sample.weights
    if estimate != "mean":
        return HeavyTailed.of(link, target, weights)
    if link.name == "identity":
        return SquaredError.of(link, target, weights)
    if target @ weights <= 0:  # a fold may have no claim at all
        target = np.full(len(target), np.average(data.target, weights=data.weights))
    power = _variance_power(data)
    return Tweedie.of(link, target, weights, power, np.inf if power == 1 else _ceilings(data, sample))


def _ceilings(data: Dataset, sample: Sample) -> Floats:
    """For each row, the target at which its amount would be among the sample's few largest."""
    amounts = data.amounts[sample.rows]
    few = min(_MOST_CAPPED, _SHARE_CAPPED * sample.counts[amounts > 0].sum())
    largest_first = np.argsort(-amounts, kind="stable")
    ceiling = amounts[largest_first[np.searchsorted(np.cumsum(sample.counts[largest_first]), few, side="right")]]
    return np.asarray(ceiling / (1.0 if data.exposure is None else data.exposure[sample.rows]))


def _variance_power(data: Dataset) -> float:
    return variance_power(data.amounts[~data.are_slips], data.weights[~data.are_slips])
