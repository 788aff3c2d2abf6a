"""Whether new rows still resemble those that a tree learned from."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field

from gainwood.arrays import Bools, Floats, Ints
from gainwood.fitting.places.zones import FEWEST_ROWS_WITH_A_NAME
from gainwood.measures.shift import p_values_of_shares, stability_index
from gainwood.model.areas import Areas
from gainwood.model.features import Feature
from gainwood.model.histograms import NOVEL, cluster_size, range_ends
from gainwood.model.kernels.kinds import BY_CATEGORY
from gainwood.model.place import Place
from gainwood.model.tree import Tree
from gainwood.storage.record import TreeRecord
from gainwood.table.options import ReadOptions
from gainwood.table.source import Source
from gainwood.table.table import Table
from gainwood.threads import parallel_map
from gainwood.usecases.context import Context, Result
from gainwood.usecases.display import DataFrame, columns_of, frame_of
from gainwood.usecases.preparing.labelled import note_absent_weight
from gainwood.usecases.preparing.routing import Routed
from gainwood.usecases.preparing.rows import Cases, ClusterOptions, cluster_codes, complete_rows

_FALSE_ALARMS = 0.05  # for all features and the leaves together
_LEAST_PSI = 0.1  # a large table makes any shift significant, and one below this is by custom no news
_ENDS_OF_RANGE = 2
_MOST_GROWN_AREAS = 3
_DRAWS_PER_CATEGORY = 15  # then at most 1 / 15e of fresh rows, or 2.5%, are of a category that a node never saw


class DriftOptions(ReadOptions, ClusterOptions):
    """Columns of counts or clusters are by default those that the tree was fitted with."""

    frequency: str | None = Field(None, description="A column of whole counts: how many cases each row stands for.")


class FeatureDrift(BaseModel):
    name: str
    psi: float | None = Field(description="The population stability index; null if the tree has no distributions.")
    drifted: bool
    missing_share: float
    unseen_share: float
    out_of_range_share: float


class LeafDrift(BaseModel):
    psi: float
    drifted: bool


class GrownArea(BaseModel):
    name: str
    share: float
    training_share: float


class PlaceDrift(BaseModel):
    mean_effect: float | None = Field(description="Over the rows that are in a zone.")
    training_mean_effect: float
    grown: list[GrownArea] = Field(description="If the place drifted, the areas whose share of the rows grew most.")


class Drift(Result):
    tree_id: str
    rows: int
    drifted: bool = Field(description="Whether any feature drifted, or the leaves did.")
    features: list[FeatureDrift] = Field(description="Those that were sent, worst first. A place counts as one.")
    leaves: LeafDrift
    place: PlaceDrift | None = Field(None, description="For a scorecard with a place, where the rows have gone.")

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each feature, worst first."""
        return frame_of(columns_of(self.features))


@dataclass(frozen=True)
class _Judge:
    """Says whether a difference between training and the new rows is beyond chance."""

    training_draws: float  # how many independent cases would tell as much
    new_draws: float
    level: float  # of false alarms, for one feature

    def differ(self, before: Floats, after: Floats, sampled: float, tries: int) -> bool:
        """Whether any of some shares moved. Those `before` are of `sampled` cases, and were picked among `tries`."""
        p_values = p_values_of_shares(before, min(self.training_draws, sampled), after, self.new_draws)
        return bool(p_values.min() * tries < self.level)

    def ranges_differ(self, before: Floats, after: Floats) -> bool:
        """Each bin is tested, and so is all that lies up to it, which shows a shift that is spread over many."""
        old, new = (np.append(counts, np.cumsum(counts)[1:-3]) / counts.sum() for counts in (before, after))
        return self.differ(old, new, before.sum(), len(old))

    def categories_differ(self, before: Floats, after: Floats, categories: int) -> bool:
        """The listed ones were picked for being common, so the bin of the others is too low, and is not tested."""
        old, new = (np.delete(counts, NOVEL - 1) / counts.sum() for counts in (before, after))
        return self.differ(old, new, before.sum(), categories + 2)


