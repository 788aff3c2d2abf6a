"""Requests that make a tree."""

from dataclasses import dataclass

from pydantic_core import from_json, to_json

from app.handlers.call import Call, encode
from app.registry.stored import StoredTree
from gainwood.exports.document import from_document, to_document
from gainwood.exports.summary import summarise
from gainwood.learn.fit import Fit, fit, read_tree
from gainwood.learn.plan import FitOptions


@dataclass(frozen=True)
class NewTree:
    """Made ready where the work was done, so that the server has only to store it and reply."""

    stored: StoredTree
    document: bytes
    reply: bytes

    @classmethod
    def of(cls, fitted: Fit) -> "NewTree":
        document = to_document(fitted.record)
        summary = fitted.summary.model_dump_json(exclude={"table"})
        stored = StoredTree(fitted.record, summary, len(document))
        return cls(stored, document, encode(fitted.summary))


def fit_tree(call: Call) -> NewTree:
    call.progress("reading", 0.0)
    new = NewTree.of(fit(*call.open(FitOptions)))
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
    whole_summary = summarise(record).model_dump(mode="json") | from_json(summary)
    return StoredTree(record, to_json(whole_summary).decode(), len(document))
