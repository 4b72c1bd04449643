"""All the devices, by name."""

import contextlib
from collections.abc import Mapping

from agent.devices import Driver, State
from agent.devices.broker import Broker
from agent.devices.gpio import PinDriver
from agent.devices.mqtt import TopicDriver
from agent.devices.names import groups, phrases
from agent.hardware.pins import PinBoard
from agent.language.words import letters, spoken
from agent.orchestrator.handler import DeclinedError
from agent.settings.devices import Device


class House:
    def __init__(
        self, devices: Mapping[str, Device], board: PinBoard, broker: Broker | None
    ) -> None:
        """With no broker, as on scratch state, what would go to a topic goes nowhere."""
        self.broker = broker
        self.groups = groups(devices)
        self.drivers: dict[str, Driver] = {
            name: TopicDriver(each, broker) if each.topic and broker else PinDriver(each, board)
            for name, each in devices.items()
        }
        self._to_turn_off = [
            name
            for name, each in devices.items()
            if each.kind == "relay" and each.topic and each.off_at_start
        ]
        self._names = {letters(phrase): name for phrase, name in phrases(devices).items()}

    def find(self, words: str) -> str | None:
        """The name, in `groups`, that the words stand for."""
        bare = spoken(words).removeprefix("the ").removeprefix("my ")
        return self._names.get(letters(words)) or self._names.get(letters(bare))

    def turn_relays_off(self) -> None:
        """Those on the broker, once each. A pin is off from the moment it is claimed."""
        while self._to_turn_off:
            with contextlib.suppress(DeclinedError):
                self.drivers[self._to_turn_off.pop()].apply(State(on=False))

    def close(self) -> None:
        if self.broker:
            self.broker.close()
