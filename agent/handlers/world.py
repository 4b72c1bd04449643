"""What a handler may read and change."""

from dataclasses import dataclass
from datetime import datetime

from agent.clock import Clock
from agent.handlers.deeds import Deeds
from agent.hardware.outputs import Outputs
from agent.hardware.volume import Volume
from agent.knowledge.documents import Documents
from agent.knowledge.memories import Memories
from agent.settings import Settings
from agent.store import Store


@dataclass(frozen=True)
class World:
    settings: Settings
    clock: Clock
    store: Store
    volume: Volume
    outputs: Outputs
    deeds: Deeds
    memories: Memories
    documents: Documents

    def local_time(self) -> datetime:
        return datetime.fromtimestamp(self.clock.wall(), self.settings.zone)
