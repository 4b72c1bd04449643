"""Turns an English-only Whisper checkpoint into two int8 ONNX graphs, without PyTorch.

They differ from the usual exports in two ways. The encoder takes audio of any length, not just
30 s. The decoder takes an attention mask in place of a batch, so rival hypotheses are branches of
one tree that share one cache.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto
from safetensors.numpy import load_file

from agent.models.catalog import WHISPER_HEAD_SIZE
from agent.models.graph import Graph


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text())
    weights = {
        name.removeprefix("model."): tensor.astype(np.float32)
        for name, tensor in load_file(source / "model.safetensors").items()
    }
    onnx.save(_encoder(_Graph(weights, WHISPER_HEAD_SIZE), config), target / "encoder.onnx")
    onnx.save(_decoder(_Graph(weights, WHISPER_HEAD_SIZE), config), target / "decoder.onnx")
    # Kept out of the graph so that it can be mapped, with only the rows in use paged in.
    np.save(target / "embeddings.npy", weights["decoder.embed_tokens.weight"].astype(np.float16))
    (target / "tokens.json").write_text(json.dumps(_tokens(source)))


def _tokens(source: Path) -> dict[str, Any]:
    vocabulary = json.loads((source / "vocab.json").read_text(encoding="utf-8"))
    special = vocabulary | json.loads((source / "added_tokens.json").read_text())
    # GPT-2's vocabulary writes each byte that does not print as a letter from U+0100 up.
    unprintable = [*range(33), *range(127, 161), 173]
    to_bytes = {256 + index: byte for index, byte in enumerate(unprintable)}
    end = special["<|endoftext|>"]
    return {
        "pieces": [p.translate(to_bytes) for p in sorted(vocabulary, key=vocabulary.get)[:end]],
        "start": [special[name] for name in ("<|startoftranscript|>", "<|notimestamps|>")],
        "previous": special["<|startofprev|>"],
    }


class _Graph(Graph):
    """With the parts of a layer, as Whisper names and orders them."""

    def keys_and_values(self, x: str, name: str) -> tuple[str, str]:
        return (
            self.heads(self.linear(x, f"{name}.k_proj"), (1, 2, 0)),
            self.heads(self.linear(x, f"{name}.v_proj"), (1, 0, 2)),
        )

    def attend(self, x: str, name: str, keys: str, values: str, bias: str) -> str:
        mixed = self.attention(x, f"{name}.q_proj", keys, values, bias)
        return self.linear(mixed, f"{name}.out_proj")

    def feed_forward(self, x: str, layer: str) -> str:
        hidden = self.linear(self.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        return self.op("Add", x, self.linear(self.op("Gelu", hidden), f"{layer}.fc2"))

    def add_positions(self, x: str, name: str) -> str:
        table = self.constant(self.weights[f"{name}.embed_positions.weight"])
        positions = self.input("positions", 1, TensorProto.INT64)
        return self.op("Add", x, self.op("Gather", table, positions))


def _encoder(g: _Graph, config: dict[str, Any]) -> onnx.ModelProto:
    """Log-mel spectrogram in; every decoder layer's keys and values for that audio out."""
    x = g.input("mel", 3)
    for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
        x = g.op("Gelu", g.op("Conv", x, *g.parameters(name), pads=[1, 1], strides=[stride]))
    x = g.op("Transpose", g.op("Squeeze", x, g.constant([0])), perm=(1, 0))
    x = g.add_positions(x, "encoder")
    bias = g.input("audio_bias", 1)
    for index in range(config["encoder_layers"]):
        layer = f"encoder.layers.{index}"
        normed = g.norm(x, f"{layer}.self_attn_layer_norm")
        keys, values = g.keys_and_values(normed, f"{layer}.self_attn")
        x = g.op("Add", x, g.attend(normed, f"{layer}.self_attn", keys, values, bias))
        x = g.feed_forward(x, layer)
    x = g.norm(x, "encoder.layer_norm")
    for index in range(config["decoder_layers"]):
        keys, values = g.keys_and_values(x, f"decoder.layers.{index}.encoder_attn")
        g.output(f"audio_keys{index}", keys)
        g.output(f"audio_values{index}", values)
    return g.model()


def _decoder(g: _Graph, config: dict[str, Any]) -> onnx.ModelProto:
    """New tokens in; the grown cache and the log-probabilities of their successors out."""
    x = g.add_positions(g.input("embeddings", 2), "decoder")
    mask, bias = g.input("mask", 2), g.input("audio_bias", 1)
    for index in range(config["decoder_layers"]):
        layer = f"decoder.layers.{index}"
        normed = g.norm(x, f"{layer}.self_attn_layer_norm")
        keys, values = g.keys_and_values(normed, f"{layer}.self_attn")
        keys = g.op("Concat", g.input(f"past_keys{index}", 3), keys, axis=2)
        values = g.op("Concat", g.input(f"past_values{index}", 3), values, axis=1)
        g.output(f"keys{index}", keys)
        g.output(f"values{index}", values)
        x = g.op("Add", x, g.attend(normed, f"{layer}.self_attn", keys, values, mask))
        normed = g.norm(x, f"{layer}.encoder_attn_layer_norm")
        audio = g.input(f"audio_keys{index}", 3), g.input(f"audio_values{index}", 3)
        x = g.op("Add", x, g.attend(normed, f"{layer}.encoder_attn", *audio, bias))
        x = g.feed_forward(x, layer)
    # The projection is half of the decoder's work, so it runs only on the rows asked for.
    x = g.op("Gather", x, g.input("wanted", 1, TensorProto.INT64))
    logits = g.linear(g.norm(x, "decoder.layer_norm"), "decoder.embed_tokens")
    g.output("scores", g.op("LogSoftmax", logits))
    return g.model()
