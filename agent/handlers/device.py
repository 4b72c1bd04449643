"""Lamps, relays and sensors, by the names that the settings give them."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from agent.devices import COLOURS, State
from agent.handlers import cues
from agent.handlers.slots import Level
from agent.handlers.world import World
from agent.language.wording import say_list
from agent.language.words import spoken
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, handler

_STEP = 25  # percent
_LIGHT = "lights?|lighting|lamps?|room|brightness|brighter|dimmer|darker"


def _read_name(words: str, world: World, kinds: tuple[str, ...]) -> str:
    if (name := world.house.find(words)) is None:
        raise DeclinedError("I don't know that device.")
    if world.settings.devices[world.house.groups[name][0]].kind not in kinds:
        raise DeclinedError(f"The {name} can't do that.")
    return name


def _read_colour(words: str, world: World) -> str:
    if spoken(words) not in COLOURS:
        raise ValueError("not a colour")
    return spoken(words)


def _is_harmless(world: World, name: str, state: str = "") -> bool:
    return not any(world.settings.devices[each].needs_a_yes for each in world.house.groups[name])


Name = Annotated[str, Slot("Which device?", partial(_read_name, kinds=("lamp", "relay")))]
Lamp = Annotated[str, Slot("Which light?", partial(_read_name, kinds=("lamp",)))]
Sensor = Annotated[str, Slot("Which sensor?", partial(_read_name, kinds=("sensor",)))]
Power = Annotated[Literal["on", "off"], Slot("On or off?")]
Colour = Annotated[str, Slot("Which colour?", _read_colour)]


@handler(
    "device.switch",
    Effect.CONSEQUENTIAL,
    cues=["turn(?:ed)?|switch(?:ed)?|power|shut|put", "on|off"],
    follow_ups=["[turn, switch] [it, that, them] (back) $state:state (again)"],
    examples=["power on the lamp", "shut off the lights", "I want the light switched off"],
    question="Turn {state} the {name}?",
    harmless=_is_harmless,
)
def switch(world: World, name: Name, state: Power) -> Done:
    """Switch a device, or a room's lights, on or off."""
    return _change(world, name, lambda _: State(state == "on"), state)


@handler(
    "device.brightness",
    Effect.REVERSIBLE,
    cues=["percent|brightness|to"],
    follow_ups=["[set, dim, turn] [it, that, them] to $text:level"],
    examples=["put the lights down to 30 percent", "set the brightness of the lamp at 80 percent"],
    question="Set the {name} to {level} percent?",
)
def set_brightness(world: World, name: Lamp, level: Level) -> Done:
    """Set a lamp's brightness, in percent."""
    _require(world, name, "be dimmed")
    return _change(world, name, lambda _: State(level > 0, level), f"at {level} percent")


@handler(
    "device.dim",
    Effect.REVERSIBLE,
    cues=[f"dim|dimmer|darker|{cues.LESS}", _LIGHT],
    follow_ups=["[dim it, dim them, dimmer, darker]"],
    examples=[
        "lower the lights a little bit",
        "make the room darker",
        "decrease the light brightness",
    ],
    question="Dim the {name}?",
)
def dim(world: World, name: Lamp) -> Done:
    """Make a lamp dimmer."""
    _require(world, name, "be dimmed")
    return _change(world, name, partial(_stepped, -_STEP), "dimmer")


@handler(
    "device.brighten",
    Effect.REVERSIBLE,
    cues=[f"brighten|brighter|{cues.MORE}", _LIGHT],
    follow_ups=["[brighten it, brighten them, brighter]"],
    examples=[
        "raise the lights a little bit",
        "make the room brighter",
        "increase the light brightness",
    ],
    question="Brighten the {name}?",
)
def brighten(world: World, name: Lamp) -> Done:
    """Make a lamp brighter."""
    _require(world, name, "be dimmed")
    return _change(world, name, partial(_stepped, _STEP), "brighter")


@handler(
    "device.colour",
    Effect.REVERSIBLE,
    cues=["change|make|set|turn|colou?r"],
    follow_ups=["[make, turn] [it, that, them] $text:colour"],
    examples=["change the colour of the lights to blue", "I want the light color to be red"],
    question="Make the {name} {colour}?",
)
def set_colour(world: World, name: Lamp, colour: Colour) -> Done:
    """Set a lamp's colour."""
    _require(world, name, "change colour")
    return _change(world, name, lambda _: State(True, colour=colour), colour)


@handler(
    "device.status",
    Effect.READ,
    cues=["did i|is|are|check", "on|off"],
    examples=["did I leave the light on or off"],
)
def tell_state(world: World, name: Name) -> Done:
    """Tell whether a device is on."""
    states = {each: world.house.drivers[each].state() for each in world.house.groups[name]}
    sentences = [
        _is(each, "on" if state.on else "off") if state else f"I can't tell if the {each} is on."
        for each, state in states.items()
    ]
    return Done(" ".join(sentences), {"name": name})


@handler(
    "device.read",
    Effect.READ,
    cues=[cues.TELL],
    examples=["what does the sensor say", "check the temperature"],
)
def read_sensor(world: World, name: Sensor) -> str:
    """Tell a sensor's reading."""
    if (reading := world.house.drivers[name].reading()) is None:
        raise DeclinedError(f"I have no reading from the {name}.")
    measure = world.settings.devices[name].measures
    return _is(f"{name} {measure}" if measure.lower() not in name.lower() else name, reading)


def _require(world: World, name: str, ability: str) -> None:
    for each in world.house.groups[name]:
        device = world.settings.devices[each]
        if device.payload == "plain" or (ability == "change colour" and device.pin is not None):
            raise DeclinedError(f"The {each} can't {ability}.")


def _stepped(step: int, old: State | None) -> State:
    level = 0 if old and not old.on else (old and old.brightness) or 100
    return State(level > 0 or step > 0, min(max(level + step, 5), 100))


def _change(world: World, name: str, new: Callable[[State | None], State], outcome: str) -> Done:
    """Says only what was delivered."""
    drivers, before, failures = world.house.drivers, dict[str, State | None](), {}
    for each in world.house.groups[name]:
        try:
            old = drivers[each].known
            drivers[each].apply(new(old))
            before[each] = old
        except DeclinedError as failure:
            failures[each] = failure
    if not before:
        raise next(iter(failures.values()))

    def undo() -> None:
        for each, old in before.items():
            drivers[each].apply(old or State(not new(None).on))

    guessable = outcome in ("on", "off") or all(before.values())
    text = _is(name, outcome)
    if failures:
        text = f"I reached the {say_list(list(before))}, but not the {say_list(list(failures))}."
    return Done(text, {"name": name}, undo if guessable and _is_harmless(world, name) else None)


def _is(name: str, what: str) -> str:
    return f"The {name} {'are' if name.endswith('s') and not name.endswith('ss') else 'is'} {what}."
