"""What a handler may read and change."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agent.audio.player import Player
from agent.audit import AuditLog
from agent.clock import Clock
from agent.devices.house import House
from agent.handlers.deeds import Deeds
from agent.handlers.screen import Screen
from agent.hardware.volume import Volume
from agent.health import Health
from agent.jobs.foreman import Foreman
from agent.knowledge.documents import Documents
from agent.knowledge.lists import Lists
from agent.knowledge.memories import Memories
from agent.schedule.alerts import Alerts
from agent.schedule.civil import CivilTime
from agent.settings.schema import Settings
from agent.store import Store


@dataclass
class Controls:
    """The appliance puts its own here."""

    mute: Callable[[bool], None]
    power_off: Callable[[], None] | None = None


@dataclass(frozen=True)
class World:
    settings: Settings
    home: Path
    exports: Path | None  # None on scratch state, as is the next
    backups: Path | None
    clock: Clock
    time: CivilTime
    store: Store
    deeds: Deeds
    alerts: Alerts
    lists: Lists
    memories: Memories
    documents: Documents
    house: House
    volume: Volume
    player: Player
    health: Health
    controls: Controls
    audit: AuditLog
    screen: Screen
    jobs: Foreman | None  # None on scratch state
