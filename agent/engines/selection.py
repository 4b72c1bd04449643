"""Chooses between the two engine sets, stage by stage."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TypeVar, cast

from agent.engines import Ears, Engine, LanguageModel, Transcriber, Voice
from agent.engines.deaf import Deaf
from agent.engines.failover import Failover
from agent.engines.local import LocalEngines
from agent.engines.picovoice import PicovoiceEngines
from agent.engines.picovoice.errors import PicovoiceError
from agent.errors import DeskvoiceError
from agent.health import Health, describe
from agent.models.library import ModelError
from agent.settings.schema import Settings

E = TypeVar("E", bound=Engine)

# By stage: Picovoice's engine, and the keyless one.
NAMES = {
    "wake": ("Porcupine", "Whisper"),
    "intent": ("Rhino", "Whisper"),
    "transcript": ("Cheetah", "Whisper"),
    "llm": ("picoLLM", "llama.cpp"),
    "speech": ("Orca", "Piper"),
}


class Selection:
    """Builds each engine on first use, and closes them all."""

    def __init__(
        self, settings: Settings, local: LocalEngines, picovoice: PicovoiceEngines, health: Health
    ) -> None:
        self.in_use: dict[str, str] = {}  # the engine's name, by stage
        self.deaf = False
        self._choices = settings.engines
        self._local = local
        self._picovoice = picovoice
        self._health = health
        self._built: list[Engine] = []

    @cached_property
    def ears(self) -> Ears:
        local, picovoice = self._local, self._picovoice
        transcriber: Transcriber = self._choose(
            "transcript", picovoice.transcript, local.recognizer
        )
        return Ears(
            self._choose("wake", picovoice.wake, local.wake),
            self._choose("intent", partial(picovoice.intent, transcriber), local.recognizer),
            transcriber,
        )

    @cached_property
    def language_model(self) -> LanguageModel:
        model = self._choose("llm", self._picovoice.llm, self._local.llm)
        self._health.report("language model", None)
        return model

    @cached_property
    def voice(self) -> Voice:
        voice = self._choose("speech", self._picovoice.speech, self._local.speech)
        self._health.report("voice", None)
        return voice

    def prepare_replies(self) -> None:
        """Commands must work, and alarms ring, even if these two cannot be had."""
        # The language model is first, as it goes on loading in its own process.
        for part in ("language model", "voice"):
            try:
                getattr(self, part.replace(" ", "_"))
            except Exception as error:
                if isinstance(error, DeskvoiceError) and not isinstance(error, ModelError):
                    raise
                self._health.report(part, describe(error))

    def do_without_ears(self, cause: ModelError) -> None:
        deaf = Deaf(str(cause))
        self.ears, self.deaf = Ears(deaf, deaf, deaf), True
        self._health.report("listening", str(cause))

    def close(self) -> None:
        while self._built:
            self._built.pop().close()

    def abandon(self) -> None:
        """For when a thread is stuck in an engine: freeing it then would crash."""
        self._built.clear()

    def _choose(self, stage: str, licensed: Callable[[], E], keyless: Callable[[], E]) -> E:
        def report(trouble: str | None) -> None:
            self.in_use[stage] = NAMES[stage][trouble is not None]
            self._health.report(NAMES[stage][0], trouble)

        if self._wants_picovoice(stage):
            engine = cast(E, Failover(licensed, keyless, report))
        else:
            engine, self.in_use[stage] = keyless(), NAMES[stage][1]
        self._built.append(engine)
        return engine

    def _wants_picovoice(self, stage: str) -> bool:
        choice = getattr(self._choices, stage)
        try:
            lack = "pinned" if choice == "local" else self._picovoice.lacks(stage)
        except PicovoiceError:  # the SDK does not load here; building it will report that
            return True
        if lack and choice == "picovoice":
            raise DeskvoiceError(f'engines.{stage} is "picovoice", but {lack}')
        return not lack
