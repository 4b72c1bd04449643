"""The lamps, relays and sensors that the settings name, on GPIO pins or MQTT topics."""

from typing import NamedTuple, Protocol


class State(NamedTuple):
    on: bool
    brightness: int | None = None  # percent
    colour: str | None = None


COLOURS = {
    "red": (255, 0, 0),
    "orange": (255, 100, 0),
    "yellow": (255, 220, 0),
    "green": (0, 255, 0),
    "turquoise": (0, 255, 180),
    "cyan": (0, 255, 255),
    "blue": (0, 0, 255),
    "purple": (140, 0, 255),
    "violet": (180, 60, 255),
    "magenta": (255, 0, 255),
    "pink": (255, 90, 160),
    "white": (255, 255, 255),
    "warm white": (255, 180, 110),
}


class Driver(Protocol):
    """One device. Its methods raise DeclinedError, with what to say, if it cannot be reached."""

    @property
    def known(self) -> State | None:
        """Its state, as far as that can be told without waiting."""

    def apply(self, state: State) -> None:
        """What is None in `state` stays as it is."""

    def state(self) -> State | None: ...

    def reading(self) -> str | None: ...
