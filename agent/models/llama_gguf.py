"""Turns a SmolLM2 checkpoint into an 8-bit GGUF for llama.cpp, without PyTorch."""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, which the checkpoint is stored in)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open


def convert(source: Path, target: Path) -> None:
    config = _read(source / "config.json")
    writer = gguf.GGUFWriter(target / "model.gguf", "llama")
    _describe(writer, config)
    _add_tokenizer(writer, source, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with safe_open(source / "model.safetensors", "numpy") as checkpoint:
        for name in checkpoint.keys():  # noqa: SIM118
            tensor = checkpoint.get_tensor(name).astype(np.float32)
            if count := heads.get(name.split(".")[-2]):
                tensor = _interleave_rotary_pairs(tensor, count)
            kinds = gguf.GGMLQuantizationType
            kind = kinds.Q8_0 if tensor.ndim == 2 else kinds.F32
            new_name = str(names.get_name(name, try_suffixes=(".weight",)))
            writer.add_tensor(new_name, gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    tokenizer = _read(source / "tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read(source / "tokenizer_config.json")["chat_template"])


def _interleave_rotary_pairs(weight: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """The checkpoint rotates each head's halves against each other; llama.cpp, its neighbours."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())
