"""The folder of prepared models. A model is either there whole, or not there."""

import fcntl
import hashlib
import json
import logging
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypedDict, TypeVar

import msgspec

from agent.errors import DeskvoiceError
from agent.files import locked, sync
from agent.models.catalog import Model, find

_MANIFEST = "manifest.json"

T = TypeVar("T")


class _Facts(TypedDict):
    size: int
    sha256: str


class ModelError(DeskvoiceError):
    pass


class Library:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.mends_on_use = True  # or else only a thorough fetch replaces a damaged model
        self._adding: list[str] = []

    @property
    def busy(self) -> bool:
        """Whether some thread is waiting for a download, which may take any time."""
        return bool(self._adding)

    def folder(self, name: str) -> Path:
        return self.root / _model(name).folder_name

    def has(self, name: str) -> bool:
        """Quick: reads only a file that has been written since the manifest was."""

        def is_unchanged(path: Path, facts: _Facts) -> bool:
            now, sealed = path.stat(), path.with_name(_MANIFEST).stat().st_mtime
            newer = now.st_mtime > sealed
            return now.st_size == facts["size"] and not (newer and _digest(path) != facts["sha256"])

        return self._every_file(name, is_unchanged)

    def is_intact(self, name: str) -> bool:
        """Thorough: reads every byte."""
        return self._every_file(name, lambda path, facts: _digest(path) == facts["sha256"])

    def fetch(self, name: str, *, thorough: bool = False) -> Path:
        """The model's folder, downloaded and prepared first if need be."""
        ready = self.is_intact if thorough else self.has
        if not ready(name):
            self._replace(name, ready, asked=thorough)
        return self.folder(name)

    def load(self, name: str, build: Callable[[Path], T]) -> T:
        """Builds an engine from the model's folder, and mends the model if that is why it fails."""
        folder = self.fetch(name)
        try:
            return build(folder)
        except Exception:
            if self.is_intact(name):
                raise
        self._replace(name, self.is_intact, asked=False)
        return build(folder)

    def copy_from(self, other: "Library", name: str) -> None:
        """For a device that is never online."""
        if not other.is_intact(name):
            raise ModelError(f"{other.folder(name)}: missing or damaged; export it again")

        def copy(draft: Path, _: Path) -> None:
            for file in other.folder(name).iterdir():
                if file.name != _MANIFEST:
                    shutil.copyfile(file, draft / file.name)

        self._add(name, self.is_intact, copy)

    def _replace(self, name: str, ready: Callable[[str], bool], *, asked: bool) -> None:
        damaged = self.folder(name).exists()
        if damaged and not (asked or self.mends_on_use):
            raise ModelError(f"{name} is damaged, and has yet to be fetched again")
        self._add(name, ready, partial(_download, _model(name), damaged))

    def _add(
        self, name: str, ready: Callable[[str], bool], fill: Callable[[Path, Path], None]
    ) -> None:
        # It outlives an interruption, and so do its downloads.
        work = self.root / f".{self.folder(name).name}.work"
        self._adding.append(name)
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            with locked(self.root, fcntl.LOCK_EX):
                if ready(name):  # another process got there first
                    return
                draft = work / "draft"
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir(parents=True)
                fill(draft, work)
                _seal(draft)
                shutil.rmtree(self.folder(name), ignore_errors=True)
                draft.rename(self.folder(name))
                sync(self.root)
                shutil.rmtree(work)
        except OSError as error:
            raise ModelError(f"{self.root}: cannot store {name}: {error}") from None
        finally:
            self._adding.remove(name)

    def _every_file(self, name: str, passes: Callable[[Path, _Facts], bool]) -> bool:
        folder = self.folder(name)
        try:
            written = (folder / _MANIFEST).read_bytes()
            manifest = msgspec.json.decode(written, type=dict[str, _Facts])
            return bool(manifest) and all(passes(folder / f, each) for f, each in manifest.items())
        except (OSError, ValueError):
            return False


def _model(name: str) -> Model:
    model = find(name)
    assert model, "the settings admit no other name"
    return model


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _seal(folder: Path) -> None:
    manifest = {f.name: {"size": f.stat().st_size, "sha256": _digest(f)} for f in folder.iterdir()}
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=1))
    for path in (*folder.iterdir(), folder):
        sync(path)


def _download(model: Model, damaged: bool, draft: Path, work: Path) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    size = f" ({model.megabytes} MB)" if model.megabytes else ""
    why = "again, as its files are damaged" if damaged else "once"
    print(f"Fetching {model.name}{size}, {why}.", file=sys.stderr)
    try:
        files = [
            Path(hf_hub_download(model.repository, file, revision=model.revision, local_dir=work))
            for file in model.files
        ]
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"cannot download {model.name}{', which is damaged,' * damaged} "
            f"from huggingface.co: {cause} "
            "(run `deskvoice models fetch` when online, or see `deskvoice models import`)"
        ) from None
    print(f"Preparing {model.name}.", file=sys.stderr)
    try:
        _prepare(model, files, draft)
    except Exception as error:  # a damaged download must not be tried again
        shutil.rmtree(work)
        raise ModelError(f"cannot prepare {model.name}: {error}; fetch it again") from None


def _prepare(model: Model, files: list[Path], target: Path) -> None:
    if model.kind == "whisper":
        from agent.models.whisper_onnx import convert
    elif len(files) > 1 and model.kind == "llm":
        from agent.models.llama_gguf import convert
    elif model.kind in ("embedding", "reranker"):
        from agent.models.bert_onnx import convert
    elif model.kind == "voice":
        from agent.models.piper_onnx import convert
    else:
        files[0].rename(target / "model.gguf")
        return
    convert(files[0].parent, target)
