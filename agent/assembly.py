"""The one place that wires the parts together."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from agent import heap, paths
from agent.audio.player import Player
from agent.audit import AuditLog
from agent.clock import Clock
from agent.configuration import Configuration
from agent.devices.broker import Broker
from agent.devices.house import House
from agent.engines.local import LocalEngines
from agent.engines.picovoice import PicovoiceEngines
from agent.engines.selection import Selection
from agent.handlers.deeds import Deeds
from agent.handlers.review import meaning_of
from agent.handlers.screen import Screen
from agent.handlers.world import Controls, World
from agent.hardware.mute import Mute
from agent.hardware.pins import PinBoard
from agent.hardware.volume import Volume
from agent.health import Health
from agent.jobs.clerk import Clerk
from agent.jobs.foreman import Foreman
from agent.jobs.ledger import Ledger
from agent.knowledge import documents
from agent.knowledge.lists import Lists
from agent.knowledge.memories import Memories
from agent.models.library import Library
from agent.orchestrator.paraphrase import Likeness, Paraphrases
from agent.orchestrator.router import Router
from agent.runtime.actions import Report
from agent.runtime.agenda import Agenda
from agent.runtime.conversation import Conversation
from agent.runtime.driver import Parts, Runtime
from agent.runtime.machine import Machine
from agent.runtime.mind import Mind
from agent.runtime.turn import Origin
from agent.schedule.alerts import Alerts
from agent.schedule.bell import Bell
from agent.schedule.civil import CivilTime
from agent.settings import with_wake_phrase
from agent.settings.schema import Settings
from agent.store import Store, keeping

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
    clerk: Clerk | None

    def watch(self, report: Report) -> None:
        if report.conversation.dry_run:
            return
        self.world.deeds.overhear(report.fields)
        if self.clerk:
            self.clerk.watch(report)
        if self.playback and not report.conversation.typed and "state" in report.fields:
            self.playback.ducked = report.fields["state"] not in ("idle", "muted")
        # On the handlers' thread, so that no turn is written after a call to forget it.
        if write := self.world.audit.note(report.fields, report.conversation):
            self.runtime.hands.submit(write)
        if report.fields["event"] == "done" and not report.conversation.typed:
            self.runtime.hands.submit(heap.trim)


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
        heap.share()
        self.home = home
        self.configuration = Configuration(home, settings)
        self.settings = self.configuration.settings
        if wake is not None:
            self.settings = with_wake_phrase(self.settings, wake)
        self.registry = self.configuration.registry(context)
        self.health = health or Health()
        for file, fault in self.configuration.faults.items():
            self.health.report(file, str(fault))
        self.library = Library(paths.models())
        self._local = local = LocalEngines(home, self.settings, self.library, self.registry.grammar)
        self.picovoice = PicovoiceEngines(home, self.settings, self.registry)
        self.engines = Selection(self.settings, local, self.picovoice, self.health)
        self._likeness = Likeness(self.registry, local.embed)
        self._turn_numbers = itertools.count(1)

    @cached_property
    def speech_detector(self) -> "SpeechDetector":
        from agent.audio.vad import SpeechDetector

        return SpeechDetector()

    def load(self, *, dry_run: bool = False) -> None:
        """Loads now what a spoken turn would otherwise have to wait for."""
        if not dry_run:
            self.engines.prepare_replies()
        self.engines.ears  # noqa: B018

    @contextmanager
    def start(
        self, clock: Clock, source: str | None, *, scratch: bool, dry_run: bool = False
    ) -> Iterator[Device]:
        """`source` names where audio comes from; with None, the runtime serves typed text only."""
        with ExitStack() as stack:
            pins = stack.enter_context(closing(PinBoard(mock=scratch)))
            world = self._world(stack, clock, pins, scratch)
            router = Router(self.registry, world, partial(meaning_of, world))
            listener = mouth = playback = None
            if source is not None:
                from agent.audio.playback import Playback
                from agent.runtime.listener import Listener
                from agent.runtime.mouth import Mouth

                audio = self.settings.audio
                listener = Listener(self.engines.ears, self.speech_detector, router.judge)
                playback = Playback(world.volume.gain, clock.now, audio.lead_in)
                world.player.output = playback.set_background
                if not dry_run:
                    mouth = Mouth(lambda: self.engines.voice, playback, tones=audio.tones)
            room = Origin(Conversation(dry_run=dry_run), source or "", clock.now())
            machine = Machine(router.decide, room, self.settings.wake.phrase, self._turn_numbers)
            mind = Mind(
                Paraphrases(self._likeness, router, world),
                language_model=lambda: self.engines.language_model,
                model_loaded=lambda: "llm" in self.engines.in_use,
            )
            agendas: list[Agenda] = [Bell(world.alerts, clock, world.time)] if mouth else []
            agendas += [world.jobs] if mouth and world.jobs else []
            perform = partial(world.deeds.perform, world)
            runtime = Runtime(machine, Parts(clock, perform, mind, listener, mouth, agendas))
            stack.callback(self._stop, runtime)
            if world.jobs:
                world.jobs.watchers += [runtime.check_agendas, world.screen.change]
            device = Device(
                runtime, world, pins, playback, Clerk(world.jobs, clock) if world.jobs else None
            )
            runtime.watchers.append(device.watch)
            yield device

    def close(self) -> None:
        self.engines.close()

    def _world(self, stack: ExitStack, clock: Clock, pins: PinBoard, scratch: bool) -> World:
        settings, home, embed = self.settings, self.home, self._local.embed
        state = stack.enter_context(closing(Store(None) if scratch else keeping.open_state(home)))
        index = None if scratch else home / documents.FILE_NAME
        shelf = documents.Documents(
            home / settings.folders.documents, index, self._local, self.health
        )
        time = CivilTime(clock, state, settings.zone)
        linked = settings.mqtt.broker and not scratch
        house = House(
            settings.devices, pins, Broker(settings.mqtt.broker, self.health) if linked else None
        )
        stack.enter_context(closing(shelf))
        foreman = Foreman(settings.jobs, home, Ledger(state), clock, shelf)
        return World(
            settings=settings,
            home=home,
            exports=None if scratch else home / "exports",
            backups=None if scratch else home / keeping.FOLDER,
            clock=clock,
            time=time,
            store=state,
            deeds=Deeds(state, clock),
            alerts=Alerts(state, clock, time),
            lists=Lists(state),
            memories=Memories(state, clock, embed),
            documents=shelf,
            audit=AuditLog(state, clock, settings.privacy.keep_words_days),
            screen=Screen(),
            jobs=None if scratch else stack.enter_context(closing(foreman)),
            house=stack.enter_context(closing(house)),
            volume=Volume(state),
            player=stack.enter_context(closing(Player())),
            health=self.health,
            controls=Controls(lambda on: Mute(state, False, lambda _: None).set("command", on)),
        )

    def _stop(self, runtime: Runtime) -> None:
        if not runtime.close():
            self.engines.abandon()
