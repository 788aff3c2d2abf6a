"""An ONNX graph, written one operator at a time. A tensor is known by its name."""

from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

_ML = "ai.onnx.ml"
_ML_OPERATORS = {"LabelEncoder", "TreeEnsemble"}
# The oldest with a tree operator in doubles. They are fixed, so that a newer `onnx` needs no newer runtime.
_OPSETS = {"": 21, _ML: 5}
_IR_VERSION = 10


class Graph:
    def __init__(self, reserved: Iterable[str]) -> None:
        """`reserved` has the names of inputs and outputs, which no tensor between them may take."""
        taken = set(reserved)
        self._free_names = (name for number in count() if (name := f"t{number}") not in taken)
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []

    def add_input(self, name: str, element_type: int) -> None:
        self._inputs.append(helper.make_tensor_value_info(name, element_type, ["N"]))

    def add_output(self, name: str, tensor: str, element_type: int, *row_shape: int) -> None:
        self._nodes.append(helper.make_node("Identity", [tensor], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, element_type, ["N", *row_shape]))

    def constant(self, values: ArrayLike) -> str:
        name = next(self._free_names)
        self._constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def apply(self, operator: str, *tensors: str, **attributes: Any) -> str:
        """An operator's result. An attribute that is an array is written as a tensor."""
        for key, value in attributes.items():
            if isinstance(value, np.ndarray):
                attributes[key] = numpy_helper.from_array(value)
        result = next(self._free_names)
        domain = _ML if operator in _ML_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, tensors, [result], domain=domain, **attributes))
        return result

    def look_up(self, table: ArrayLike, lines: str) -> str:
        """For each row, its line of a table."""
        return self.apply("Gather", self.constant(table), lines)

    def clip(self, tensor: str, low: str, high: str) -> str:
        return self.apply("Min", self.apply("Max", tensor, low), high)

    def side_by_side(self, columns: Iterable[str]) -> str:
        """Tensors of shape [N] as the columns of one."""
        axes = self.constant([1])
        return self.apply("Concat", *(self.apply("Unsqueeze", column, axes) for column in columns), axis=1)

    def with_number(self, operator: str, tensor: str, number: float) -> str:
        """An operator's result on a tensor and a constant, which is an int64 or a double by its type."""
        return self.apply(operator, tensor, self.constant(number))

    def row_by_row(self, write: Callable[[str], str], table: str) -> str:
        """An int64 for each row of a table of doubles. `write` gives it for one row, so little is in memory at once."""
        start, row = len(self._nodes), next(self._free_names)
        result = write(row)
        body = helper.make_graph(
            self._nodes[start:],
            "row",
            [helper.make_tensor_value_info(row, TensorProto.DOUBLE, None)],
            [helper.make_tensor_value_info(result, TensorProto.INT64, [])],
        )
        del self._nodes[start:]
        # onnxruntime can't scan an empty table, so a row is added, and its result dropped.
        results = self.apply(
            "Scan", self.apply("Pad", table, self.constant([0, 0, 1, 0])), body=body, num_scan_inputs=1
        )
        return self.apply("Slice", results, self.constant([0]), self.constant([-1]))

    def model(self, metadata: Mapping[str, str]) -> ModelProto:
        model = helper.make_model(
            helper.make_graph(self._nodes, "tree", self._inputs, self._outputs, self._constants),
            opset_imports=[helper.make_opsetid(domain, opset) for domain, opset in _OPSETS.items()],
            ir_version=_IR_VERSION,
            producer_name="gainwood",
            producer_version=version("gainwood"),
        )
        helper.set_model_props(model, dict(metadata))
        return model
