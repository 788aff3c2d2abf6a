"""A tree as one versioned JSON document: what `/export` gives, `save` writes and the database holds."""

from typing import Any

import numpy as np
from pydantic import ValidationError

from gainwood.errors import InvalidInput
from gainwood.exports import stored
from gainwood.exports.record import TreeRecord
from gainwood.table.schema import ColumnSchema
from gainwood.tree.features import Feature
from gainwood.tree.model import Tree
from gainwood.tree.nodes import MalformedTree, Nodes, require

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
        "format_version": 1,
        "target": tree.target,
        "features": tree.features,
        "class_weights": None if tree.class_weights is None else tree.class_weights.tolist(),
        "interval_scale": tree.interval_scale,
        "nodes": {name: getattr(tree.nodes, name).ravel().tolist() for name in stored.NodeArrays.model_fields},
    }
    try:
        return stored.TreeDocument.model_validate(parts).model_dump_json(by_alias=True).encode()
    except ValidationError as error:
        detail = f"The tree can't be stored ({_first_fault(error)}). Rescale the target or the weights."
        raise InvalidInput("value_too_large", detail) from None


def from_document(content: bytes) -> TreeRecord:
    """Read a tree of any format that has been released."""
    try:
        return _record(stored.TreeDocument.model_validate_json(content))
    except ValidationError as error:
        if any(fault["loc"] == ("format_version",) for fault in error.errors(include_input=False)):
            detail = "This release reads format_version 1. Send a document from /export, or upgrade Gainwood."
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
        target=ColumnSchema(**dict(document.target)),
        positive=None if parameters.positive is None else tuple(parameters.positive),
        missing_values=tuple(parameters.missing_values),
        class_weights=None if document.class_weights is None else np.array(document.class_weights),
        interval_scale=document.interval_scale,
    )
    require((parameters.criterion == "squared_error") == (not tree.classes), "a criterion that suits its target")
    require(1 <= parameters.min_samples_leaf < 2**31, "a min_samples_leaf of 1 or more")
    return TreeRecord(
        tree=tree,
        name=document.name,
        parameters=parameters,
        excluded=document.excluded,
        training=document.training,
        validation=document.validation,
        id=document.id,
        created_at=document.created_at,
    )


def _feature(feature: stored.Feature) -> Feature:
    fields = dict(feature)
    return Feature(ColumnSchema(**dict(fields.pop("column"))), **fields)


def _nodes(lists: stored.NodeArrays) -> Nodes:
    arrays: dict[str, Any] = {name: np.array(values, _DTYPES.get(name, float)) for name, values in lists}
    count = len(lists.kind)
    require(count and len(lists.values) % count == 0, "a value for each class")
    arrays["values"] = arrays["values"].reshape(count, -1)
    return Nodes(**arrays)
