"""Questions about the owner's documents."""

import re
from pathlib import PurePath
from typing import Annotated

from agent.handlers.world import World
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, handler

_PLACES = "[documents, docs, manual, manuals, files, handbook, documentation]"


@handler(
    "docs.search",
    Effect.READ,
    patterns=[
        f"[search, check, ask, look in] (the, my) {_PLACES} (for, about) $text:question",
        f"what [do, does] (the, my) {_PLACES} say [about, on] $text:question",
        f"[according to, in] [the, my] {_PLACES} $text:question",
        f"[look up, find] $text:question in [the, my] {_PLACES}",
        f"$text:question according to [the, my] {_PLACES}",
    ],
    claims=lambda world, question: world.documents.can_answer(question),
)
def search(world: World, question: Annotated[str, Slot("About what?", free=True)]) -> Done:
    """Answer from the owner's documents."""
    if not (hits := world.documents.search(question)):
        unread = " But I'm still reading your documents." * world.documents.reading
        raise DeclinedError(f"I found nothing on that.{unread}")
    best = hits[0]
    title = re.sub(r"[_.\s-]+", " ", PurePath(best.path).stem)
    page = f", page {best.passage.page}" if best.passage.page else ""
    # Only one source is named, so only its passages may shape the answer.
    evidence = tuple(hit.passage.text for hit in hits if hit.path == best.path)
    return Done(f"From {title}{page}:", evidence=evidence)
