"""Lamps and relays on GPIO pins, by the names that the settings give them."""

from typing import Annotated, Literal

from agent.handlers.world import World
from agent.language.words import letters, spoken
from agent.orchestrator.handler import DeclinedError, Effect, Slot, handler


def _read_name(words: str, world: World) -> str:
    said = letters(words), letters(spoken(words).removeprefix("the "))
    for name in world.settings.devices:
        if letters(name) in said:
            return name
    raise DeclinedError("I don't know that device.")


def _is_harmless(world: World, name: str, state: str) -> bool:
    return world.settings.devices[name].harmless


Name = Annotated[str, Slot("Which device?", _read_name)]
State = Annotated[Literal["on", "off"], Slot("On or off?")]


@handler(
    "device.switch",
    Effect.CONSEQUENTIAL,
    question="Turn {state} the {name}?",
    harmless=_is_harmless,
)
def switch(world: World, name: Name, state: State) -> str:
    """Switch a device on or off."""
    world.outputs.switch(name, state == "on")
    return f"The {name} is {state}."


@handler("device.status", Effect.READ)
def tell_state(world: World, name: Name) -> str:
    """Tell whether a device is on."""
    return f"The {name} is {'on' if world.outputs.is_on(name) else 'off'}."
