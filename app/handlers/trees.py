"""Requests that make a tree."""

from dataclasses import dataclass

import numpy as np
from pydantic_core import from_json, to_json

from app.handlers.call import Call, encode
from app.registry.stored import StoredTree
from gainwood.exports.summary import TreeSummary, summarise
from gainwood.model.tree import Tree
from gainwood.storage.document import from_document, to_document
from gainwood.usecases.fit import Fit, HeldOutRows, fit, read_tree
from gainwood.usecases.fit_options import FitOptions
from gainwood.usecases.refit import refit
from gainwood.usecases.refit.options import RefitOptions


@dataclass(frozen=True)
class NewTree:
    """Made ready where the work was done, so that the server has only to store it and reply."""

    stored: StoredTree
    document: bytes
    reply: bytes
    held_out: str | None  # that part of the reply, for a job to keep

    @classmethod
    def of(cls, fitted: Fit) -> "NewTree":
        document = to_document(fitted.record)
        summary = fitted.summary.model_dump_json(include=set(TreeSummary.model_fields))
        _build_lookup_tables(fitted.record.tree)
        stored = StoredTree(fitted.record, summary, len(document))
        has_held_out = fitted.summary.held_out_predictions is not None
        held_out = fitted.summary.model_dump_json(include=set(HeldOutRows.model_fields)) if has_held_out else None
        return cls(stored, document, encode(fitted.summary), held_out)


def fit_tree(call: Call) -> NewTree:
    call.progress("reading", 0.0)
    return _within_limits(fit(*call.open(FitOptions)), call)


def refit_tree(call: Call) -> NewTree:
    call.progress("reading", 0.0)
    return _within_limits(refit(call.record, *call.open(RefitOptions)), call)


def _within_limits(fitted: Fit, call: Call) -> NewTree:
    new = NewTree.of(fitted)
    call.limits.check_document(new.document)
    return new


def import_tree(call: Call) -> NewTree:
    document = call.submission.content()
    call.limits.check_document(document)
    record = read_tree(document, call.limits)
    return NewTree.of(Fit.of(record.reissued(), None))


def open_tree(summary: str, document: bytes, _: Call) -> StoredTree:
    """A tree as the database holds it. Its summary gains the fields that it was stored without."""
    record = from_document(document)
    fields = from_json(summary)
    if TreeSummary.model_fields.keys() - fields.keys():
        summary = to_json(summarise(record).model_dump(mode="json") | fields).decode()
    _build_lookup_tables(record.tree)
    return StoredTree(record, summary, len(document))


def _build_lookup_tables(tree: Tree) -> None:
    """Answer for one row. The tables that this builds travel with the tree, so the server need not stop for them."""
    tree.answer_few(np.full((len(tree.used), 1), np.nan))
