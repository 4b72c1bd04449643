"""How the settings describe a lamp, relay or sensor."""

from typing import Annotated, Literal

from msgspec import Meta

from agent.settings.table import Table

Pin = Annotated[int, Meta(ge=0, le=27)]


class Device(Table, frozen=True):
    kind: Literal["relay", "lamp", "sensor"] = "relay"
    room: str = ""
    harmless: bool = False
    pin: Pin | None = None
    rgb_pins: tuple[Pin, Pin, Pin] | None = None
    active_low: bool = False
    topic: str = ""
    state_topic: str = ""
    payload: Literal["", "json", "plain"] = ""
    off_at_start: bool = True
    key: str = ""
    unit: str = ""
    measures: str = ""
    states: tuple[str, str] = ("off", "on")

    def __post_init__(self) -> None:
        if (self.pin is not None) + bool(self.rgb_pins) + bool(self.topic) != 1:
            raise ValueError("a device needs one of pin, rgb_pins and topic")
        if self.rgb_pins and self.kind != "lamp":
            raise ValueError('rgb_pins needs kind = "lamp"')
        topics = self.topic + self.state_topic
        if set(topics) & set("#+") or not topics.isprintable():
            raise ValueError("a topic cannot have # or + in it")

    @property
    def pins(self) -> tuple[int, ...]:
        return self.rgb_pins or (() if self.pin is None else (self.pin,))

    @property
    def needs_a_yes(self) -> bool:
        return self.kind == "relay" and not self.harmless
