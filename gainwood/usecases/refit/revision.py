"""From an owner's edits, which go by names, to what the learner is to do with the new rows' features."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.refitting.learner import Revision
from gainwood.fitting.scorecard.draft import Draft
from gainwood.fitting.scorecard.factors import Key, feature_of
from gainwood.fitting.scorecard.grid import handful
from gainwood.fitting.scorecard.times import Months, are_moments
from gainwood.model.factors import Curve, Point, Seasons, seasons_name
from gainwood.model.leaves.card_units import units_of
from gainwood.model.tree import Tree
from gainwood.usecases.refit.edits import Edits
from gainwood.usecases.refit.pins import pinned_factor


def revision_of(
    tree: Tree,
    kept: Draft,
    edits: Edits,
    data: Dataset,
    earlier: Mapping[int, Floats],
    keeps_figures: bool,
    in_steps: bool,
) -> Revision:
    """`kept` is what stays of the tree's card, and `earlier` has the data's cells in the tree's own features."""
    at_of = {schema.name: at for at, schema in enumerate(data.schemas)}
    keys: dict[str, Key] = {seasons_name(name): Months(at) for name, at in at_of.items()} | at_of
    kept = _renumbered(kept, np.array([at_of.get(feature.name, -1) for feature in tree.features]))
    factors = list(kept.card.factors)
    for name, pin in edits.pins.items():
        at = feature_of(keys[name])
        factors.append(pinned_factor(name, pin, at, data.schemas[at], units_of(tree.family)))
    redone = [keys[name] for name in edits.redone if name in keys]

    index_ends = {}
    spans = {} if keeps_figures else _dates_gone_beyond(tree, data, at_of)
    for at, span in spans.items():
        own = next((each for each in factors if each.feature == at and not isinstance(each, Seasons)), None)
        if at in redone or (own and own.is_pinned):
            continue
        if not in_steps:
            index = own or Curve(feature=at, points=tuple(Point(end, 0.0) for end in span))
            assert isinstance(index, Curve)
            factors += [] if own else [index]
            index_ends[at] = index.points[-1].value
        elif own:
            factors.remove(own)
            redone.append(at)

    cases = max(kept.card.earlier_cases, int(tree.nodes.rows[0]))
    kept = replace(kept, card=replace(kept.card, factors=tuple(factors), earlier_cases=cases))
    return Revision(_at_the_same_level(kept, tree, data, earlier), tuple(redone), index_ends, keeps_figures)


def _renumbered(draft: Draft, new_index: Ints) -> Draft:
    splits = tuple((node, replace(split, feature=int(new_index[split.feature]))) for node, split in draft.splits)
    return replace(draft, card=draft.card.renumbered(new_index), splits=splits)


def _dates_gone_beyond(tree: Tree, data: Dataset, at_of: Mapping[str, int]) -> dict[int, tuple[float, float]]:
    """By feature of the data: the tree's first and last date, where more than a handful of rows are later."""
    spans = {}
    for feature in tree.features:
        at = at_of.get(feature.name)
        if at is None or not feature.schema.type == data.schemas[at].type == "date":
            continue
        if feature.low is not None and feature.high is not None and feature.low < feature.high:
            dates = data.values(at)
            is_when = are_moments(np.array([feature.low, feature.high]))
            if is_when and data.counts @ (dates > feature.high) >= handful(data.cases):
                spans[at] = (feature.low, feature.high)
    return spans


def _at_the_same_level(kept: Draft, tree: Tree, data: Dataset, earlier: Mapping[int, Floats]) -> Draft:
    """With a base that makes up for what was taken out, so that whatever else moves it is a change in the rows."""
    absent = np.full(data.rows, np.nan)
    _, before = Draft.of_stored(tree.card_leaves).totals(lambda at: earlier.get(at, absent), data.rows)
    _, after = kept.totals(data.values, data.rows)
    base = kept.card.base + float(np.average(before - after, weights=data.weights))
    return replace(kept, card=replace(kept.card, base=base))
