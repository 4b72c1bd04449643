"""The one place that wires the parts together."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from agent import paths, store
from agent.clock import Clock
from agent.contexts import load_registry
from agent.engines.local import LocalEngines
from agent.engines.picovoice import PicovoiceEngines
from agent.engines.selection import Selection
from agent.handlers.timer import TimerAgenda
from agent.handlers.world import World
from agent.hardware.outputs import Outputs
from agent.hardware.pins import PinBoard
from agent.hardware.volume import Volume
from agent.health import Health
from agent.models.library import Library
from agent.orchestrator.router import Router
from agent.runtime.conversation import Conversation
from agent.runtime.driver import Parts, Runtime
from agent.runtime.machine import Machine
from agent.settings import Settings, load_settings, with_wake_phrase

if TYPE_CHECKING:
    from agent.audio.playback import Playback
    from agent.audio.vad import SpeechDetector


@dataclass(frozen=True)
class Device:
    """A runtime, and the things that it acts on."""

    runtime: Runtime
    world: World
    pins: PinBoard
    playback: "Playback | None"


class Kit:
    """Settings, grammar and engines: slow to load, and shared by every runtime that it starts."""

    def __init__(
        self,
        home: Path,
        *,
        context: Path | None = None,
        wake: str | None = None,
        settings: Settings | None = None,
        health: Health | None = None,
    ) -> None:
        self.home = home
        self.settings = settings or load_settings(home)
        if wake is not None:
            self.settings = with_wake_phrase(self.settings, wake)
        self.registry = load_registry(home, self.settings, context)
        self.health = health or Health()
        self.library = Library(paths.models())
        local = LocalEngines(self.settings, self.library, self.registry.grammar)
        self.picovoice = PicovoiceEngines(home, self.settings, self.registry)
        self.engines = Selection(self.settings, local, self.picovoice, self.health)
        self._turn_numbers = itertools.count(1)

    @cached_property
    def speech_detector(self) -> "SpeechDetector":
        from agent.audio.vad import SpeechDetector

        return SpeechDetector()

    def load(self, *, dry_run: bool = False) -> None:
        """Loads now what a spoken turn would otherwise have to wait for."""
        if not dry_run:
            self.engines.prepare_answers()  # first, as it goes on loading in its own process
            self.engines.voice  # noqa: B018
        self.engines.ears  # noqa: B018

    @contextmanager
    def start(
        self, clock: Clock, source: str | None, *, scratch: bool, dry_run: bool = False
    ) -> Iterator[Device]:
        """`source` names where audio comes from; with None, the runtime serves typed text only."""
        with ExitStack() as stack:
            state = store.Store(None if scratch else self.home / store.FILE_NAME)
            stack.enter_context(closing(state))
            pins = stack.enter_context(closing(PinBoard(mock=scratch)))
            outputs = Outputs(pins, self.settings.devices)
            world = World(self.settings, clock, state, Volume(state), outputs)
            router = Router(self.registry, world)
            listener = mouth = playback = None
            if source is not None:
                from agent.audio.playback import Playback
                from agent.runtime.listener import Listener
                from agent.runtime.mouth import Mouth

                listener = Listener(self.engines.ears, self.speech_detector, router.outlook)
                playback = Playback(world.volume.gain, clock.now, self.settings.audio.lead_in)
                if not dry_run:
                    mouth = Mouth(self.engines.voice, playback, tones=self.settings.audio.tones)
            machine = Machine(
                router.decide,
                Conversation(dry_run=dry_run),
                source=source or "",
                origin=clock.now(),
                wake_phrase=self.settings.wake.phrase,
                numbers=self._turn_numbers,
            )
            parts = Parts(
                clock,
                perform=lambda call: call.handler.function(world, **call.arguments),
                language_model=lambda: self.engines.language_model,
                model_loaded=lambda: "llm" in self.engines.in_use,
                listener=listener,
                mouth=mouth,
                agenda=TimerAgenda(world) if mouth else None,
            )
            runtime = Runtime(machine, parts)
            stack.callback(self._stop, runtime)
            yield Device(runtime, world, pins, playback)

    def close(self) -> None:
        self.engines.close()

    def _stop(self, runtime: Runtime) -> None:
        if not runtime.close():
            self.engines.abandon()
