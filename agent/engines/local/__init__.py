"""The engines that need no account. Each is imported, and its model fetched, on first use."""

import threading
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from agent.engines import LanguageModel, Voice, WakeDetector
from agent.grammar import Grammar
from agent.language.meaning import Vectors
from agent.models.catalog import find, is_address
from agent.models.library import Library, ModelError
from agent.settings.schema import Settings

if TYPE_CHECKING:
    from agent.engines.local.bert import Bert
    from agent.engines.local.whisper.model import Whisper
    from agent.engines.local.whisper.recognizer import WhisperRecognizer


class LocalEngines:
    def __init__(self, home: Path, settings: Settings, library: Library, grammar: Grammar) -> None:
        self._home = home
        self._models = settings.models
        self._phrase = settings.wake.phrase
        self._threads = settings.engines.thread_count
        self._library = library
        self._grammar = grammar
        self._berts: dict[str, Bert] = {}
        self._berts_lock = threading.Lock()

    def wake(self) -> WakeDetector:
        from agent.engines.local.whisper.model import Whisper
        from agent.engines.local.whisper.wake import WhisperWake

        # One thread: the scanner runs whenever anyone talks, and a second would mostly spin.
        scanner = self._library.load(self._models.wake, partial(Whisper, threads=1))
        return WhisperWake(self._phrase, scanner, self._whisper)

    def recognizer(self) -> "WhisperRecognizer":
        """Both speech-to-intent and transcriber."""
        return self._recognizer

    def llm(self) -> LanguageModel:
        from agent.engines.isolated import Isolated
        from agent.engines.local.llama import Llama
        from agent.engines.local.remote import Remote

        name = self._models.llm
        if is_address(name):
            return Remote(name)
        model = self._library.fetch(name) / "model.gguf" if find(name) else self._home / name
        if not model.is_file():
            raise ModelError(f"{model}: no such file, though models.llm names it")
        return Isolated(partial(Llama, model, self._threads))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Both engine sets use this and `rerank`, from any thread."""
        return self._bert(self._models.embedding).embed(texts)

    def rerank(self, question: str, passages: Sequence[str]) -> list[float]:
        return self._bert(self._models.reranker).rerank(question, passages)

    def speech(self) -> Voice:
        from agent.engines.local.piper import Piper

        return self._library.load(self._models.voice, partial(Piper, threads=self._threads))

    def _bert(self, name: str) -> "Bert":
        with self._berts_lock:
            if name not in self._berts:
                from agent.engines.local.bert import Bert

                self._berts[name] = self._library.load(name, partial(Bert, threads=self._threads))
            return self._berts[name]

    @cached_property
    def _whisper(self) -> "Whisper":
        from agent.engines.local.whisper.model import Whisper

        return self._library.load(self._models.whisper, partial(Whisper, threads=self._threads))

    @cached_property
    def _recognizer(self) -> "WhisperRecognizer":
        from agent.engines.local.whisper.recognizer import WhisperRecognizer

        return WhisperRecognizer(self._whisper, self._grammar)
