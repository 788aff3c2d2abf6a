"""What a tree is and how good it is, without its nodes."""

from datetime import datetime

from pydantic import BaseModel, Field, JsonValue

from gainwood.exports.verdict import verdict
from gainwood.model.factors import MONTHS
from gainwood.model.families import Task
from gainwood.model.features import Feature
from gainwood.model.formulas import Term, TermKind
from gainwood.model.tree import Tree
from gainwood.notices import Notice
from gainwood.storage.record import TreeRecord
from gainwood.storage.stored import (
    Alternative,
    ClassTraining,
    ClassValidation,
    Excluded,
    Parameters,
    ValueScores,
    ValueValidation,
)
from gainwood.table.cells.text import Label
from gainwood.table.parts.patterns import Part
from gainwood.table.schema import ColumnType


class FeatureSummary(BaseModel):
    name: str
    type: ColumnType
    importance: float
    tested: bool
    categories: list[Label] | None = Field(description="Empty for an unused column that had over 50.")
    min: int | float | str | None
    max: int | float | str | None
    levels: list[Label] | None = Field(None, description="The categories, lowest first, if they have an order.")
    unit: str | None = Field(None, description="What its numbers count, if its cells said so.")


class TermSummary(BaseModel):
    """A number that is made from one cell, and that each leaf's formula has a coefficient for."""

    feature: str
    kind: TermKind
    values: list[Label] | None = Field(description="`in`: the categories that give 1. `in_months`: such months.")
    low: float | None = Field(description="`value`: a lower number counts as this.")
    high: float | None = Field(description="`value`: a higher number counts as this.")
    fill: float | None = Field(description="`value`: what stands for a missing number.")
    threshold: float | None = Field(None, description="`above`: a higher number gives 1.")


class TreeSummary(BaseModel):
    id: str
    name: str | None
    created_at: datetime
    task: Task
    target: str
    classes: list[Label] | None
    features: list[FeatureSummary]
    excluded: list[Excluded]
    parameters: Parameters
    rows: int
    depth: int
    leaves: int
    training: ClassTraining | ValueScores
    validation: ClassValidation | ValueValidation | None
    # Summaries are served as they were stored, so a field that some lack has a default.
    terms: list[TermSummary] = Field([], description="What the leaves' formulas are made of. A constant tree has none.")
    options: dict[str, JsonValue] = Field({}, description="Sent with a new table, these retrain it the same way.")
    alternatives: list[Alternative] = Field([], description="With leaf_model=auto, each kind that the folds compared.")
    parts: list[Part] = Field([], description="The features that are taken out of another column.")
    warnings: list[Notice] = Field([], description="As the fit gave them.")
    target_unit: str | None = Field(None, description="What a predicted number counts, if the target's cells said so.")
    verdict: str = Field("", description="How well it does on new rows, for a person.")
    parent_id: str | None = Field(None, description="The card that this one was refitted from.")
    place: list[str] = Field(
        [], description="The columns that a scorecard's place stands for. Its effect is added to each formula's sum."
    )


def summarise(record: TreeRecord) -> TreeSummary:
    """Describe a tree, with its most important feature first."""
    tree = record.tree
    tested = set(tree.used)
    importances = tree.importances().tolist()
    features = [_feature(feature, importances[index], index in tested) for index, feature in enumerate(tree.features)]
    return TreeSummary(
        id=record.id,
        name=record.name,
        created_at=record.created_at,
        task=tree.task,
        target=tree.target.name,
        classes=list(tree.classes) or None,
        features=sorted(features, key=lambda feature: -feature.importance),
        excluded=record.excluded,
        parameters=record.parameters,
        rows=int(tree.nodes.rows[0]),
        depth=int(tree.nodes.depth.max()),
        leaves=len(tree.nodes.leaves),
        training=record.training,
        validation=record.validation,
        terms=[_term(term, tree.features[term.feature]) for term in tree.formulas.terms] if tree.formulas else [],
        options=options_of(record),
        parts=[part for feature in tree.features if (part := feature.schema.part)],
        warnings=record.warnings,
        alternatives=list(record.alternatives),
        target_unit=None if tree.classes else tree.target.unit_name,
        verdict=verdict(record),
        parent_id=record.parent_id,
        place=_place_columns(tree),
    )


def _place_columns(tree: Tree) -> list[str]:
    """Those that it is read from, and then those that it leaves with nothing to add."""
    if tree.place is None:
        return []
    schemas = [feature.schema for feature in tree.features]
    covered = (schema.name for schema in schemas if schema.name in tree.place.stands_for and not schema.part)
    return list(dict.fromkeys([*tree.place.columns(schemas), *covered]))


def options_of(record: TreeRecord) -> dict[str, JsonValue]:
    """As given. For a tree stored without them: the same columns, of the same types, and the resolved size."""
    if record.options:
        return record.options
    tree = record.tree
    schemas = [feature.schema for feature in tree.features]
    options = {
        "target": tree.target.name,
        "name": record.name,
        "features": [schema.name for schema in schemas],
        "categorical": [schema.name for schema in schemas if schema.type == "categorical"],
        **record.parameters.model_dump(exclude_defaults=True),
    }
    return {name: value for name, value in options.items() if value is not None and value != []}


def _term(term: Term, feature: Feature) -> TermSummary:
    is_value = term.kind == "value"
    labels = ("", *MONTHS) if term.kind == "in_months" else feature.schema.categories
    return TermSummary(
        feature=feature.name,
        kind=term.kind,
        values=[labels[code] for code in term.codes] or None,
        low=term.low if is_value else None,
        high=term.high if is_value else None,
        fill=term.fill if is_value else None,
        threshold=term.fill if term.kind == "above" else None,
    )


def _feature(feature: Feature, importance: float, tested: bool) -> FeatureSummary:
    schema = feature.schema
    return FeatureSummary(
        name=schema.name,
        type=schema.type,
        importance=importance,
        tested=tested,
        categories=list(schema.categories) if schema.type == "categorical" else None,
        min=None if feature.low is None else schema.show(feature.low),
        max=None if feature.high is None else schema.show(feature.high),
        levels=schema.levels,
        unit=schema.unit_name,
    )
