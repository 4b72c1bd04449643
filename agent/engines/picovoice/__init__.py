"""Picovoice's engines. Each SDK is imported on first use: on some processors that alone fails."""

from functools import cached_property, partial
from pathlib import Path

from agent.access_key import AccessKey, find_key
from agent.engines import IntentEngine, LanguageModel, Transcriber, Voice, WakeDetector
from agent.errors import DeskvoiceError
from agent.orchestrator.registry import Registry
from agent.settings.schema import Settings


class PicovoiceEngines:
    def __init__(self, home: Path, settings: Settings, registry: Registry) -> None:
        self._home = home
        self._files = settings.picovoice
        self._phrase = settings.wake.phrase
        self._threads = settings.engines.thread_count
        self._contexts = registry.contexts

    @cached_property
    def key(self) -> AccessKey | None:
        return find_key(self.path(self._files.key_file))

    def path(self, setting: str) -> Path:
        return self._home / setting

    def lacks(self, stage: str) -> str | None:
        """What keeps the stage from using Picovoice, short of trying."""
        if self.key is None:
            return "there is no Picovoice key"
        file = self._model(stage)
        return f"{file} is missing" if file and not file.is_file() else None

    def wake(self) -> WakeDetector:
        from agent.engines.picovoice.porcupine import Porcupine, keyword_file

        return Porcupine(self.require_key(), keyword_file(self._home, self._phrase), self._phrase)

    def intent(self, transcriber: Transcriber) -> IntentEngine:
        from agent.engines.picovoice.rhino import Rhino

        return Rhino(self.require_key(), self.path(self._files.rhino), self._contexts, transcriber)

    def transcript(self) -> Transcriber:
        from agent.engines.picovoice.cheetah import Cheetah

        return Cheetah(self.require_key(), self._model("transcript"), self._threads)

    def llm(self) -> LanguageModel:
        from agent.engines.isolated import Isolated
        from agent.engines.picovoice.llm import PicoLLM, from_key_file

        key, model = self.require_key(), self.path(self._files.picollm)
        if key.file is None:  # a child could only get this key from us, and we give it to none
            return PicoLLM(key, model, self._threads)
        isolated = Isolated(partial(from_key_file, key.file, model, self._threads))
        isolated.wait_until_ready()  # so that a licence failure shows at start
        return isolated

    def speech(self) -> Voice:
        from agent.engines.picovoice.orca import Orca

        return Orca(self.require_key(), self._model("speech"), self._threads)

    def require_key(self) -> AccessKey:
        if self.key is None:
            file = self.path(self._files.key_file)
            raise DeskvoiceError(
                f"no Picovoice key: save it in {file}, or set PICOVOICE_ACCESS_KEY"
            )
        return self.key

    def _model(self, stage: str) -> Path | None:
        """None if the SDK brings its own."""
        if stage == "wake":
            from agent.engines.picovoice.porcupine import keyword_file

            return keyword_file(self._home, self._phrase)
        files = self._files
        if stage in ("intent", "llm"):
            return self.path(files.rhino if stage == "intent" else files.picollm)
        setting = files.cheetah if stage == "transcript" else files.orca
        return self.path(setting) if setting else None
