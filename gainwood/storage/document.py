"""A tree as one versioned JSON document: what `/export` gives, `save` writes and the database holds."""

from typing import Any

import numpy as np
from pydantic import ValidationError

from gainwood.errors import InvalidInput, quote
from gainwood.model.card import CardException, Scorecard
from gainwood.model.doubts import Doubt, Slopes
from gainwood.model.error_model import ErrorModel, ErrorScale
from gainwood.model.factors import Curve, Factor, Point, Seasons, Steps, Tier, Tiers
from gainwood.model.features import Feature
from gainwood.model.formulas import Formulas, Term
from gainwood.model.histograms import Histogram
from gainwood.model.nodes import MalformedTree, Nodes, require
from gainwood.model.point_scale import PointScale
from gainwood.model.tree import Tree
from gainwood.notices import notice_from
from gainwood.storage import stored
from gainwood.storage.places import place_from, place_section
from gainwood.storage.record import TreeRecord
from gainwood.table.parts.patterns import with_named_group
from gainwood.table.schema import ColumnSchema, in_todays_terms

FORMAT_VERSION = 4

_DTYPES = {
    "kind": np.int8,
    "feature": np.int32,
    "right": np.int64,
    "missing_left": bool,
    "code_starts": np.int64,
    "codes": np.int64,
    "rows": np.int64,
}


def to_document(record: TreeRecord) -> bytes:
    """Write a tree, checked as it will be when it is read, so that none is stored that can't be opened."""
    tree = record.tree
    parts = vars(record) | {
        "format_version": FORMAT_VERSION,
        "target": tree.target,
        "features": tree.features,
        "class_weights": None if tree.class_weights is None else tree.class_weights.tolist(),
        "interval_scale": tree.interval_scale,
        "error_model": tree.error_model,
        "doubts": tree.doubts,
        "search_variance": tree.search_variance,
        "weight_effects": None if tree.weight_effects is None else tree.weight_effects.tolist(),
        "design_effect": tree.design_effect,
        "cluster_size": tree.cluster_size,
        "nodes": _as_lists(tree.nodes, stored.NodeArrays),
        "formulas": tree.formulas and _as_lists(tree.formulas, stored.FormulaArrays),
        "scorecard": tree.scorecard and vars(tree.scorecard) | {"place": tree.place and place_section(tree.place)},
    }
    try:
        return stored.TreeDocument.model_validate(parts).model_dump_json(by_alias=True).encode()
    except ValidationError as error:
        detail = f"The tree can't be stored ({_first_fault(error)}). Rescale the target or the weights."
        raise InvalidInput("value_too_large", detail) from None


def _as_lists(arrays: object, model: type[stored.Section]) -> dict[str, Any]:
    """The fields that a stored part takes, with each array as one flat list."""
    fields = {name: getattr(arrays, name) for name in model.model_fields if hasattr(arrays, name)}
    return {name: value.ravel().tolist() if isinstance(value, np.ndarray) else value for name, value in fields.items()}


def from_document(content: bytes) -> TreeRecord:
    """Read a tree of any format that has been released."""
    try:
        return _record(stored.TreeDocument.model_validate_json(content))
    except ValidationError as error:
        if any(fault["loc"] == ("format_version",) for fault in error.errors(include_input=False)):
            cause = f"This release reads format_version 1 to {FORMAT_VERSION}."
            detail = f"{cause} Send a document from /export, or upgrade Gainwood."
            raise InvalidInput("unsupported_format_version", detail) from None
        cause = _first_fault(error)
    except MalformedTree as error:
        cause = f"it must have {error}"
    raise InvalidInput("invalid_document", f"The document is no tree ({cause}). Send it as /export gave it.")


def _first_fault(error: ValidationError) -> str:
    fault = error.errors(include_input=False)[0]
    place = ".".join(map(str, fault["loc"]))
    return f"{place[:100] or 'the body'}: {fault['msg']}"