def drift(record: TreeRecord, source: Source, options: DriftOptions, context: Context) -> Drift:
    """Compare each feature, and the rows' spread over the leaves, with training."""
    tree = record.tree
    routed = Routed.of(tree, source, options, context.limits, may_be_empty=False)
    table = routed.table
    cases = complete_rows(table, [], None, _frequency(table, record, options))
    judge = _Judge(
        training_draws=max(int(tree.nodes.rows[0]) / tree.cluster_size, 1),
        new_draws=max(cases.count / _cluster_size(table, record, options, cases), 1),
        level=_FALSE_ALARMS / (len(routed.columns) + 1),
    )

    def of_feature(index: int) -> FeatureDrift:
        return _of_feature(tree.features[index], cases.pick(routed.columns[index].values), cases.frequency, judge)

    alone = [index for index in routed.columns if not tree.place or index not in tree.card_leaves.of_place]
    features = parallel_map(of_feature, alone, table.rows * len(alone))
    place = None
    if tree.place:
        as_feature, place = _of_place(tree, tree.place, routed, cases, judge)
        features.append(as_feature)
    leaves = _of_leaves(tree, cases.pick(routed.answers.leaves), cases.frequency, judge)
    return Drift(
        tree_id=record.id,
        rows=cases.count,
        drifted=leaves.drifted or any(feature.drifted for feature in features),
        features=sorted(features, key=_severity, reverse=True),
        leaves=leaves,
        place=place,
        warnings=list(table.notices),
    )


def _frequency(table: Table, record: TreeRecord, options: DriftOptions) -> str | None:
    """The column that counts cases. Without labels, that of `out_of` is one like any other."""
    fitted_with = record.parameters.frequency or record.parameters.out_of
    if options.frequency is not None or fitted_with is None:
        return options.frequency
    if (found := table.match(fitted_with)) is None:
        note_absent_weight(table, "counts", fitted_with)
    return found


def _cluster_size(table: Table, record: TreeRecord, options: DriftOptions, cases: Cases) -> float:
    """Where no column says how the new rows belong together, they are taken to do so as in training."""
    if options.cluster is not None:
        return cluster_size(cluster_codes(table, options.cluster, cases), cases.frequency)
    fitted_with = record.parameters.cluster
    if fitted_with is None or (found := table.match(fitted_with)) is None:
        return record.tree.cluster_size
    codes = np.nan_to_num(cases.pick(table.as_typed(found).values) + 1).astype(np.int64)
    return cluster_size(codes, cases.frequency)


def _of_feature(feature: Feature, values: Floats, frequency: Floats | None, judge: _Judge) -> FeatureDrift:
    def share(chosen: Bools) -> float:
        return float(np.average(chosen, weights=frequency))

    schema = feature.schema
    is_unseen = feature.is_unseen(values)
    is_outside = feature.is_out_of_range(values)
    psi = None
    if (histogram := feature.histogram) is None:
        drifted = _has_left_range(share(is_outside), judge)
    else:
        before = np.array(histogram.counts, dtype=float)
        after = histogram.tally(schema, values, is_unseen | is_outside, frequency)
        if not schema.has_order:
            before = _with_no_more_novel(before, after)
        psi = stability_index(before, after)
        if schema.has_order:
            drifted = psi >= _LEAST_PSI and judge.ranges_differ(before, after)
        else:
            drifted = psi >= _LEAST_PSI and judge.categories_differ(before, after, len(schema.categories))
    return FeatureDrift(
        name=feature.name,
        psi=psi,
        drifted=drifted,
        missing_share=share(np.isnan(values)),
        unseen_share=share(is_unseen),
        out_of_range_share=share(is_outside),
    )


def _with_no_more_novel(before: Floats, after: Floats) -> Floats:
    """Training's counts of categories, with any novel ones that the new rows fall short of among the other known ones.

    Rows of known categories are no news, and the training rows themselves have nothing else.
    """
    surplus = max(before[NOVEL] - before.sum() * after[NOVEL] / after.sum(), 0)
    moved = before.copy()
    moved[NOVEL] -= surplus
    moved[NOVEL - 1] += surplus
    return moved


def _has_left_range(outside: float, judge: _Judge) -> bool:
    """All that can be asked of a column whose range alone was stored."""
    draws = judge.training_draws
    expected = min(_ENDS_OF_RANGE / draws, 1)
    before = np.array([expected, 1 - expected])
    after = np.array([outside, 1 - outside])
    is_large = outside > expected and stability_index(before * draws, after * judge.new_draws) >= _LEAST_PSI
    return is_large and judge.differ(before, after, draws, 1)


