"""The models that can be fetched from Hugging Face, each pinned to a revision."""

from typing import Literal, NamedTuple

Kind = Literal["whisper", "llm", "voice"]

# Goes up when preparation changes, so that a model prepared the old way is not loaded.
_PREPARATION = 1


class Model(NamedTuple):
    name: str
    kind: Kind
    repository: str
    revision: str
    files: tuple[str, ...]
    megabytes: int  # to download

    @property
    def folder_name(self) -> str:
        return f"{self.name}-{self.revision[:8]}-{_PREPARATION}"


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


CATALOG = {
    model.name: model
    for model in (
        _whisper("tiny.en", "87c7102498dcde7456f24cfd30239ca606ed9063", 152),
        _whisper("base.en", "911407f4214e0e1d82085af863093ec0b66f9cd6", 291),
        _smollm("135M", "12fd25f77366fa6b3b4b768ec3050bf629380bac", 271),
        _smollm("360M", "a10cc1512eabd3dde888204e902eca88bddb4951", 726),
        *(_piper(speaker) for speaker in ("ljspeech", "john", "kristin", "norman", "bryce")),
    )
}


def names(kind: str) -> list[str]:
    return [model.name for model in CATALOG.values() if model.kind == kind]
