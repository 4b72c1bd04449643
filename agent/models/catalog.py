"""The models that can be fetched from Hugging Face, each pinned to a revision."""

import re
from typing import Literal, NamedTuple

Kind = Literal["whisper", "llm", "voice", "embedding", "reranker"]

# Goes up when preparation changes, so that a model prepared the old way is not loaded.
_PREPARATION = {"whisper": 1, "llm": 1, "voice": 2, "embedding": 1, "reranker": 1}

WHISPER_HEAD_SIZE = 64  # in every size of the model


class Model(NamedTuple):
    name: str
    kind: Kind
    repository: str
    revision: str  # "main" for a GGUF that the settings name
    files: tuple[str, ...]
    megabytes: int  # to download

    @property
    def folder_name(self) -> str:
        return f"{self.name.replace('/', '--')}-{self.revision[:8]}-{_PREPARATION[self.kind]}"


def _whisper(size: str, revision: str, megabytes: int) -> Model:
    files = (
        "config.json",
        "vocab.json",
        "added_tokens.json",
        "model.safetensors",
    )
    return Model(f"whisper-{size}", "whisper", f"openai/whisper-{size}", revision, files, megabytes)


def _smollm(size: str, revision: str, megabytes: int) -> Model:
    files = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
    repository = f"HuggingFaceTB/SmolLM2-{size}-Instruct"
    return Model(f"smollm2-{size.lower()}", "llm", repository, revision, files, megabytes)


def _piper(speaker: str) -> Model:
    path = f"en/en_US/{speaker}/medium/en_US-{speaker}-medium.onnx"
    revision = "787e2bde51f316fdd6727dbe37b765f37c766413"
    files = (f"{path}.json", path)
    return Model(f"piper-{speaker}", "voice", "rhasspy/piper-voices", revision, files, 64)


def _bert(name: str, kind: Kind, repository: str, revision: str) -> Model:
    files = ("config.json", "tokenizer.json", "model.safetensors")
    return Model(name, kind, repository, revision, files, 91)


CATALOG = {
    model.name: model
    for model in (
        _whisper("tiny.en", "87c7102498dcde7456f24cfd30239ca606ed9063", 152),
        _whisper("base.en", "911407f4214e0e1d82085af863093ec0b66f9cd6", 291),
        _smollm("135M", "12fd25f77366fa6b3b4b768ec3050bf629380bac", 271),
        _smollm("360M", "a10cc1512eabd3dde888204e902eca88bddb4951", 726),
        _smollm("1.7B", "31b70e2e869a7173562077fd711b654946d38674", 3425),
        *(_piper(speaker) for speaker in ("ljspeech", "john", "kristin", "norman", "bryce")),
        _bert(
            "minilm",
            "embedding",
            "sentence-transformers/all-MiniLM-L6-v2",
            "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        ),
        _bert(
            "minilm-reranker",
            "reranker",
            "cross-encoder/ms-marco-MiniLM-L6-v2",
            "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        ),
    )
}


def names(kind: str) -> list[str]:
    return [model.name for model in CATALOG.values() if model.kind == kind]


def find(name: str) -> Model | None:
    """One of the catalog, or a GGUF on the hub: "hf:owner/repository/file.gguf"."""
    if hub := re.fullmatch(r"hf:(\w[\w.-]*/\w[\w.-]*)((?:/\w[\w.-]*)+\.gguf)", name):
        return Model(name[3:], "llm", hub[1], "main", (hub[2][1:],), 0)
    return CATALOG.get(name)


def is_address(name: str) -> bool:
    return name.startswith(("http://", "https://"))
