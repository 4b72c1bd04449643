"""Commands about the device itself."""

from agent.handlers.world import World
from agent.orchestrator.handler import Done, Effect, handler


@handler("system.stop", Effect.READ, answers_ring=True)
def stop(world: World) -> Done:
    """End the turn in silence. Opening it has already stopped whatever was being said."""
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
    return f"I've undone this: {world.deeds.undo()}"
