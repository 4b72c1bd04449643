"""Kinds of argument that several families take."""

import re
from typing import Annotated

from msgspec import Meta

from agent.handlers.world import World
from agent.language.dates import WEEKDAYS
from agent.language.durations import read_duration, say_duration
from agent.language.numbers import read_whole_number
from agent.language.words import spoken
from agent.orchestrator.handler import DeclinedError, Slot

LONGEST = 30 * 86_400
_MAX_NAME_WORDS = 5
_TIME_WORDS = re.compile(
    rf"\b(?:today|tomorrow|tonight|next|every|after|before|when|until|if|{'|'.join(WEEKDAYS)})\b"
    r"|^(?:morning|afternoon|evening|weekend)$"
)

_LENGTH_PARTS = {unit: f"{{}} {unit}" for unit in ("hours", "minutes", "seconds")}


def read_length(words: str, world: World) -> int:
    seconds = read_duration(re.sub(r"^(?:for|another) | more\b", "", spoken(words)))
    if not 1 <= seconds <= LONGEST:
        raise DeclinedError(f"That can be from 1 second to {say_duration(LONGEST)}.")
    return seconds


def read_percent(words: str, world: World) -> int:
    said = spoken(words)
    if said in ("max", "maximum", "full", "loudest", "brightest", "highest", "all the way"):
        return 100
    if said in ("half", "halfway"):
        return 50
    if said in ("a", "an") or (level := read_whole_number(said.removesuffix(" percent"))) < 0:
        raise ValueError("not a level")
    if level > 100:
        raise DeclinedError("That goes up to 100 percent.")
    # People who say "volume five" mean five out of ten, not all but silent.
    return level * 10 if level <= 10 and not said.endswith("percent") else level


def read_name(words: str, world: World) -> str:
    """A few words, and not ones that say when: those would change what is asked."""
    said = spoken(words)
    if not 1 <= len(said.split()) <= _MAX_NAME_WORDS or _TIME_WORDS.search(said):
        raise ValueError("not a name")
    if re.fullmatch(r"(?:(?:an?|the|my|me|new|another|set|start|up|this|that|all)\b ?)+", said):
        raise ValueError("not a name")
    return re.sub(r"^(?:the|my) ", "", words, flags=re.IGNORECASE)


Duration = Annotated[
    int,
    Meta(ge=1, le=LONGEST, description="seconds"),
    Slot("For how long?", read_length, _LENGTH_PARTS),
]
Level = Annotated[int, Meta(ge=0, le=100), Slot("To what level?", read_percent)]
