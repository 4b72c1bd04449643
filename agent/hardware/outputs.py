"""The GPIO outputs that the settings name."""

from collections.abc import Mapping
from typing import Any

from agent.hardware.pins import PinBoard
from agent.settings import Device


class Outputs:
    def __init__(self, board: PinBoard, devices: Mapping[str, Device]) -> None:
        self._board = board
        self._devices = devices
        self._opened: dict[str, Any] = {}

    def claim(self, name: str) -> Any:
        """Takes hold of the pin, which starts off. Raises PinError if it cannot."""
        if name not in self._opened:
            device = self._devices[name]
            self._opened[name] = self._board.open(
                "OutputDevice", device.pin, active_high=not device.active_low, initial_value=False
            )
        return self._opened[name]

    def switch(self, name: str, on: bool) -> None:
        self.claim(name).value = on

    def is_on(self, name: str) -> bool:
        return bool(self.claim(name).value)
