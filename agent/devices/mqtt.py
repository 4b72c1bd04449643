"""A device on an MQTT topic, in the JSON of Home Assistant and Zigbee2MQTT, or plain ON and OFF."""

import contextlib
import json
from typing import Any

from agent.devices import COLOURS, State
from agent.devices.broker import Broker
from agent.orchestrator.handler import DeclinedError
from agent.settings.devices import Device

_FULL = 254
_MAX_READING = 40  # characters


class TopicDriver:
    def __init__(self, device: Device, broker: Broker) -> None:
        self._device = device
        self._broker = broker
        self._sent: State | None = None
        self._source = device.topic if device.kind == "sensor" else device.state_topic
        if self._source:
            broker.follow(self._source)

    @property
    def known(self) -> State | None:
        return self.state() if self._broker.count(self._source) else self._sent

    def apply(self, state: State) -> None:
        seen = self._broker.count(self._source)
        self._broker.deliver(self._device.topic, self._encode(state))
        old = self._sent or state
        self._sent = State(state.on, state.brightness or old.brightness, state.colour or old.colour)
        while self._source:
            answered = self._broker.latest(self._source, after=seen) is not None
            seen = self._broker.count(self._source)
            if seen and (reported := self.state()) and reported.on == state.on:
                return
            if not answered:
                raise DeclinedError("I sent that, but the device hasn't confirmed it.")

    def state(self) -> State | None:
        """As the device reports it, if it does. Else, as it was last set from here."""
        if not self._source:
            return self._sent
        message = self._message()
        fields = message if isinstance(message, dict) else {"state": message}
        word = str(fields.get(self._device.key or "state")).upper()
        level = fields.get("brightness")
        valid = isinstance(level, int) and 0 < level <= _FULL + 1
        brightness = min(max(round(100 * level / _FULL), 1), 100) if valid and level else None
        return State(word == "ON", brightness) if word in ("ON", "OFF") else None

    def reading(self) -> str | None:
        value = self._message()
        for key in (self._device.key or self._device.measures).split("."):
            value = value.get(key) if isinstance(value, dict) else value
        if isinstance(value, bool):
            return self._device.states[value]
        if isinstance(value, int | float):
            return f"{round(value, 1):g} {self._device.unit}".strip()
        return value[:_MAX_READING] if isinstance(value, str) and value else None

    def _message(self) -> Any:
        if (payload := self._broker.latest(self._source)) is None:
            return None
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(payload)
        return payload.decode(errors="replace").strip()

    def _encode(self, state: State) -> str:
        word = "ON" if state.on else "OFF"
        if (
            self._device.payload or ("json" if self._device.kind == "lamp" else "plain")
        ) == "plain":
            return word
        fields: dict[str, object] = {"state": word}
        if state.on and state.brightness:
            fields["brightness"] = round(state.brightness * _FULL / 100)
        if state.on and state.colour:
            fields["color"] = dict(zip("rgb", COLOURS[state.colour], strict=True))
        return json.dumps(fields)
