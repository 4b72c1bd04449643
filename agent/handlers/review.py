"""Self-review: requests that keep being missed, as proposals for new phrasings."""

from collections import Counter
from typing import Annotated

import msgspec

from agent.audit import Entry
from agent.handlers.job import require_enabled
from agent.handlers.world import World
from agent.language.courtesy import without_courtesy
from agent.language.numbers import read_whole_number
from agent.language.wording import MOST_LISTED
from agent.language.words import letters, spoken
from agent.orchestrator.handler import DeclinedError, Effect, Slot, UnclearError, handler

_TURNS = 2000
_OFTEN = 2


class Proposal(msgspec.Struct, frozen=True):
    said: str
    meant: str  # what the owner said next, if that worked


def proposals(world: World) -> list[Proposal]:
    """In the order that they first came up, so that their numbers stay put."""
    entries = [entry for entry in world.audit.latest(_TURNS) if entry.request]
    missed = {entry.id: entry for entry in entries if _is_miss(entry)}
    counts = Counter(_key(entry.request) for entry in missed.values())
    meant = {
        _key(missed[entry.follows].request): entry.request
        for entry in entries
        if entry.follows in missed and _is_plain_command(entry)
    }
    firsts = {_key(entry.request): entry.request for entry in missed.values()}
    often = [key for key in firsts if counts[key] >= _OFTEN and not meaning_of(world, firsts[key])]
    return [Proposal(firsts[key].strip(".?! "), meant.get(key, "").strip(".?! ")) for key in often]


def meaning_of(world: World, text: str) -> str | None:
    """Of an approved phrasing."""
    rows = world.store.run("SELECT meant FROM phrasings WHERE said = ?", _key(text))
    return rows[0][0] if rows else None


def _read_number(words: str, world: World) -> Proposal:
    require_enabled(world)
    number, listed = read_whole_number(spoken(words).removeprefix("number ")), proposals(world)
    if not 1 <= number <= len(listed):
        raise DeclinedError("There's no such proposal.")
    return listed[number - 1]


@handler("system.review", Effect.READ)
def review(world: World) -> str:
    """List the requests that keep being missed."""
    require_enabled(world)
    sentences = [
        f"Proposal {number}: take {each.said}, "
        + (f"to mean {each.meant}." if each.meant else "though I don't know for what.")
        for number, each in enumerate(proposals(world)[:MOST_LISTED], 1)
    ]
    return " ".join(sentences) or "There's nothing that I keep missing."


def _read_back(world: World, proposal: Proposal, meaning: str) -> str:
    if not (meaning or proposal.meant):
        raise UnclearError("meaning", "What should it mean?")
    return f"Take {proposal.said}, to mean {meaning or proposal.meant}?"


@handler(
    "system.approve",
    Effect.CONSEQUENTIAL,
    patterns=[
        "approve proposal $text:proposal",
        "approve proposal $text:proposal as $text:meaning",
    ],
    question=_read_back,
)
def approve(
    world: World,
    proposal: Annotated[Proposal, Slot("Which proposal?", _read_number)],
    meaning: Annotated[str, Slot("What should it mean?", free=True, quotes=True)] = "",
) -> str:
    """Adopt a proposed phrasing."""
    meant = meaning or proposal.meant
    world.store.run("REPLACE INTO phrasings VALUES (?, ?)", _key(proposal.said), meant)
    return f"From now on, that means {meant}."


@handler("system.unlearn", Effect.REVERSIBLE, patterns=["unlearn (the phrase) $text:said"])
def unlearn(world: World, said: Annotated[str, Slot("Which phrase?", free=True)]) -> str:
    """Drop an approved phrasing."""
    if not world.store.run("DELETE FROM phrasings WHERE said = ? RETURNING said", _key(said)):
        raise DeclinedError("I haven't learned that phrase.")
    return "I've unlearned it."


def _key(text: str) -> str:
    return letters(without_courtesy(text))


def _is_miss(entry: Entry) -> bool:
    """It was declined without reaching a call, or went to the LLM though it was no question."""
    kinds, outcome = {event["event"] for event in entry.events}, entry.events[-1]["outcome"]
    is_question = entry.request.endswith("?") or spoken(entry.request).startswith(("wh", "how"))
    return "call" not in kinds and (
        outcome == "declined" or (outcome == "answered" and not is_question)
    )


def _is_plain_command(entry: Entry) -> bool:
    handlers = [event["handler"] for event in entry.events if event["event"] == "intent"]
    worked = entry.events[-1]["outcome"] == "handled"
    return worked and len(handlers) == 1 and not handlers[0].startswith("system.")
