"""Builds a transformer's ONNX graph from its weights, with every matrix in 8 bits."""

from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper


class Graph:
    """An ONNX graph under construction. Values are passed around by name."""

    def __init__(self, weights: dict[str, NDArray[np.float32]], head_size: int) -> None:
        self.weights = weights
        self.head_size = head_size
        self._names = (f"v{index}" for index in count())
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, rank: int, kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, [None] * rank))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return self._constants[-1].name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = next(self._names)
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def model(self) -> onnx.ModelProto:
        graph = helper.make_graph(
            self._nodes, "model", self._inputs, self._outputs, self._constants
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def linear(self, x: str, name: str, gain: float = 1.0) -> str:
        weight = self.weights[f"{name}.weight"] * gain
        scales = np.abs(weight).max(axis=1) / 127 + 1e-12
        levels = np.rint(weight.T / scales).astype(np.int8)
        quantised = self.constant(levels), self.constant(scales)
        y = self.op("DynamicQuantizeMatMul", x, *quantised, domain="com.microsoft")
        bias = self.weights.get(f"{name}.bias")
        return y if bias is None else self.op("Add", y, self.constant(bias * gain))

    def parameters(self, name: str) -> list[str]:
        return [self.constant(self.weights[f"{name}.{part}"]) for part in ("weight", "bias")]

    def norm(self, x: str, name: str, **options: float) -> str:
        return self.op("LayerNormalization", x, *self.parameters(name), **options)

    def heads(self, x: str, order: tuple[int, int, int]) -> str:
        """Splits (time, width) into (time, head, channel), with the axes put in `order`."""
        split = self.op("Reshape", x, self.constant([0, -1, self.head_size]))
        return self.op("Transpose", split, perm=order)

    def attention(self, x: str, query: str, keys: str, values: str, bias: str | None) -> str:
        """`query` names the projection of `x`. The heads come back joined."""
        queries = self.heads(self.linear(x, query, self.head_size**-0.5), (1, 0, 2))
        scores = self.op("MatMul", queries, keys)
        weights = self.op("Softmax", self.op("Add", scores, bias) if bias else scores)
        mixed = self.op("Transpose", self.op("MatMul", weights, values), perm=(1, 0, 2))
        return self.op("Reshape", mixed, self.constant([0, -1]))
