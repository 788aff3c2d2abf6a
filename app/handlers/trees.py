"""Requests that make a tree."""

from dataclasses import dataclass

from app.handlers.call import Call, encode
from app.registry.stored import StoredTree
from gainwood.exports.document import from_document, to_document
from gainwood.learn.fit import Fit, fit, read_tree
from gainwood.learn.plan import FitOptions
from gainwood.notices import Notice


@dataclass(frozen=True)
class NewTree:
    """Made ready where the work was done, so that the server has only to store it and reply."""

    stored: StoredTree
    document: bytes
    reply: bytes
    warnings: list[Notice]

    @classmethod
    def of(cls, fitted: Fit) -> "NewTree":
        document = to_document(fitted.record)
        summary = fitted.summary.model_dump_json(exclude={"table", "warnings"})
        stored = StoredTree(fitted.record, summary, len(document))
        return cls(stored, document, encode(fitted.summary), fitted.summary.warnings)


def fit_tree(call: Call) -> NewTree:
    call.progress("reading", 0.0)
    return NewTree.of(fit(*call.open(FitOptions)))


def import_tree(call: Call) -> NewTree:
    record = read_tree(call.submission.content(), call.limits)
    return NewTree.of(Fit.of(record.reissued(), None, []))


def open_tree(summary: str, document: bytes, _: Call) -> StoredTree:
    """A tree as the database holds it. The limits were met when it was stored."""
    return StoredTree(from_document(document), summary, len(document))