def _record(document: stored.TreeDocument) -> TreeRecord:
    parameters = document.parameters
    tree = Tree(
        nodes=_nodes(document.nodes),
        features=tuple(map(_feature, document.features)),
        target=_schema(document.target),
        positive=None if parameters.positive is None else tuple(parameters.positive),
        exposure=parameters.exposure,
        missing_values=tuple(parameters.missing_values),
        class_weights=None if document.class_weights is None else np.array(document.class_weights),
        interval_scale=document.interval_scale,
        error_model=_error_model(document.error_model) if document.error_model else None,
        doubts=tuple(map(_doubt, document.doubts)),
        search_variance=document.search_variance,
        weight_effects=None if document.weight_effects is None else np.array(document.weight_effects),
        design_effect=document.design_effect,
        cluster_size=document.cluster_size,
        formulas=_formulas(document.formulas) if document.formulas else None,
        scorecard=_scorecard(document.scorecard) if document.scorecard else None,
    )
    require((parameters.leaf_model != "constant") == bool(tree.formulas), "formulas exactly if its leaves are linear")
    require((parameters.leaf_model == "scorecard") == bool(tree.scorecard), "a scorecard exactly if it says so")
    require(parameters.criterion in tree.family.criteria, "a criterion that suits its target")
    require(1 <= parameters.min_samples_leaf < 2**31, "a min_samples_leaf of 1 or more")
    return TreeRecord(
        tree=tree,
        name=document.name,
        parameters=parameters,
        excluded=document.excluded,
        training=document.training,
        validation=document.validation,
        options=document.options,
        warnings=[notice_from(warning.model_dump()) for warning in document.warnings],
        alternatives=document.alternatives,
        parent_id=document.parent_id,
        id=document.id,
        created_at=document.created_at,
    )


def _schema(column: stored.ColumnSchema) -> ColumnSchema:
    if column.pattern is not None:
        try:
            with_named_group(column.pattern)
        except ValueError as error:
            raise MalformedTree(f"a sound pattern for {quote(column.name)}, but {error}") from None
    fields = {name: value for name, value in column if name != "ranks_new_bands"}
    if column.stray_forms is None:
        return ColumnSchema(**in_todays_terms(fields))
    del fields["reading"]
    return ColumnSchema(**fields)


def _feature(feature: stored.Feature) -> Feature:
    fields = dict(feature)
    fields["histogram"] = feature.histogram and Histogram(**dict(feature.histogram))
    return Feature(_schema(fields.pop("column")), **fields)


def _nodes(lists: stored.NodeArrays) -> Nodes:
    given = {name: values for name, values in lists if values is not None}
    arrays: dict[str, Any] = {name: np.array(values, _DTYPES.get(name, float)) for name, values in given.items()}
    count = len(lists.kind)
    require(count and len(lists.values) % count == 0, "a value for each class")
    arrays["values"] = arrays["values"].reshape(count, -1)
    return Nodes(**arrays)


def _formulas(lists: stored.FormulaArrays) -> Formulas:
    not_arrays = ("terms", "link", "attribution", "drops_noise")
    arrays = {name: np.array(values, dtype=float) for name, values in lists if name not in not_arrays}
    shape = (len(lists.intercepts), len(lists.terms))
    for name in ("coefficients", "term_means"):
        require(len(arrays[name]) == shape[0] * shape[1], "a coefficient for each term")
        arrays[name] = arrays[name].reshape(shape)
    terms = tuple(Term(**dict(term)) for term in lists.terms)
    return Formulas(terms, link=lists.link, drops_noise=lists.drops_noise, **arrays)


def _error_model(section: stored.StoredErrorModel) -> ErrorModel:
    fields: dict[str, Any] = dict(section) | {"scale": ErrorScale(**dict(section.scale))}
    return ErrorModel(**fields)


def _doubt(section: stored.StoredDoubt) -> Doubt:
    return Doubt(section.feature, section.unknown, Slopes(*section.below), Slopes(*section.above))


def _scorecard(card: stored.StoredScorecard) -> Scorecard:
    factors = tuple(map(factor_from, card.factors))
    exceptions = (CardException(each.node, each.effect, each.feature, _points(each.points)) for each in card.exceptions)
    place = place_from(card.place) if card.place else None
    scale = PointScale(**dict(card.scale)) if card.scale else None
    return Scorecard(
        card.base, factors, tuple(exceptions), card.estimate, card.total_multiplier, place, scale, card.earlier_cases
    )


def factor_from(section: stored.StoredFactor) -> Factor:
    """The factor in its shape."""
    common: dict[str, Any] = {name: getattr(section, name) for name in ("feature", "missing", "stability", "is_pinned")}
    require(not (section.points and section.tiers), "points or tiers in each factor")
    if section.months:
        return Seasons(months=tuple(Tier(*tier) for tier in section.months), **common)
    if section.bands:
        return Steps(cuts=section.cuts, bands=section.bands, **common)
    if section.points:
        return Curve(points=_points(section.points), **common)
    return Tiers(tiers=tuple(Tier(*tier) for tier in section.tiers), other=section.other, **common)


def _points(pairs: tuple[tuple[float, float], ...]) -> tuple[Point, ...]:
    return tuple(Point(*pair) for pair in pairs)
