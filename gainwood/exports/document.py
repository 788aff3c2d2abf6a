"""A tree as one versioned JSON document: what `/export` gives, and what the database holds.

Format 1 is for good. It embeds dataclasses of `gainwood.tree` and `gainwood.table`, so a field added to one of those needs a
default, and none may be renamed. The fixtures in `tests/fixtures/format-1` hold every release to that.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gainwood.errors import InvalidInput
from gainwood.table.schema import ColumnSchema
from gainwood.tree.model import Feature, Tree
from gainwood.tree.nodes import MalformedTree, Nodes, require
from gainwood.tree.record import ClassTraining, ClassValidation, Excluded, Parameters, TreeRecord, ValueValidation
from gainwood.tree.scores import ValueScores

_Index = Annotated[int, Field(ge=-1, lt=2**31)]
_Amount = Annotated[float, Field(ge=-1e250, le=1e250)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class NodeArrays(_Strict):
    """One entry for each node, in pre-order. A left child follows its parent."""

    kind: list[Annotated[int, Field(ge=0, le=3)]] = Field(
        description="0: a leaf. 1: left if value <= threshold. 2: left if among the node's codes. 3: left if present."
    )
    feature: list[_Index] = Field(description="A position in `features`; -1 at a leaf.")
    right: list[_Index] = Field(description="The right child; -1 at a leaf.")
    threshold: list[float] = Field(description="For a date, seconds since 1970 in UTC.")
    missing_left: list[bool]
    code_starts: list[_Index] = Field(description="Node i has codes[code_starts[i]:code_starts[i + 1]].")
    codes: list[_Index] = Field(description="Positions in the feature's categories.")
    rows: list[_Index]
    weight: list[_Amount]
    impurity: list[_Amount]
    values: list[_Amount] = Field(description="Node after node: its weight in each class, or its mean.")


class TreeDocument(_Strict):
    format_version: Literal[1]
    id: str
    created_at: datetime
    name: str | None = Field(max_length=200)
    target: ColumnSchema
    features: list[Feature] = Field(min_length=1)
    class_weights: list[Annotated[float, Field(gt=0, le=1e50)]] | None
    interval_scale: float | None = Field(ge=0, le=1e150)
    parameters: Parameters
    excluded: list[Excluded]
    training: ClassTraining | ValueScores
    validation: ClassValidation | ValueValidation | None
    nodes: NodeArrays


_DTYPES = {"kind": np.int8, "feature": np.int32, "missing_left": bool} | dict.fromkeys(
    ("right", "code_starts", "codes", "rows"), np.int64
)


def to_document(record: TreeRecord) -> bytes:
    tree = record.tree
    arrays = {name: getattr(tree.nodes, name).ravel().tolist() for name in NodeArrays.model_fields}
    document = TreeDocument.model_construct(
        format_version=1,
        id=record.id,
        created_at=record.created_at,
        name=record.name,
        target=tree.target,
        features=list(tree.features),
        class_weights=None if tree.class_weights is None else tree.class_weights.tolist(),
        interval_scale=tree.interval_scale,
        parameters=record.parameters,
        excluded=record.excluded,
        training=record.training,
        validation=record.validation,
        nodes=NodeArrays.model_construct(**arrays),
    )
    return document.model_dump_json().encode()


def from_document(content: bytes) -> TreeRecord:
    try:
        return _record(TreeDocument.model_validate_json(content))
    except ValidationError as error:
        faults = error.errors(include_input=False)
        if any(fault["loc"] == ("format_version",) for fault in faults):
            detail = "This release reads format_version 1. Send a document from /export, or upgrade Gainwood."
            raise InvalidInput("unsupported_format_version", detail) from None
        cause = f"{'.'.join(map(str, faults[0]['loc']))[:100] or 'the body'}: {faults[0]['msg']}"
    except MalformedTree as error:
        cause = f"it must have {error}"
    raise InvalidInput("invalid_document", f"The document is no tree ({cause}). Send it as /export gave it.")


def _record(document: TreeDocument) -> TreeRecord:
    arrays: dict[str, Any] = {name: np.array(values, _DTYPES.get(name, float)) for name, values in document.nodes}
    count, parameters = len(arrays["kind"]), document.parameters
    require(count and len(arrays["values"]) % count == 0, "a value for each class")
    tree = Tree(
        Nodes(**arrays | {"values": arrays["values"].reshape(count, -1)}),
        tuple(document.features),
        document.target,
        None if parameters.positive is None else tuple(parameters.positive),
        tuple(parameters.missing_values),
        None if document.class_weights is None else np.array(document.class_weights),
        document.interval_scale,
    )
    require((parameters.criterion == "squared_error") == (not tree.classes), "a criterion that suits its target")
    require(1 <= parameters.min_samples_leaf < 2**31, "a min_samples_leaf of 1 or more")
    papers = document.name, parameters, document.excluded, document.training, document.validation
    return TreeRecord(tree, *papers, id=document.id, created_at=document.created_at)
