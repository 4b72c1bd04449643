"""The runtime on real devices: microphone, speaker, pins and the control socket."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import Any

from agent.assembly import Device, Kit
from agent.audio.microphone import Microphone
from agent.audio.probe import SoundCard
from agent.audio.speaker import Speaker
from agent.audio.tones import tone
from agent.clock import Cancel, RealClock
from agent.console.server import Console
from agent.devices.presence import Presence
from agent.errors import DeskvoiceError
from agent.hardware.mute import Mute
from agent.hardware.panel import Light, watch_switch
from agent.runtime import events as on
from agent.runtime.announcements import Notice
from agent.service import requests, server
from agent.service.counter import Counter
from agent.service.systemd import power_switch

_FIRST_FRAME = 3.0  # seconds to wait for the microphone before sounding how start-up went
_HOLD_TO_UNMUTE = 2.0
_START_UP = 60.0  # seconds within which a relay on the broker is still turned off
_DOCUMENT_WAIT = 1.0  # seconds, after which a question makes do with what has been indexed
_RESCUED = "My saved data was damaged. I kept what I could, so please check your alarms and lists."


@contextmanager
def running(
    kit: Kit, show: Callable[[dict[str, Any]], None], *, first_start: bool = True
) -> Iterator["Appliance"]:
    with ExitStack() as stack:
        kit.load()
        device = stack.enter_context(kit.start(RealClock(), "microphone", scratch=False))
        device.runtime.watchers.append(lambda report: show(report.fields))
        appliance = Appliance(kit, device, stack, first_start)
        with suppress(OSError):  # a full disk must not stop it
            kit.configuration.keep()
        yield appliance


class Appliance:
    def __init__(self, kit: Kit, device: Device, stack: ExitStack, first_start: bool) -> None:
        assert device.playback
        self.device = device
        self.runtime = runtime = device.runtime
        self.restart = threading.Event()  # set when starting afresh would do some good
        device.world.store.on_damage = self.restart.set
        self._kit = kit
        audio, health = kit.settings.audio, kit.health
        self._speaker = Speaker(audio.speaker, device.playback, health)
        stack.enter_context(closing(self._speaker))
        microphone = stack.enter_context(closing(Microphone(audio, health, runtime.deafened)))
        microphone.taps.append(runtime.hear)
        runtime.capture = microphone.enable
        self._card = SoundCard(microphone, device.playback)
        has_switch = kit.settings.pins.mute is not None
        self._mute = Mute(device.world.store, has_switch, lambda m: runtime.post(on.Mute(m)))
        self._cancel_unmute: Cancel = lambda: None
        device.world.controls.mute = partial(self._mute.set, "command")
        device.world.controls.power_off = power_switch()
        self._connect_pins()
        self._connect_broker(first_start)
        self.console: Console | None = None
        if kit.settings.console.enabled:
            with self._optional("console"):
                self.console = stack.enter_context(closing(Console(device, lambda: self._mute.on)))
                health.watch(device.world.screen.change)
        runtime.post(on.Mute(self._mute.on))
        if not self._mute.on:  # muting has a tone of its own
            microphone.tried.wait(_FIRST_FRAME)
            device.playback.play(
                tone("error" if health.troubles else "ready"), alarm=True, cue=True
            )
        if device.world.store.rescued:
            runtime.post(on.Due(Notice(_RESCUED)))
        runtime.start()
        device.world.documents.patience = _DOCUMENT_WAIT
        self.tidy()

    def tidy(self) -> None:
        """Chores that write only if something has changed."""
        self.runtime.hands.submit(self.device.world.audit.expire)
        self.runtime.check_agendas()
        self.device.world.documents.refresh()
        if self.device.world.jobs:
            self.device.world.jobs.follow()

    def status(self) -> dict[str, Any]:
        return {
            "state": self.runtime.machine.state,
            "muted_by": [source for source, muted in self._mute.by.items() if muted],
            "microphone": self._card.microphone.name,
            "speaker": self._speaker.name,
            "barge_in": "speech" if self.runtime.heeds_speech else "wake phrase and button",
            "engines": self._kit.engines.in_use,
            "troubles": self._kit.health.troubles,
        }

    def new_responder(self) -> server.Responder:
        counter = Counter(self.device)

        def respond(request: requests.Request) -> Iterator[dict[str, Any]]:
            match request:
                case requests.Status():
                    yield self.status()
                case requests.SetMute(muted):
                    self._mute.set("command", muted)
                    yield self.status()
                case requests.Probe():
                    sound = {"levels": self._card.levels(1.0), "echo": self._card.echo()}
                    yield self.status() | sound
                case requests.Pair(renew):
                    if self.console is None:
                        raise DeskvoiceError("the console is turned off, or could not start")
                    if renew:
                        self.console.renew_token()
                    yield {"address": self.console.address(), "lan": self._kit.settings.console.lan}
                case requests.Restart():
                    yield self.status()
                    self.restart.set()
                case _:
                    yield from counter.respond(request)

        return respond

    def _connect_pins(self) -> None:
        pins, board, runtime = self._kit.settings.pins, self.device.pins, self.runtime
        for name, driver in self.device.world.house.drivers.items():
            with self._optional(name):
                getattr(driver, "pins", None)  # claims them, and so turns an output off
        if pins.mute is not None:
            with self._optional("mute switch"):
                self._flip(watch_switch(board, pins.mute, self._flip))
        if pins.button is not None:
            with self._optional("button"):
                watch_switch(board, pins.button, self._push)
        if pins.led is not None:
            with self._optional("LED"):
                light = Light(board, pins.led)
                runtime.watchers.append(lambda _: self._light(light))
                self._kit.health.watch(lambda: runtime.loop.submit(lambda: self._light(light)))
                self._light(light)

    def _connect_broker(self, first_start: bool) -> None:
        world = self.device.world
        if (broker := world.house.broker) is None:
            return
        with self._optional("broker"):
            presence = Presence(broker, world.store, world.settings.mqtt.name)
            self.runtime.watchers.append(
                lambda report: None if report.conversation.dry_run else presence.show(report.fields)
            )
        if first_start:
            until = world.clock.now() + _START_UP
            off = partial(self.runtime.hands.submit, world.house.turn_relays_off)
            broker.on_connect.append(lambda: off() if world.clock.now() < until else None)
        broker.open()

    def _push(self, down: bool) -> None:
        """Holding the button unmutes, for an owner who muted by voice and has no keyboard."""
        self.runtime.post(on.Button(down))
        self._cancel_unmute()
        if down and self._mute.by["command"]:
            clock, unmute = self.device.world.clock, partial(self._mute.set, "command", False)
            self._cancel_unmute = clock.call_at(clock.now() + _HOLD_TO_UNMUTE, unmute)

    def _flip(self, closed: bool) -> None:
        with self._optional("mute switch"):
            self._mute.set("switch", closed)

    def _light(self, light: Light) -> None:
        state = self.runtime.machine.state
        light.show("trouble" if state == "idle" and self._kit.health.troubles else state)

    @contextmanager
    def _optional(self, part: str) -> Iterator[None]:
        """A fault in one pin leaves everything else working."""
        try:
            yield
        except DeskvoiceError as error:
            self._kit.health.report(part, str(error))