def _of_place(tree: Tree, place: Place, routed: Routed, cases: Cases, judge: _Judge) -> tuple[FeatureDrift, PlaceDrift]:
    """Areas are pooled into about tenths by their effects. One more bin holds the rows in no zone."""
    assert routed.unplaced is not None
    areas = Areas.of(place)
    zones = cases.pick(place.zoning.zones(lambda index: routed.columns[index].values))
    in_zones = np.bincount(zones + 1, cases.frequency, len(place.zoning) + 1)[1:].astype(float)
    in_areas = np.bincount(areas.of_zone, in_zones)
    starts = np.append(0, range_ends(areas.rows.astype(np.int64)) + 1)
    training_cases = int(tree.nodes.rows[0])
    # Had they come last, the rows of the smallest areas would have been in no zone too (Good-Turing).
    nowhere = training_cases - areas.rows[areas.rows > FEWEST_ROWS_WITH_A_NAME].sum()
    before = np.append(np.add.reduceat(areas.rows, starts), [max(nowhere, 0), 0])
    after = np.append(np.add.reduceat(in_areas, starts), [cases.count - in_zones.sum(), 0])
    before[NOVEL] = min(before[NOVEL], before[:NOVEL].sum() * after[NOVEL] / max(after[:NOVEL].sum(), 1))
    psi = stability_index(before, after)
    drifted = psi >= _LEAST_PSI and judge.ranges_differ(before, after)

    far, unknown, blank = (float(np.average(cases.pick(rows), weights=cases.frequency)) for rows in routed.unplaced)
    shares, training_shares = in_areas / cases.count, areas.rows / training_cases
    grown = [
        GrownArea(name=place.names[areas.zones[at]], share=shares[at], training_share=training_shares[at])
        for at in np.argsort(training_shares - shares, kind="stable")[:_MOST_GROWN_AREAS]
        if drifted and shares[at] > training_shares[at]
    ]
    mean_effect = float(np.average(place.zone_effects, weights=in_zones)) if in_zones.any() else None
    name = tree.card_leaves.place_name
    return (
        FeatureDrift(
            name=name, psi=psi, drifted=drifted, missing_share=blank, unseen_share=unknown, out_of_range_share=far
        ),
        PlaceDrift(mean_effect=mean_effect, training_mean_effect=place.mean_effect, grown=grown),
    )


def _of_leaves(tree: Tree, leaves: Ints, frequency: Floats | None, judge: _Judge) -> LeafDrift:
    """Neighbouring leaves are pooled, since those of a large tree hold too few rows each to compare."""
    ids = _comparable_nodes(tree)
    rows = np.maximum(tree.nodes.rows[ids], 1)
    starts = ids[range_ends(rows) + 1]  # in pre-order, a subtree's ids run from its root's to the next one's
    size = len(starts) + 1 - NOVEL  # laid out as a histogram's, whose last bins stay empty here
    before = np.bincount(np.searchsorted(starts, ids, side="right"), rows, size).astype(float)
    after = np.bincount(np.searchsorted(starts, leaves, side="right"), frequency, size).astype(float)
    psi = stability_index(before, after)
    return LeafDrift(psi=psi, drifted=psi >= _LEAST_PSI and judge.ranges_differ(before, after))


def _comparable_nodes(tree: Tree) -> Ints:
    """The leaves, but a subtree as a whole where its root divides categories of which it saw few rows each.

    Many fresh rows there are of a category that the node never saw. All go one way, as no training row had to.
    """
    nodes = tree.nodes
    categories = np.array([len(feature.schema.categories) for feature in tree.features])[nodes.feature]
    is_sparse = (nodes.kind == BY_CATEGORY) & (nodes.rows / tree.cluster_size < _DRAWS_PER_CATEGORY * categories)
    is_end = (is_sparse | (nodes.feature < 0)).tolist()
    found = []
    waiting = [0]
    while waiting:
        node = waiting.pop()
        if is_end[node]:
            found.append(node)
        else:
            waiting += [int(nodes.right[node]), node + 1]
    return np.array(found)


def _severity(feature: FeatureDrift) -> tuple[bool, float, float]:
    return feature.drifted, feature.psi or 0, feature.out_of_range_share + feature.unseen_share
