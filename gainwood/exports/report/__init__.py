"""A few pages that a manager can read, with the look-ups as an appendix. It needs no other file or script."""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from itertools import islice

from gainwood.errors import Unavailable, quote_some
from gainwood.exports.dot import Framing, to_dot
from gainwood.exports.image import render
from gainwood.exports.report.card import figures, look_ups
from gainwood.exports.report.markup import element, holding, listing, table
from gainwood.exports.rules import sentences
from gainwood.exports.scorecard import to_card
from gainwood.exports.summary import FeatureSummary, TreeSummary, summarise
from gainwood.exports.verdict import other_scores, size_text
from gainwood.limits import LIBRARY_LIMITS
from gainwood.model.words import percent, readable
from gainwood.storage.record import TreeRecord

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_MOST_RULES = 2_000
_MOST_RULES_IN_THE_TEXT = 20  # more go in the appendix
_MOST_NODES_DRAWN = 15  # so that a page's width can show them
_MOST_UNUSED_NAMED = 25
# The warnings that bear on whether the model can be trusted. The rest say how the table was read.
_CAUTIONS = {
    *("possible_leak", "outlying_target", "placeholder_targets", "no_better_than_baseline", "not_converged"),
    *("repeated_identifier", "repeated_rows", "possible_counts", "class_never_predicted", "no_effect"),
}


def to_report(record: TreeRecord) -> str:
    """The same for a tree wherever it is asked for, since it rests only on what the tree stores."""
    summary = summarise(record)
    title = summary.name or f"A model of {summary.target}"
    model, in_full = _card(record) if record.tree.scorecard else _tree(record, summary)
    cautions = [notice.message for notice in summary.warnings if notice.code in _CAUTIONS]
    body = [
        element("h1", title),
        element("p", f"It predicts {summary.target}. {size_text(record)}"),
        element("p", summary.verdict, "verdict"),
        element("p", other_scores(record), "aside"),
        *model,
        *([element("h2", "Cautions"), listing(cautions)] if cautions else []),
        *_data(summary),
        holding("div", [element("h2", "Appendix"), *in_full, *_method(summary)], "appendix"),
    ]
    head = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        element("title", title),
        holding("style", [files(__name__).joinpath("style.css").read_text()]),
    ]
    return "\n".join([*head, *body, "</html>\n"])


def _picture(record: TreeRecord, framing: Framing, description: str) -> str:
    with suppress(Unavailable):  # a machine that can't draw still has the words
        limits = LIBRARY_LIMITS.model_copy(update={"max_picture_nodes": _MOST_NODES_DRAWN})
        picture = base64.b64encode(render(to_dot(record, framing, limits), "svg")).decode()
        return f'<img alt="{description}" src="data:image/svg+xml;base64,{picture}">'
    return ""


def _card(record: TreeRecord) -> tuple[list[str], list[str]]:
    """What the text has of the model, and what the appendix has."""
    card = to_card(record.tree)
    picture = _picture(record, Framing(only_place=True), "The zones, which the appendix lists") if card.place else ""
    return list(figures(card, picture)), list(look_ups(card, record.tree.place))


def _tree(record: TreeRecord, summary: TreeSummary) -> tuple[list[str], list[str]]:
    """Likewise."""
    rules = [element("pre", "\n".join(islice(sentences(record.tree), _MOST_RULES)))]
    if summary.leaves > _MOST_RULES:
        rules.append(element("p", f"These are the first {_MOST_RULES:,} of {summary.leaves:,} rules."))
    start = [element("h2", "The model"), _picture(record, Framing(), "The top of the tree, which the rules spell out")]
    if summary.leaves <= _MOST_RULES_IN_THE_TEXT:
        return [*start, *rules], []
    return [*start, element("p", "The appendix has its rules.")], [element("h3", "The rules"), *rules]


def _data(summary: TreeSummary) -> Iterator[str]:
    """The columns that it uses, with what training had of each, and the others by name."""
    used = [each for each in summary.features if each.tested and each.name not in summary.place]
    yield element("h2", "What it learned from")
    yield element("p", "Its answers hold for rows like these. An effect says how the answer moves, and not why.")
    lines = ([feature.name, _span(feature), percent(feature.importance)] for feature in used)
    yield table(lines, ["Column", "In training", "Importance"])
    if summary.place:
        yield element("p", f"One factor, the place, stands for {', '.join(summary.place)}.")
    in_use = {*summary.place, *(each.name for each in used), *(part.column for part in summary.parts)}
    others = [*(each.name for each in summary.features), *(each.column for each in summary.excluded)]
    if unused := [name for name in others if name not in in_use]:
        yield element("p", f"Not used: {quote_some(unused, _MOST_UNUSED_NAMED)}.", "aside")


def _span(feature: FeatureSummary) -> str:
    if feature.categories is not None:
        return "yes or no" if feature.categories == [False, True] else f"{len(feature.categories):,} categories"
    low, high = (readable(end) if isinstance(end, float) else end for end in (feature.min, feature.max))
    return "" if low is None else f"{low} to {high} {feature.unit or ''}".strip()


def _method(summary: TreeSummary) -> Iterator[str]:
    """What an analyst needs to make the model again."""
    yield element("h3", "For the analyst")
    origin = f", from the card {summary.parent_id}" if summary.parent_id else ""
    fitted = f"Gainwood fitted it on {summary.created_at:%Y-%m-%d at %H:%M} UTC{origin}. Its id is {summary.id}."
    folds = f" It was tested on {summary.validation.folds} folds of the rows." if summary.validation else ""
    yield element("p", f"{fitted}{folds} Its options were {json.dumps(summary.options, ensure_ascii=False)}.", "aside")
    if summary.parts:
        parts = ([part.name, part.pattern] for part in summary.parts)
        yield table(parts, ["A fact inside a cell", "The pattern that finds it"], "aside")
    if notes := [notice.message for notice in summary.warnings if notice.code not in _CAUTIONS]:
        yield holding("div", [listing(notes)], "aside")
