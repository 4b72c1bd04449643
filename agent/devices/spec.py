"""How the settings describe a device, and the names that it can be called by."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta

from agent.table import Table

Pin = Annotated[int, Meta(ge=0, le=27)]

ALL_LIGHTS = "lights"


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


def groups(devices: Mapping[str, Device]) -> dict[str, list[str]]:
    """The devices under each name: a device's own, a room's lights, and all the lights."""
    found = defaultdict[str, list[str]](list)
    for name, device in devices.items():
        if device.kind == "lamp":
            found[ALL_LIGHTS].append(name)
            if device.room:
                found[f"{device.room.lower()} lights"].append(name)
    taken = {name.lower() for name in devices}
    return {n: each for n, each in found.items() if n not in taken} | {n: [n] for n in devices}


def phrases(devices: Mapping[str, Device]) -> dict[str, str]:
    """Each way to say a name, with the name in `groups` that it stands for."""
    others = defaultdict[str, set[str]](set)
    for name, device in devices.items():
        room, measure = device.room.lower(), device.measures.lower()
        if device.kind == "lamp":
            for phrase in ("light", "all lights", "all the lights"):
                others[phrase].add(ALL_LIGHTS)
            for noun in ("light", "lights") if room else ():
                for phrase in (f"{room} {noun}", f"{noun} in the {room}", room):
                    others[phrase].add(f"{room} lights")
        elif device.kind == "sensor" and measure:
            where = [f"{room} {measure}", f"{measure} in the {room}"] * bool(room)
            for phrase in (measure, f"{measure} of the {name}", f"{name} {measure}", *where):
                others[phrase].add(name)
    names = {name.lower(): name for name in groups(devices)}
    clear = {phrase: min(each).lower() for phrase, each in others.items() if len(each) == 1}
    return {phrase: names[name] for phrase, name in clear.items()} | names


def slot_types(devices: Mapping[str, Device]) -> dict[str, list[str]]:
    """The phrases for the slot types that contexts may leave to the settings."""
    members = groups(devices)
    kinds = {phrase: devices[members[name][0]].kind for phrase, name in phrases(devices).items()}
    wanted = {"device": ("lamp", "relay"), "lamp": ("lamp",), "sensor": ("sensor",)}
    return {slot: [p for p, kind in kinds.items() if kind in each] for slot, each in wanted.items()}
