"""Commands about the device itself."""

from agent.handlers.world import World
from agent.orchestrator.handler import Effect, handler


@handler("system.stop", Effect.READ)
def stop(world: World) -> str:
    """End the turn in silence. Opening it has already stopped whatever was being said."""
    return ""
