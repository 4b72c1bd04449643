"""Named tmux terminals. Dictation never presses Enter; sending is a separate, confirmed act."""

import re
from typing import Annotated

import msgspec

from agent.handlers.job import foreman, require_enabled
from agent.handlers.world import World
from agent.jobs.link import LinkError
from agent.language.secrets import redact
from agent.language.wording import say_some
from agent.language.words import letters, spoken
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, handler

_LINES, _LONGEST_LINE = 3, 160
_NAMED = "(the, my) $text:name terminal"


class Dictation(msgspec.Struct, frozen=True):
    name: str
    line: str  # the terminal's last, as it stood after the typing


def _read_name(words: str, world: World) -> str:
    require_enabled(world)
    said = letters(re.sub(r"^(?:the|my) | terminal$", "", spoken(words)))
    if name := next(
        (each for each in world.settings.jobs.terminals if letters(each) == said), None
    ):
        return name
    raise DeclinedError("I don't know that terminal.")


def _read_keys(words: str, world: World) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in words)


def _read_dictation(words: str, world: World) -> Dictation:
    name = _read_name(words, world)
    for (line,) in world.store.run("SELECT line FROM dictations WHERE name = ?", name):
        return Dictation(name, line)
    raise DeclinedError("I haven't typed anything there.")


Name = Annotated[str, Slot("Which terminal?", _read_name, free=True)]


@handler("terminal.list", Effect.READ)
def list_terminals(world: World) -> str:
    """Tell which terminals there are."""
    require_enabled(world)
    names = list(world.settings.jobs.terminals)
    return f"I can see {say_some(names)}." if names else "There are no terminals in my settings."


@handler(
    "terminal.read",
    Effect.READ,
    patterns=[f"[read, check, what's on, what's in, what is on] {_NAMED}"],
)
def read(world: World, name: Name) -> Done:
    """Read out the last lines of a terminal."""
    lines = [
        line.strip()[:_LONGEST_LINE]
        for line in redact(screen(world, name)).splitlines()
        if line.strip()
    ]
    return Done(
        f"It shows: {'; '.join(lines[-_LINES:])}" if lines else "It's empty.", {"name": name}
    )


@handler(
    "terminal.type",
    Effect.REVERSIBLE,
    patterns=[f"type $text:text [in, into, on] {_NAMED}", f"in {_NAMED} type $text:text"],
)
def type_text(
    world: World, name: Name, text: Annotated[str, Slot("Type what?", _read_keys, free=True)]
) -> Done:
    """Type into a terminal, without sending it."""
    line = _last_line(screen(world, name, keys=text))
    world.store.run("REPLACE INTO dictations VALUES (?, ?)", name, line)
    return Done(f"Typed, but not sent: {text}.", {"name": name, "dictation": Dictation(name, line)})


@handler(
    "terminal.send",
    Effect.CONSEQUENTIAL,
    patterns=[
        "[send, send it to, send that to, press enter in] (the, my) $text:dictation terminal"
    ],
    follow_ups=["[send, send it, send that, press enter]"],
    question=lambda world, dictation: f"Send this line in {dictation.name}: {dictation.line}?",
)
def send(
    world: World,
    dictation: Annotated[Dictation, Slot("In which terminal?", _read_dictation, free=True)],
) -> str:
    """Press Enter after what was typed, if the line is still as it was read back."""
    if _last_line(screen(world, dictation.name)) != dictation.line:
        raise DeclinedError("That terminal has changed since, so I haven't.")
    screen(world, dictation.name, enter=True)
    world.store.run("DELETE FROM dictations WHERE name = ?", dictation.name)
    return "Sent."


def screen(world: World, name: str, **typing: object) -> str:
    terminal = world.settings.jobs.terminals[name]
    link = foreman(world).link(terminal.host)
    try:
        reply = link.ask("terminal", session=terminal.session, socket=terminal.socket, **typing)
    except LinkError:
        raise DeclinedError("I can't reach that terminal.") from None
    return str(reply["screen"])


def _last_line(shown: str) -> str:
    return redact(shown).rstrip().rpartition("\n")[2]
