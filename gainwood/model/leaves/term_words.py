"""A formula's terms in words, for a person who works it out by hand."""

from collections.abc import Iterable, Sequence

from gainwood.model.factors import MONTHS
from gainwood.model.features import Feature
from gainwood.model.formulas import Term
from gainwood.model.words import categories_text, name_with_unit, on_one_line, readable, value_text


def term_text(feature: Feature, term: Term, most_listed: int | None) -> str:
    """What follows a coefficient. A set is never named by its other side, which an unseen category isn't in."""
    if term.kind == "is_missing":
        return f"(if {on_one_line(feature.name)} is missing)"
    if term.kind == "above":
        return f"(if {on_one_line(feature.name)} is over {value_text(feature.schema, term.fill)})"
    if term.kind == "in_months":
        return f"(if {on_one_line(feature.name)} is in {', '.join(MONTHS[code - 1] for code in term.codes)})"
    if term.kind == "in":
        return f"(if {categories_text(feature.schema, 'is', frozenset(term.codes), most_listed)})"
    bends = []
    if term.low != feature.low:
        bends.append(f"at least {readable(term.low)}")
    if term.high != feature.high:
        bends.append(f"at most {readable(term.high)}")
    name = name_with_unit(feature.schema) + (" in seconds since 1970" if feature.schema.type == "date" else "")
    parts = [name]
    if bends:
        parts.append(f"but {' and '.join(bends)}")
    if feature.has_missing:
        parts.append(f"or {readable(term.value_if_missing)} if missing")
    return f"× ({', '.join(parts)})" if len(parts) > 1 else f"× {name}"


def training_ranges(features: Sequence[Feature], terms: Iterable[Term]) -> list[str]:
    """The range of each number in some terms. A sum names only its bends, so this is said once beside it."""
    indices = dict.fromkeys(term.feature for term in terms if term.kind == "value")
    numbers = [features[index] for index in indices]
    return [
        f"{on_one_line(feature.name)} {readable(feature.low)} to {readable(feature.high)}"
        for feature in numbers
        if feature.low is not None and feature.high is not None
    ]
