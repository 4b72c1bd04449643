"""Facts to keep, and to find again."""

import shutil
from typing import Annotated

from agent.handlers import cues
from agent.handlers.world import World
from agent.knowledge.memories import MAX_MEMORIES, Memory
from agent.language.person import as_you
from agent.language.wording import MOST_LISTED
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, UnclearError, handler

# Scores, as `Memories.search` gives them.
_RELATED = 0.7
_ANSWERS = 0.92  # an open question, which would otherwise go to the LLM
_AS_GOOD = 0.15
_RECENT = 120  # seconds for which "that" can mean a memory
_UNTOLD = "You haven't told me anything about that."


def _read_fact(words: str, world: World) -> str:
    if len(words.split()) < 2 or words.lower().startswith(("to ", "when ", "where ", "what ")):
        raise ValueError("not a fact")
    return words


def _read_known(words: str, world: World) -> str:
    if not _best(world, words):
        raise DeclinedError(_UNTOLD)
    return words


Known = Annotated[str, Slot("Forget about what?", _read_known, free=True)]
Fact = Annotated[str, Slot("What shall I remember?", _read_fact, free=True)]
Subject = Annotated[str, Slot("About what?", free=True)]


@handler(
    "memory.remember",
    Effect.REVERSIBLE,
    patterns=["[remember, don't forget, keep in mind, memorize] (that) $text:fact"],
    examples=["remember something for me"],
    question="Remember that {fact}?",
)
def remember(world: World, fact: Fact) -> str:
    """Remember a fact."""
    if len(world.memories) >= MAX_MEMORIES:
        raise DeclinedError(f"I can keep {MAX_MEMORIES} memories at most.")
    world.memories.add(fact)
    return f"I'll remember that {as_you(fact)}."


@handler(
    "memory.recall",
    Effect.READ,
    patterns=[
        "what [do you remember, did I tell you, have I told you, did I say] about $text:about",
        "do you remember $text:about",
        "[where is, where's, where are] [my, our] $text:about",
        "where did [I, we] [put, leave, park, hide] $text:about",
    ],
    claims=lambda world, question: bool(world.memories.search(question, _ANSWERS)),
)
def recall(world: World, about: Subject) -> str:
    """Tell what it was told about something."""
    if not (found := _best(world, about)):
        raise DeclinedError(_UNTOLD)
    world.memories.mention(found[0])
    return f"You told me that {', and before that, that '.join(as_you(m.text) for m in found[:2])}."


@handler(
    "memory.list",
    Effect.READ,
    cues=[cues.TELL, "remember|memories"],
    examples=["what have I asked you to remember"],
)
def list_memories(world: World) -> str:
    """Tell the latest memories."""
    if not (found := world.memories.newest(MOST_LISTED)):
        return "You haven't asked me to remember anything."
    count = len(world.memories)
    more = f" That's the latest {len(found)} of {count}." * (count > len(found))
    return f"You told me that {'; that '.join(as_you(each.text) for each in found)}.{more}"


@handler(
    "memory.forget",
    Effect.REVERSIBLE,
    patterns=["forget (about, that, what I said about, what I told you about) $text:about"],
    follow_ups=["[forget, delete] [that, it]"],
    question="Forget about {about}?",
)
def forget(world: World, about: Known = "") -> str:
    """Forget one fact: the one about something, or else the one just mentioned."""
    found = _best(world, about) if about else world.memories.just_mentioned(_RECENT)
    if not (found or about):
        raise UnclearError("about", "Forget about what?")
    if not found:
        raise DeclinedError(_UNTOLD)
    best = max(found, key=lambda each: each.score)
    world.memories.remove(best.id)
    return f"I've forgotten that {as_you(best.text)}."


@handler(
    "memory.erase",
    Effect.CONSEQUENTIAL,
    question="Erase all memories, lists, timers, alarms, jobs and the log, for good?",
)
def erase(world: World) -> Done:
    """Erase all that it has been told."""
    if world.jobs and world.jobs.ledger.active() and world.settings.jobs.enabled:
        raise DeclinedError("A job is still running. Cancel it first, or let it finish.")
    world.documents.erase()
    world.store.erase()
    for folder in filter(None, [world.exports, world.backups]):
        shutil.rmtree(folder, ignore_errors=True)
    return Done("It's all erased.", quiets=True, erased=True)


def _best(world: World, about: str) -> list[Memory]:
    """Those that fit about equally well, the newest first, as it may correct an older one."""
    found = world.memories.search(about, _RELATED)
    return sorted((m for m in found if m.score > found[0].score - _AS_GOOD), reverse=True)
