"""The engines that need no account. Each is imported, and its model fetched, on first use."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from agent.engines import LanguageModel, Voice, WakeDetector
from agent.grammar import Grammar
from agent.models.library import Library
from agent.settings import Settings

if TYPE_CHECKING:
    from agent.engines.local.whisper.model import Whisper
    from agent.engines.local.whisper.recognizer import WhisperRecognizer


class LocalEngines:
    def __init__(self, settings: Settings, library: Library, grammar: Grammar) -> None:
        self._models = settings.models
        self._phrase = settings.wake.phrase
        self._threads = settings.engines.thread_count
        self._library = library
        self._grammar = grammar

    def wake(self) -> WakeDetector:
        from agent.engines.local.whisper.model import Whisper
        from agent.engines.local.whisper.wake import WhisperWake

        # One thread: the scanner runs whenever anyone talks, and a second would mostly spin.
        scanner = Whisper(self._library.fetch(self._models.wake), threads=1)
        return WhisperWake(self._phrase, scanner, self._whisper)

    def recognizer(self) -> "WhisperRecognizer":
        """Both speech-to-intent and transcriber."""
        return self._recognizer

    def llm(self) -> LanguageModel:
        from agent.engines.isolated import Isolated
        from agent.engines.local.llama import Llama

        model = self._library.fetch(self._models.llm) / "model.gguf"
        return Isolated(partial(Llama, model, self._threads))

    def speech(self) -> Voice:
        from agent.engines.local.piper import Piper

        return Piper(self._library.fetch(self._models.voice), self._threads)

    @cached_property
    def _whisper(self) -> "Whisper":
        from agent.engines.local.whisper.model import Whisper

        return Whisper(self._library.fetch(self._models.whisper), self._threads)

    @cached_property
    def _recognizer(self) -> "WhisperRecognizer":
        from agent.engines.local.whisper.recognizer import WhisperRecognizer

        return WhisperRecognizer(self._whisper, self._grammar)
