"""Commands about the device itself."""

from typing import Literal

from agent.handlers.world import World
from agent.hardware import vitals
from agent.language.wording import say_list
from agent.orchestrator.handler import DeclinedError, Done, Effect, handler

_POWER_OFF_AFTER = 3.0  # seconds, for the reply to be heard

Page = Literal["jobs", "goals", "terminals", "timers", "alarms", "lists", "memories", "home page"]


@handler("system.stop", Effect.READ, answers_ring=True)
def stop(world: World) -> Done:
    """Stop the ringing, or else the music. Opening the turn has already stopped any reply."""
    if world.alerts.since_ring() > 10:
        world.player.pause()
    return Done("", quiets=True)


@handler(
    "system.undo",
    Effect.REVERSIBLE,
    patterns=["[undo, take back, revert] [that, it, the last thing]", "take that back"],
    follow_ups=["(no, wait) [cancel, forget, scratch, undo] [that, it]"],
    retracts=True,
)
def undo(world: World) -> str:
    """Undo the last change."""
    said = world.deeds.undo()
    return f"I've undone this: {said}" if said else "Undone."


@handler(
    "system.repeat",
    Effect.READ,
    cues=["repeat|again|one more time|did you (?:just )?say"],
    examples=["say it one more time", "what did you just say", "repeat the last thing you said"],
)
def repeat(world: World) -> str:
    """Say the last reply again."""
    return world.deeds.last_said or "I haven't said anything."


@handler(
    "system.help",
    Effect.READ,
    cues=["what", "can i (?:ask|say)|can you (?:do|help)|able to"],
    examples=["what kinds of things can I ask you", "what are you able to help me with"],
)
def tell_abilities(world: World) -> str:
    """Tell what the device can do."""
    lights = ["switch your devices"] * bool(world.settings.devices)
    able = [
        "set timers, alarms and reminders",
        "keep lists",
        "remember things",
        "do sums and conversions",
        "play your music",
        *lights,
    ]
    return f"I can {say_list([*able, 'answer questions'])}."


@handler(
    "system.health",
    Effect.READ,
    cues=["your (?:processor|temperature|ip|address|health|status)|disk space"],
    examples=["how hot is your processor", "how much disk space is left", "what's your IP address"],
)
def tell_health(world: World) -> str:
    """Tell the processor's temperature, the free disk space, the address and any trouble."""
    troubled = list(world.health.troubles)
    parts = [f"There's trouble with: {say_list(troubled)}." if troubled else "All is well."]
    if (celsius := vitals.temperature()) is not None:
        us = world.settings.units == "us"
        parts.append(f"I'm at {celsius * 1.8 + 32:.0f}°F." if us else f"I'm at {celsius:.0f}°C.")
    parts.append(f"The disk has {vitals.free_gigabytes(world.home):.1f} gigabytes free.")
    address = vitals.address()
    spelled = address and " dot ".join(address.split("."))
    return " ".join([*parts, f"My address is {spelled}." if address else "I'm on no network."])


@handler("system.show", Effect.READ)
def show(world: World, page: Page) -> str:
    """Move the console's open pages to one of its own."""
    if not world.screen.is_open:
        raise DeclinedError("The console isn't open anywhere.")
    world.screen.change(go_to={"alarms": "/timers", "home page": "/"}.get(page, f"/{page}"))
    return "Here you are."


@handler("system.mute", Effect.REVERSIBLE)
def mute(world: World) -> Done:
    """Close the microphone."""
    world.controls.mute(True)
    how = "hold the button" if world.settings.pins.button is not None else "run deskvoice unmute"
    return Done(f"Muted. To unmute, {how}.", undo=lambda: world.controls.mute(False))


@handler("system.shut_down", Effect.CONSEQUENTIAL, question="Shut down, and turn the power off?")
def shut_down(world: World) -> str:
    """Power the device off."""
    if (power_off := world.controls.power_off) is None:
        raise DeclinedError("I can shut down only as an installed service.")
    world.clock.call_at(world.clock.now() + _POWER_OFF_AFTER, power_off)
    return "Shutting down."
