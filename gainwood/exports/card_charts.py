"""What a scorecard's charts show, apart from how any format draws them.

Effects are in the units of the total, in which a curve is straight between its points. Texts are in the reader's.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from gainwood.model.card import CardException
from gainwood.model.factors import MONTHS, Curve, Factor, LabelledEffect, Seasons
from gainwood.model.leaves import ScorecardLeaves
from gainwood.model.words import on_one_line, percent

_MOST_INTERVALS = 6  # between the ticks of the scale
_RATIOS = (2, 0.5, 1.5, 0.75, 3, 0.25, 5, 0.1)  # ticks for large percentages, the plainest first


class Tick(NamedTuple):
    effect: float
    text: str


class Step(NamedTuple):
    """A point of a curve, or a bar for a tier or a missing cell."""

    label: str
    effect: float
    text: str  # the effect, as printed
    along: float | None  # a point's place, from 0 at the curve's first value to 1 at its last. None for a bar


@dataclass(frozen=True)
class Chart:
    """One factor. A curve's points come before any bar."""

    title: str
    stability: float | None
    is_pinned: bool
    steps: list[Step]


class Span(NamedTuple):
    """An exception's effect at the two ends of its line. A shift has the same at both."""

    start: float
    end: float
    text: str  # the exception, as printed


@dataclass(frozen=True)
class Branch:
    """A node of the tree of exceptions. It holds where its condition does, and those of the branches above."""

    node: int
    parent: int
    depth: int
    condition: str
    spans: list[Span]  # one for each exception at this node


@dataclass(frozen=True)
class EffectRange:
    """A range of effects."""

    low: float
    high: float
    ticks: list[Tick]


def charts(leaves: ScorecardLeaves) -> list[Chart]:
    """Strongest first."""
    return [_chart(leaves, factor) for factor in leaves.factors]


def _chart(leaves: ScorecardLeaves, factor: Factor) -> Chart:
    places = dict(enumerate(factor.shares_along)) if isinstance(factor, Curve) else {}
    labelled = _seasons(factor) if isinstance(factor, Seasons) else leaves.words.labelled(factor)
    steps = [
        Step(label, effect, leaves.words.units.effect_text(effect), places.get(at))
        for at, (label, effect) in enumerate(labelled)
    ]
    title = on_one_line(factor.name(leaves.features[factor.feature].schema))
    return Chart(title, factor.stability, factor.is_pinned, steps)


def _seasons(factor: Seasons) -> list[LabelledEffect]:
    """The year from January on, in runs of months that have one effect."""
    effects = {MONTHS[code - 1]: tier.effect for tier in factor.months for code in tier.codes}
    runs = (list(run) for _, run in groupby(MONTHS, effects.get))
    return [LabelledEffect(f"{run[0]} to {run[-1]}" if run[1:] else run[0], effects[run[0]]) for run in runs]


def branches(leaves: ScorecardLeaves, also: Collection[int] = ()) -> list[Branch]:
    """The nodes on the way to an exception or to one of `also`, each before those below it."""
    ends = {*also, *(each.node for each in leaves.card.exceptions)}
    on_the_way = {step for end in ends for step in leaves.nodes.path(end)[1:]}
    return [_branch(leaves, node) for node in sorted(ends - {0} | on_the_way)]


def _branch(leaves: ScorecardLeaves, node: int) -> Branch:
    nodes = leaves.nodes
    return Branch(
        node=node,
        parent=int(nodes.parent[node]),
        depth=int(nodes.depth[node]),
        condition=leaves.words.printed_condition(node, since=int(nodes.parent[node])),
        spans=[_span(leaves, each) for each in leaves.card.exceptions if each.node == node],
    )


def _span(leaves: ScorecardLeaves, exception: CardException) -> Span:
    effects = [exception.effect + point.effect for point in exception.points] or [exception.effect]
    return Span(effects[0], effects[-1], leaves.words.exception_effect(exception))


def reach(branches: Iterable[Branch]) -> tuple[float, float]:
    """The lowest and the highest of zero and the exceptions' effects."""
    effects = [0.0, *(effect for branch in branches for span in branch.spans for effect in (span.start, span.end))]
    return min(effects), max(effects)


def scale(leaves: ScorecardLeaves) -> EffectRange:
    """The one scale of all charts. It spans every factor's effects, and zero."""
    effects = [0.0, *(step.effect for chart in charts(leaves) for step in chart.steps)]
    return scale_between(leaves, min(effects), max(effects))


def scale_between(leaves: ScorecardLeaves, low: float, high: float) -> EffectRange:
    """A scale that has zero within it, and ticks that are round in the reader's units."""
    if low == high:
        ticks = [0.0]
    elif leaves.family.link.name == "log":
        ticks = _round_percentages(low, high)
    else:
        unit = leaves.words.units.effect_of(1)
        ticks = [tick * unit for tick in _round_numbers(low / unit, high / unit)]
    return EffectRange(low, high, [Tick(tick, leaves.words.units.effect_text(tick)) for tick in sorted(ticks)])


def _round_numbers(low: float, high: float) -> list[float]:
    """The multiples within a range of 1, 2 or 5 times a power of ten."""
    least = (high - low) / _MOST_INTERVALS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least)
    return [step * times for times in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _round_percentages(low: float, high: float) -> list[float]:
    """As logarithms. Over a wide range, evenly spaced percentages would crowd at the top."""
    if high - low < 1:
        return [math.log1p(share) for share in _round_numbers(math.expm1(low), math.expm1(high))]
    ticks = [0.0]
    for tick in map(math.log, (*_RATIOS, *(10.0**power for power in range(-3, 7)))):
        if low <= tick <= high and all(abs(tick - other) >= (high - low) / (_MOST_INTERVALS + 1) for other in ticks):
            ticks.append(tick)
    return ticks


def stability_text(chart: Chart) -> str:
    """A caution for a factor that its owner gave, or that some folds did without."""
    if chart.is_pinned:
        return "pinned"
    return "" if chart.stability in (None, 1) else f"chosen in {percent(chart.stability or 0)} of folds"


def legible(ticks: Iterable[Tick], gap: float) -> list[Tick]:
    """The ticks that are at least so far apart, counting out from zero."""
    kept: list[Tick] = []
    for tick in sorted(ticks, key=lambda tick: abs(tick.effect)):
        if all(abs(tick.effect - other.effect) >= gap for other in kept):
            kept.append(tick)
    return kept
