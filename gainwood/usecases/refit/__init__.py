"""Make a new card from a stored one: on new rows, or with a factor dropped, redone or pinned."""

from gainwood.errors import InvalidInput, quote
from gainwood.exports.summary import options_of
from gainwood.fitting import driver as engine
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.options import Plan
from gainwood.fitting.places.zones import draw_centres
from gainwood.fitting.refitting.learner import RefitLearner
from gainwood.fitting.scorecard.draft import Draft
from gainwood.fitting.scorecard.whereabouts import Whereabouts
from gainwood.fitting.validation.folds import most_folds
from gainwood.model.card import Scorecard
from gainwood.model.factors import seasons_name
from gainwood.model.leaves import ScorecardLeaves
from gainwood.notices import Notices
from gainwood.progress import portion
from gainwood.storage.record import TreeRecord
from gainwood.table.source import Source
from gainwood.usecases.context import Context
from gainwood.usecases.fit import Fit, Learning, ready_for_folds, recorded
from gainwood.usecases.fit_options import FEWEST_ROWS_TO_VALIDATE, FitOptions
from gainwood.usecases.preparing.routing import read_features
from gainwood.usecases.refit.edits import Edits
from gainwood.usecases.refit.honesty import without_flattery
from gainwood.usecases.refit.options import RefitOptions
from gainwood.usecases.refit.reading import features_of, prepare_again, read_table
from gainwood.usecases.refit.revision import revision_of


def refit(parent: TreeRecord, source: Source, options: RefitOptions, context: Context) -> Fit:
    """The new card. The stored one is left as it is."""
    tree = parent.tree
    limits = context.limits
    if tree.scorecard is None:
        detail = "Only a scorecard can be refitted, and this tree is none. Fit a new tree with its options."
        raise InvalidInput("not_expressible", detail)
    context.progress("reading", 0.0)
    stored = FitOptions.parse(options_of(parent), strict=False)
    table = read_table(source, tree, stored, options, limits)
    if options.held_out:
        limits.check_reply(2 * table.rows, "Leave held_out out, or send fewer rows")
    edits = Edits.of(tree, table, options)
    kept = edits.applied_to(tree)
    used = _needed_features(parent, kept, edits)
    known = read_features(table, tree, used)
    features = features_of(table, tree, known, edits, used)
    if not features:
        raise InvalidInput("no_features", "Nothing would be left to predict from. Drop fewer factors.")
    stored = _as_they_now_stand(stored, parent, edits, options, [column.name for column in features])
    prepared = prepare_again(table, parent, features, stored, options, limits)

    ordered = prepared.data.in_canonical_order()
    plan = _plan(parent, ordered, limits.max_folds)
    had_clusters = bool(plan.folds and parent.validation and parent.validation.clusters)
    data, clusters = ready_for_folds(ordered, plan, prepared, had_clusters, table.notices)
    sent_rows = prepared.rows[data.order]
    earlier = {at: column.values[sent_rows] for at, column in known.items()}
    revision = revision_of(tree, kept, edits, data, earlier, options.keep_figures, plan.steps)
    whereabouts = Whereabouts()
    if data.place and tree.card_leaves.place_name in edits.redone:
        centres = draw_centres(data.features_named(data.place.coordinates), data.values)
        whereabouts = Whereabouts(centres, data.features_named(data.place.levels))
    criterion = parent.parameters.criterion
    learner = RefitLearner(data, tree.family, plan, criterion, plan, whereabouts, is_taught=False, revision=revision)
    fitted = engine.refit(learner, portion(context.progress, 0.1, 0.95))

    context.progress("saving", 0.95)
    assert fitted.formulas and fitted.scorecard
    _note_missing_factors(edits, fitted.scorecard, data, table.notices)
    if fitted.held_out:
        leaves = ScorecardLeaves(fitted.nodes, (), tree.family, fitted.formulas, fitted.scorecard)
        answers = Draft.of_stored(leaves).answer(tree.family, data.values, data.rows)
        fitted = without_flattery(fitted, answers, data, tree.family, parent, earlier)
    learning = Learning(prepared, data, clusters, criterion, fitted)
    return recorded(learning, stored, table.summary(), table.notices, limits, parent)


def _needed_features(parent: TreeRecord, kept: Draft, edits: Edits) -> set[int]:
    """Those of the parent without which the table can't serve."""
    tree = parent.tree
    used = {shape.feature for shape in kept.card.shapes} | {split.feature for _, split in kept.splits}
    if tree.place and tree.card_leaves.place_name not in edits.dropped:
        used |= {*tree.place.zoning.features}
    reshaped = {*edits.redone, *edits.pins} - edits.retyped
    return used | {
        at
        for at, feature in enumerate(tree.features)
        if {feature.name, seasons_name(feature.name)} & reshaped and not feature.schema.has_no_categories
    }


def _as_they_now_stand(
    stored: FitOptions, parent: TreeRecord, edits: Edits, options: RefitOptions, features: list[str]
) -> FitOptions:
    """The parent's options, changed so that a fit from scratch would also keep to the owner's wishes."""
    parameters = parent.parameters
    directions = dict.fromkeys(parameters.increasing, 1) | dict.fromkeys(parameters.decreasing, -1) | edits.directions
    directions = {name: way for name, way in directions.items() if name in features and name not in edits.pins}
    schemas = [feature.schema for feature in parent.tree.features]
    whole_columns = {schema.part_of or schema.name for schema in schemas}
    dropped = sorted(edits.dropped & whole_columns)
    added = [name for name in (*edits.redone, *edits.pins) if name in features and name not in whole_columns]
    changed = {
        "increasing": [name for name, way in directions.items() if way > 0],
        "decreasing": [name for name, way in directions.items() if way < 0],
        "ignore": [name for name in (*stored.ignore, *dropped) if name not in added],
        "features": stored.features and [name for name in (*stored.features, *added) if name not in edits.dropped],
        "name": options.name or parent.name,
        "held_out": options.held_out,
    }
    unchanged = {name: value for name, value in stored.model_dump(exclude_unset=True).items() if name not in changed}
    return FitOptions.parse(unchanged | {name: value for name, value in changed.items() if value}, strict=False)


def _plan(parent: TreeRecord, data: Dataset, most_folds_allowed: int) -> Plan:
    """The parent's. Without a held-out score of its own, nothing could tell how far these rows flatter it."""
    fields = {name: value for name, value in parent.parameters.model_dump().items() if name in Plan.model_fields}
    folds = min(parent.parameters.folds, most_folds(data), most_folds_allowed)
    can_validate = parent.validation and data.cases >= FEWEST_ROWS_TO_VALIDATE and (folds > 1 or data.time is not None)
    settled = {"prune": "none", "folds": folds if can_validate else 0, "estimate": parent.tree.card_leaves.estimate}
    return Plan.parse(fields | settled, strict=False)


def _note_missing_factors(edits: Edits, card: Scorecard, data: Dataset, notices: Notices) -> None:
    names = {factor.name(data.schemas[factor.feature]) for factor in card.factors}
    for name in (schema.name for schema in data.schemas if schema.name in {*edits.redone} - names):
        within = " in that direction" if name in data.direction_by_name else ""
        message = f"These rows show no effect of {quote(name)}{within}, so it has no factor. To give it one, pin it."
        notices.add("no_effect", message, name)
