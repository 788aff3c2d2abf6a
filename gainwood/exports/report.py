"""One page of HTML that says all that is known of a model. It needs no other file, and runs no script."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape
from itertools import islice

from gainwood.errors import Unavailable
from gainwood.exports.dot import Framing, to_dot
from gainwood.exports.image import render
from gainwood.exports.rules import sentences
from gainwood.exports.summary import FeatureSummary, TreeSummary, summarise
from gainwood.exports.verdict import KINDS, score_sentences, size_text
from gainwood.limits import LIBRARY_LIMITS
from gainwood.model.words import readable, rounded
from gainwood.storage.record import TreeRecord
from gainwood.table.cells.text import label_text

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_MOST_RULES = 100
_MOST_NODES_DRAWN = 31
_MOST_CATEGORIES_NAMED = 5
_YARDSTICKS = {"brier": "Brier score", "mae": "Mean absolute error", "deviance": "Mean deviance"}
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2420; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2rem; border-bottom: 1px solid #ccd3cf; break-after: avoid; }
body, td { overflow-wrap: anywhere; }
pre { white-space: pre-wrap; font-size: 13px; background: #f4f6f5; padding: 1rem; }
img { max-width: 100%; }
table { border-collapse: collapse; width: 100%; font-size: 13px; }
th, td { text-align: left; vertical-align: top; padding: 0.25rem 0.75rem 0.25rem 0; border-bottom: 1px solid #e3e8e5; }
tr { break-inside: avoid; }
"""


def to_report(record: TreeRecord) -> str:
    """The same for a tree wherever it is asked for, since it rests only on what the tree stores."""
    summary = summarise(record)
    title = summary.name or f"A model of {summary.target}"
    body = [
        _element("h1", title),
        _element("p", f"It predicts {summary.target}. {size_text(record)}"),
        "<h2>How well it does</h2>",
        *(_element("p", sentence) for sentence in score_sentences(record)),
        "<h2>Warnings</h2>",
        _list(notice.message for notice in summary.warnings) if summary.warnings else "<p>The fit gave none.</p>",
        "<h2>The model</h2>",
        *_model(record, summary),
        "<h2>The data</h2>",
        *_data(summary),
        "<h2>How it was fitted</h2>",
        *_method(summary),
    ]
    head = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        _element("title", title),
        f"<style>{_STYLE}</style>",
    ]
    return "\n".join([*head, *body, "</html>\n"])


def _model(record: TreeRecord, summary: TreeSummary) -> Iterator[str]:
    with suppress(Unavailable):  # a machine that can't draw still has the words
        limits = LIBRARY_LIMITS.model_copy(update={"max_picture_nodes": _MOST_NODES_DRAWN})
        picture = base64.b64encode(render(to_dot(record, Framing(), limits), "svg")).decode()
        yield f'<img alt="The model, which the text below spells out" src="data:image/svg+xml;base64,{picture}">'
    is_cut = summary.leaves > _MOST_RULES and not record.tree.scorecard
    yield _element("pre", "\n".join(islice(sentences(record.tree), _MOST_RULES if is_cut else None)))
    if is_cut:
        yield _element("p", f"These are the first {_MOST_RULES} of {summary.leaves:,} rules.")


def _data(summary: TreeSummary) -> Iterator[str]:
    rows = ([feature.name, _span(feature), _share(feature, summary)] for feature in summary.features)
    yield _table(["Column", "In training", "Importance"], rows)
    if summary.place:
        yield _element("p", f"One factor, the place, stands for {', '.join(summary.place)}.")
    if summary.parts:
        yield "<p>Some of those are parts of another column's text:</p>"
        yield _table(["Part", "Of", "Pattern"], ([part.name, part.column, part.pattern] for part in summary.parts))
    if summary.excluded:
        reasons = {"empty": "is empty", "identifier": "identifies rows"}
        yield "<p>These were left out as whole columns:</p>"
        yield _list(f"{entry.column}, which {reasons[entry.reason]}" for entry in summary.excluded)


def _share(feature: FeatureSummary, summary: TreeSummary) -> str:
    if feature.tested:
        return f"{feature.importance:.1%}"
    return "the place stands for it" if feature.name in summary.place else "not used"


def _span(feature: FeatureSummary) -> str:
    if feature.categories is None:
        low, high = (readable(end) if isinstance(end, float) else end for end in (feature.min, feature.max))
        return "no range is kept" if low is None else f"{low} to {high} {feature.unit or ''}".strip()
    if not feature.categories:
        return "categories, which the model doesn't keep"
    more = len(feature.categories) - _MOST_CATEGORIES_NAMED
    named = ", ".join(map(label_text, feature.categories[:_MOST_CATEGORIES_NAMED]))
    return f"{named} and {more:,} more" if more > 0 else named


def _method(summary: TreeSummary) -> Iterator[str]:
    yield _element("p", f"Gainwood fitted it on {summary.created_at:%Y-%m-%d at %H:%M} UTC. Its id is {summary.id}.")
    if summary.validation:
        tested = f"It was tested on {summary.validation.folds} folds of the rows."
        yield _element("p", f"{tested} Where those also chose its size, its scores are slightly hopeful.")
    if summary.alternatives:
        measure = _YARDSTICKS[summary.alternatives[0].metric or ("brier" if summary.classes else "mae")]
        tried = ([KINDS[each.leaf_model], rounded(each.error)] for each in summary.alternatives)
        yield _table(["Tried on the same folds", measure], tried)
    yield "<p>With these options, the same table gives the same model:</p>"
    options = ([name, json.dumps(value, ensure_ascii=False)] for name, value in summary.options.items())
    yield _table(["Option", "Value"], options)


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text)}</{tag}>"


def _list(items: Iterable[str]) -> str:
    return f"<ul>{''.join(_element('li', item) for item in items)}</ul>"


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["".join(_element("th", heading) for heading in headings)]
    lines += ("".join(_element("td", cell) for cell in row) for row in rows)
    return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"
