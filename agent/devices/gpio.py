"""A device on the board's own pins."""

from functools import cached_property
from typing import Any

from agent.devices import COLOURS, State
from agent.hardware.pins import PinBoard
from agent.settings.devices import Device


class PinDriver:
    def __init__(self, device: Device, board: PinBoard) -> None:
        self._device = device
        self._board = board
        self.known = State(False, 100, "white")

    @cached_property
    def pins(self) -> list[Any]:
        """Outputs start off. Raises PinError if a pin cannot be had."""
        device = self._device
        if device.kind == "sensor":
            return [
                self._board.open("InputDevice", p, pull_up=device.active_low) for p in device.pins
            ]
        options = {"active_high": not device.active_low, "initial_value": 0}
        kind = "PWMOutputDevice" if device.kind == "lamp" else "OutputDevice"
        return [self._board.open(kind, pin, **options) for pin in device.pins]

    def apply(self, state: State) -> None:
        old = self.known
        new = State(state.on, state.brightness or old.brightness, state.colour or old.colour)
        shares = COLOURS[new.colour or "white"] if self._device.rgb_pins else (255,)
        for pin, share in zip(self.pins, shares, strict=False):
            # Squared, so that equal steps of brightness look about equal.
            pin.value = new.on * share / 255 * ((new.brightness or 100) / 100) ** 2
        self.known = new

    def state(self) -> State:
        return self.known

    def reading(self) -> str | None:
        return self._device.states[bool(self.pins[0].value)] if self._device.pins else None
