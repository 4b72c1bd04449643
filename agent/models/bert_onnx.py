"""Turns a BERT checkpoint into an int8 ONNX graph for one text at a time, without PyTorch."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto
from safetensors.numpy import load_file

from agent.models.graph import Graph


def convert(source: Path, target: Path) -> None:
    """Its output is the score, if the checkpoint has a classifier; else each token's vector."""
    config = json.loads((source / "config.json").read_text())
    tensors = load_file(source / "model.safetensors")
    weights = {name.removeprefix("bert."): tensor for name, tensor in tensors.items()}
    g = Graph(weights, config["hidden_size"] // config["num_attention_heads"])
    epsilon = config["layer_norm_eps"]
    x = g.input("words", 2)
    for kind in ("position", "token_type"):
        table = g.constant(weights[f"embeddings.{kind}_embeddings.weight"])
        x = g.op("Add", x, g.op("Gather", table, g.input(kind, 1, TensorProto.INT64)))
    x = g.norm(x, "embeddings.LayerNorm", epsilon=epsilon)
    scores = "classifier.weight" in weights
    for index in range(layers := config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        keys = g.heads(g.linear(x, f"{layer}.attention.self.key"), (1, 2, 0))
        values = g.heads(g.linear(x, f"{layer}.attention.self.value"), (1, 0, 2))
        if scores and index == layers - 1:  # the classifier reads the first token alone
            x = g.op("Gather", x, g.constant([0]))
        mixed = g.attention(x, f"{layer}.attention.self.query", keys, values, None)
        x = _add_and_norm(g, x, mixed, f"{layer}.attention.output", epsilon)
        hidden = g.op("Gelu", g.linear(x, f"{layer}.intermediate.dense"))
        x = _add_and_norm(g, x, hidden, f"{layer}.output", epsilon)
    if scores:
        x = g.linear(g.op("Tanh", g.linear(x, "pooler.dense")), "classifier")
    g.output("result", x)
    onnx.save(g.model(), target / "model.onnx")
    # Kept out of the graph so that it can be mapped, with only the rows in use paged in.
    np.save(target / "words.npy", weights["embeddings.word_embeddings.weight"].astype(np.float16))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _add_and_norm(g: Graph, x: str, branch: str, name: str, epsilon: float) -> str:
    summed = g.op("Add", x, g.linear(branch, f"{name}.dense"))
    return g.norm(summed, f"{name}.LayerNorm", epsilon=epsilon)
