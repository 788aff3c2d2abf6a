"""A tree as an ONNX model, in doubles. Importing this loads the `onnx` package, so callers do so only when asked.

One `TreeEnsemble` finds each row's leaf, and the answer is looked up or worked out from that.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from gainwood.errors import InvalidInput
from gainwood.exports.cells import CleanInput, fit_doubles
from gainwood.exports.onnx_graph import Graph
from gainwood.exports.onnx_inputs import MISSING, Input
from gainwood.exports.onnx_place import place_effects
from gainwood.model.families import Classes
from gainwood.model.formulas import Formulas, Term
from gainwood.model.kernels.kinds import BY_CATEGORY, BY_THRESHOLD, LEAF
from gainwood.model.nodes import Nodes
from gainwood.model.tree import Tree
from gainwood.table.cells.text import Label, label_text

_OUTPUTS = ("prediction", "leaf_id", "probabilities")
_DATES = "seconds since 1970 in UTC"
_AT_MOST = 0  # TreeEnsemble's modes
_ABOVE = 3


def to_onnx(tree: Tree) -> bytes:
    """The bytes of a model with an input for each column in use, and the outputs of a prediction."""
    names = _input_names(tree)
    graph = Graph([*names.values(), *_OUTPUTS])
    inputs = {feature: Input(graph, name, tree, tree.features[feature].schema) for feature, name in names.items()}
    leaves = _find_leaves(graph, tree.nodes, inputs)
    described = {name: asdict(CleanInput.of(tree.features[at].schema, _DATES)) for at, name in names.items()}
    metadata = {"target": tree.target.name, "inputs": json.dumps(described, ensure_ascii=False)}
    if isinstance(tree.family, Classes):
        labels = _class_labels(tree.classes)
        winners, probabilities = _classify(graph, tree, tree.family.cutoff, inputs, leaves)
        graph.add_output("prediction", graph.look_up(labels, winners), helper.np_dtype_to_tensor_dtype(labels.dtype))
        graph.add_output("leaf_id", leaves, TensorProto.INT64)
        graph.add_output("probabilities", probabilities, TensorProto.DOUBLE, len(labels))
        metadata["classes"] = json.dumps(tree.classes, ensure_ascii=False)
    else:
        graph.add_output("prediction", _regress(graph, tree, inputs, leaves), TensorProto.DOUBLE)
        graph.add_output("leaf_id", leaves, TensorProto.INT64)
    serialized: bytes = graph.model(metadata).SerializeToString()
    return serialized


def _input_names(tree: Tree) -> dict[int, str]:
    """Each used feature's input. A tree that uses none takes its first, since only an input tells the row count."""
    if not tree.features:
        raise InvalidInput("not_expressible", "An ONNX model needs an input, and this tree has no feature. Add one.")
    names = {feature: tree.features[feature].name for feature in sorted(tree.used) or [0]}
    for feature, name in names.items():
        # Inputs and outputs share one set of names.
        if name in _OUTPUTS:
            while name in names.values():
                name += "_"
            names[feature] = name
    return names


def _find_leaves(graph: Graph, nodes: Nodes, inputs: dict[int, Input]) -> str:
    """Each row's leaf id."""
    is_leaf = nodes.kind == LEAF
    places = np.where(is_leaf, is_leaf.cumsum(), (~is_leaf).cumsum()) - 1  # leaves and splits are listed apart
    if len(splits := nodes.splits):
        tests = [_test(nodes, split, inputs[int(nodes.feature[split])]) for split in splits.tolist()]
        lefts = splits + 1
        rights = nodes.right[splits]
    else:
        # The operator needs a split, so both sides of one lead to the only leaf.
        tests = [(next(iter(inputs.values())).is_missing(), _AT_MOST, 0.5)]
        splits = lefts = rights = nodes.leaves
    tensors, modes, thresholds = zip(*tests, strict=True)
    columns = {tensor: index for index, tensor in enumerate(dict.fromkeys(tensors))}
    found = graph.apply(
        "TreeEnsemble",
        graph.side_by_side(columns),
        n_targets=1,
        tree_roots=[0],
        nodes_featureids=[columns[tensor] for tensor in tensors],
        nodes_modes=np.array(modes, dtype=np.uint8),
        nodes_splits=np.array(thresholds),
        nodes_missing_value_tracks_true=nodes.missing_left[splits].astype(int).tolist(),
        nodes_truenodeids=places[lefts].tolist(),
        nodes_trueleafs=is_leaf[lefts].astype(int).tolist(),
        nodes_falsenodeids=places[rights].tolist(),
        nodes_falseleafs=is_leaf[rights].astype(int).tolist(),
        leaf_targetids=[0] * len(nodes.leaves),
        leaf_weights=nodes.leaves.astype(float),
    )
    return graph.apply("Cast", graph.apply("Squeeze", found, graph.constant([1])), to=TensorProto.INT64)


