"""The names that devices can be called by."""

from collections import defaultdict
from collections.abc import Mapping

from agent.settings.devices import Device

ALL_LIGHTS = "lights"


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
