"""The runtime on real devices: microphone, speaker, pins and the control socket."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from agent.assembly import Device, Kit
from agent.audio.microphone import Microphone
from agent.audio.speaker import Speaker
from agent.clock import RealClock
from agent.hardware.panel import Light, watch_switch
from agent.hardware.pins import PinError
from agent.runtime import events as on
from agent.runtime.keyboard import Keyboard
from agent.service import server
from agent.service.ownership import owning


@contextmanager
def running(kit: Kit, show: Callable[[dict[str, Any]], None]) -> Iterator["Appliance"]:
    with ExitStack() as stack:
        stack.enter_context(owning(kit.home, service=True))
        control = stack.enter_context(closing(server.Server(kit.home)))
        kit.load()
        device = stack.enter_context(kit.start(RealClock(), "microphone", scratch=False))
        device.runtime.watchers.append(lambda report: show(report.fields))
        appliance = Appliance(kit, device, stack)
        control.serve(appliance.new_responder)
        yield appliance


class Appliance:
    def __init__(self, kit: Kit, device: Device, stack: ExitStack) -> None:
        assert device.playback
        self.device = device
        self.runtime = runtime = device.runtime
        self._kit = kit
        audio, health = kit.settings.audio, kit.health
        stack.enter_context(closing(Speaker(audio.speaker, device.playback, health)))
        self._microphone = Microphone(audio, health, runtime.hear, runtime.deafened)
        stack.enter_context(closing(self._microphone))
        runtime.capture = self._microphone.enable
        self._connect_pins()
        runtime.post(on.Mute(False))
        runtime.start()

    def status(self) -> dict[str, Any]:
        return {
            "state": self.runtime.machine.state,
            "microphone": self._microphone.name,
            "troubles": self._kit.health.troubles,
        }

    def new_responder(self) -> server.Responder:
        keyboard = Keyboard(self.runtime)

        def respond(request: server.Request) -> Iterator[dict[str, Any]]:
            match request:
                case server.Ask(text, source, fresh, dry_run):
                    yield from keyboard.ask(text, source, fresh, dry_run)
                case server.Status():
                    yield self.status()

        return respond

    def _connect_pins(self) -> None:
        pins, board, runtime = self._kit.settings.pins, self.device.pins, self.runtime
        for name in self._kit.settings.devices:
            with self._optional(name):
                self.device.world.outputs.claim(name)
        if pins.button is not None:
            with self._optional("button"):
                watch_switch(board, pins.button, lambda down: runtime.post(on.Button(down)))
        if pins.led is not None:
            with self._optional("LED"):
                light = Light(board, pins.led)
                runtime.watchers.append(lambda _: light.show(runtime.machine.state))

    @contextmanager
    def _optional(self, part: str) -> Iterator[None]:
        """A fault in one pin leaves everything else working."""
        try:
            yield
        except PinError as error:
            self._kit.health.report(part, str(error))