def _test(nodes: Nodes, split: int, column: Input) -> tuple[str, int, float]:
    """The tensor, mode and threshold that send a row left. A set is a column of 0 and 1, one hash look-up a row."""
    if nodes.kind[split] == BY_THRESHOLD:
        return column.values, _AT_MOST, float(nodes.threshold[split])
    if nodes.kind[split] == BY_CATEGORY:
        missing = [MISSING] if nodes.missing_left[split] else []
        return column.is_among([*nodes.left_codes(split), *missing]), _ABOVE, 0.5
    return (column.is_missing(), _AT_MOST, 0.5) if column.is_categorical else (column.values, _AT_MOST, math.inf)


def _regress(graph: Graph, tree: Tree, inputs: dict[int, Input], leaves: str) -> str:
    """Each row's value."""
    if (formulas := tree.formulas) is None:
        return graph.look_up(tree.outcomes.values[:, 0], leaves)
    amounts = _sum(graph, tree, formulas, inputs, leaves)
    if function := tree.family.link.inverse_function:
        amounts = graph.apply(function, amounts)
    return graph.clip(amounts, graph.look_up(formulas.low, leaves), graph.look_up(formulas.high, leaves))


def _classify(graph: Graph, tree: Tree, cutoff: float, inputs: dict[int, Input], leaves: str) -> tuple[str, str]:
    """The index of each row's class, and its probabilities."""
    if tree.formulas is None:
        return graph.look_up(tree.outcomes.winners, leaves), graph.look_up(tree.outcomes.values, leaves)
    log_odds = _sum(graph, tree, tree.formulas, inputs, leaves)
    is_last = graph.apply("Greater", log_odds, graph.constant(cutoff))
    odds_against = graph.apply("Exp", graph.side_by_side([log_odds, graph.apply("Neg", log_odds)]))
    one = graph.constant(1.0)
    probabilities = graph.apply("Div", one, graph.apply("Add", one, odds_against))
    return graph.apply("Cast", is_last, to=TensorProto.INT64), probabilities


def _sum(graph: Graph, tree: Tree, formulas: Formulas, inputs: dict[int, Input], leaves: str) -> str:
    """Each row's formula, and its place. The terms are added one by one, so that it rounds as ours does."""
    total = graph.look_up(formulas.intercepts, leaves)
    for term, coefficients in zip(formulas.terms, formulas.coefficients.T, strict=True):
        product = graph.apply("Mul", graph.look_up(coefficients, leaves), _term(graph, term, inputs[term.feature]))
        total = graph.apply("Add", total, product)
    return graph.apply("Add", total, place_effects(graph, tree.place, inputs)) if tree.place else total


def _term(graph: Graph, term: Term, column: Input) -> str:
    if term.kind == "is_missing":
        return column.is_missing()
    if term.kind == "in_months":
        return column.is_in_months(term.codes)
    if term.kind == "in":
        return column.is_among(term.codes)
    fill = graph.constant(float(term.fill))
    if term.kind == "above":
        return graph.apply("Cast", graph.apply("Greater", column.values, fill), to=TensorProto.DOUBLE)
    filled = graph.apply("Where", graph.apply("IsNaN", column.values), fill, column.values)
    return graph.clip(filled, graph.constant(float(term.low)), graph.constant(float(term.high)))


def _class_labels(classes: Sequence[Label]) -> NDArray[Any]:
    """Booleans, whole numbers or doubles if all are that, and otherwise text."""
    if fit_doubles(classes):
        return np.array(classes)
    return np.array([label_text(label) for label in classes], dtype=object)
