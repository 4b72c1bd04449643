"""How loudly the device speaks and plays."""

from typing import Annotated

from agent.handlers import cues
from agent.handlers.slots import Level, read_percent
from agent.handlers.world import World
from agent.orchestrator.handler import Done, Effect, Slot, handler

_STEP = 10
_SOUND = "volume|sound|audio|speakers?|voice|music"

Step = Annotated[int, Slot(read=read_percent, after=("by",))]


@handler(
    "volume.set",
    Effect.REVERSIBLE,
    cues=["volume|sound level", "set|adjust|change|at|to|of|level|on|max|maximum|full"],
    patterns=[
        "(@set, increase, decrease, raise, lower, reduce, turn up, turn down) (the, your) volume "
        "(up, down) (to, at) (level) $text:level"
    ],
    examples=[
        "I want your volume to be at level 4",
        "put the speaker volume on the maximum setting",
        "a sound level of 6 would be good",
        "adjust the volume",
        "go to volume 5 and keep it there",
    ],
    question="Set the volume to {level} percent?",
)
def set_volume(world: World, level: Level) -> Done:
    """Set the volume, in percent."""
    return _change(world, level)


@handler(
    "volume.up",
    Effect.REVERSIBLE,
    cues=[
        rf"louder|turn it up|more loudly|too (?:quiet|soft|low)|cant hear|"
        rf"(?:{cues.MORE}) .*(?:{_SOUND})|(?:{_SOUND}) .*(?:{cues.MORE})"
    ],
    examples=[
        "turn up your speaker volume a little bit",
        "I want the volume increased",
        "make the sound much louder",
        "talk more loudly",
        "turn it up a bit",
        "raise your voice by 20 percent",
        "pump the music volume up higher",
        "it's too quiet, boost the audio level",
        "I can't hear you",
    ],
    question="Turn the volume up?",
)
def turn_up(world: World, by: Step = _STEP) -> Done:
    """Be louder."""
    return _change(world, min(100, world.volume.level + by))


@handler(
    "volume.down",
    Effect.REVERSIBLE,
    cues=[
        rf"quieter|it down|softer|quietly|softly|too loud|less loud|"
        rf"(?:{cues.LESS}) .*(?:{_SOUND})|(?:{_SOUND}) .*(?:{cues.LESS})"
    ],
    examples=[
        "turn down your speaker volume a little bit",
        "I want the volume lowered or decreased",
        "make the sound much quieter",
        "talk more softly",
        "keep it down",
        "lower your voice by 20 percent",
        "bring the music volume down on the speakers",
        "it's too loud, reduce the audio level",
        "be softer and less loud",
    ],
    question="Turn the volume down?",
)
def turn_down(world: World, by: Step = _STEP) -> Done:
    """Be quieter, though never inaudible."""
    level = world.volume.level
    return _change(world, max(level - by, min(level, _STEP)))


@handler(
    "volume.off",
    Effect.REVERSIBLE,
    cues=["mute|off|silence", _SOUND],
    examples=["mute the speaker", "turn off all sound from the speakers", "mute the volume"],
    question="Turn the sound off?",
)
def turn_off(world: World) -> Done:
    """Make no sound but alarms."""
    return _change(world, 0)


@handler(
    "volume.status",
    Effect.READ,
    cues=["what|whats|how loud", "volume"],
    examples=["how loud is the volume set at the moment"],
)
def tell_volume(world: World) -> str:
    """Tell the volume."""
    return f"The volume is {world.volume.level} percent."


def _change(world: World, level: int) -> Done:
    before = world.volume.level
    world.volume.set(level)
    return Done(f"Volume {level} percent.", undo=lambda: world.volume.set(before))
