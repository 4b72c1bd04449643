"""Music from a local folder."""

import re
from pathlib import Path
from typing import Annotated

from rapidfuzz import fuzz

from agent.audio.player import Player, tracks
from agent.handlers.world import World
from agent.language.words import letters, spoken
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, handler

_ALIKE = 85  # percent, since names are often misheard a little
_FILLER = r"\b(?:some|something|anything|the|my|me|a|music|songs?|tracks?|album|by|from)\b"


def _read_search(words: str, world: World) -> str:
    if not _find(world, words):
        raise DeclinedError("I found no such music.")
    return words


@handler(
    "media.play",
    Effect.REVERSIBLE,
    cues=["put on|listen to|play|hear", "music|songs"],
    patterns=["play $text:search"],
    examples=["put on some music", "I want to listen to my songs"],
    question="Play music?",
)
def play(world: World, search: Annotated[str, Slot(read=_read_search, free=True)] = "") -> Done:
    """Play the files whose folders or names have those words; with none, go on or play them all."""
    player = _player(world)
    if player.track and not search:
        player.resume()
        return Done("", undo=player.pause)
    if not (files := _find(world, search)):
        raise DeclinedError("There's no music in my music folder.")
    player.play(files)
    return Done(f"Playing {_title(files[0])}.", undo=player.pause)


@handler(
    "media.pause",
    Effect.REVERSIBLE,
    cues=["hold|pause|stop", "music|song"],
    examples=["hold the music for a moment"],
)
def pause(world: World) -> Done:
    """Pause the music."""
    _loaded(world).pause()
    return Done("", undo=world.player.resume)


@handler(
    "media.next",
    Effect.REVERSIBLE,
    cues=["next|skip", "song|track|one"],
    examples=["go to the next song", "skip over this one"],
)
def skip(world: World) -> Done:
    """Go to the next track."""
    _loaded(world).skip(1)
    return Done("", undo=lambda: world.player.skip(-1))


@handler(
    "media.previous",
    Effect.REVERSIBLE,
    cues=["back|previous", "song|track"],
    examples=["go back to the last song"],
)
def go_back(world: World) -> Done:
    """Go to the track before."""
    _loaded(world).skip(-1)
    return Done("", undo=lambda: world.player.skip(1))


@handler(
    "media.status",
    Effect.READ,
    cues=["what|whats|which|name", "song|track|playing"],
    examples=["what is the name of the song currently playing"],
)
def tell_track(world: World) -> str:
    """Tell what is playing."""
    track = world.player.track
    return f"This is {_title(track)}." if track else "Nothing is playing."


def _player(world: World) -> Player:
    if world.player.output is None:
        raise DeclinedError("I can play music only while deskvoice is running.")
    return world.player


def _loaded(world: World) -> Player:
    if world.player.track is None:
        raise DeclinedError("Nothing is playing.")
    return world.player


def _find(world: World, search: str) -> list[Path]:
    folder = world.home / world.settings.folders.music
    wanted = [part for each in re.split(_FILLER, spoken(search)) if (part := letters(each))]
    named = [
        (path, letters(str(path.relative_to(folder).with_suffix("")))) for path in tracks(folder)
    ]
    return [path for path, name in named if all(part in name for part in wanted)] or [
        path
        for path, name in named
        if all(
            len(part) <= len(name) and fuzz.partial_ratio(part, name) >= _ALIKE for part in wanted
        )
    ]


def _title(track: Path) -> str:
    return re.sub(r"^\d+[\s._-]+(?=\D)", "", track.stem).replace("_", " ")
