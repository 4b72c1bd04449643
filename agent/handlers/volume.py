"""How loudly the device speaks."""

from typing import Annotated

from msgspec import Meta

from agent.handlers.world import World
from agent.language.durations import read_whole_number
from agent.language.words import spoken
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, handler

_STEP = 10


def _read_level(words: str, world: World) -> int:
    said = spoken(words)
    level = read_whole_number(said.removesuffix(" percent"))
    if level > 100:
        raise DeclinedError("The volume goes up to 100 percent.")
    # People who say "volume five" mean five out of ten, not all but silent.
    return level * 10 if level <= 10 and not said.endswith("percent") else level


Level = Annotated[int, Meta(ge=0, le=100), Slot("To what level?", _read_level)]


@handler("volume.set", Effect.REVERSIBLE, patterns=["(@set) (the) volume (to, at) $text:level"])
def set_volume(world: World, level: Level) -> Done:
    """Set the volume, in percent."""
    return _change(world, level)


@handler("volume.up", Effect.REVERSIBLE)
def turn_up(world: World) -> Done:
    """Speak louder."""
    return _change(world, min(100, world.volume.level + _STEP))


@handler("volume.down", Effect.REVERSIBLE)
def turn_down(world: World) -> Done:
    """Speak more quietly, though never inaudibly."""
    level = world.volume.level
    return _change(world, max(level - _STEP, min(level, _STEP)))


@handler("volume.status", Effect.READ)
def tell_volume(world: World) -> str:
    """Tell the volume."""
    return f"The volume is {world.volume.level} percent."


def _change(world: World, level: int) -> Done:
    before = world.volume.level
    world.volume.set(level)
    return Done(f"Volume {level} percent.", undo=lambda: world.volume.set(before))
