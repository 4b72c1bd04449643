"""Local time, on a clock that may be unset, leap, or be set by voice."""

from datetime import datetime, timedelta, tzinfo

from agent.clock import Clock
from agent.store import Store

LEAP = 2.0  # seconds by which the wall clock must move against the uptime to have been set
_SET_BY_VOICE = "clock"


class CivilTime:
    def __init__(self, clock: Clock, store: Store, zone: tzinfo | None) -> None:
        """None stands for the system's zone."""
        self._clock = clock
        self._store = store
        self._zone = zone
        self._first_skew = self._skew()

    @property
    def is_set(self) -> bool:
        leapt = abs(self._skew() - self._first_skew) > LEAP
        return leapt or self._clock.is_set() or self._correction() is not None

    def unix(self) -> float:
        return self._clock.wall() + (self._correction() or 0)

    def local(self, unix: float | None = None, zone: tzinfo | None = None) -> datetime:
        moment = datetime.fromtimestamp(self.unix() if unix is None else unix, zone or self._zone)
        return moment.replace(tzinfo=None, fold=0)

    def to_unix(self, local: datetime) -> float:
        """Of a time that comes twice, the first; of one that is skipped, the moment of the skip."""
        while self.local(unix := local.replace(tzinfo=self._zone).timestamp()) != local:
            local += timedelta(minutes=1)
        return unix

    def set(self, local: datetime) -> None:
        """The service may not set the system's clock. This lasts until that is set, or a reboot."""
        error = self.to_unix(local) - self._clock.wall()
        self._store.set_preference(_SET_BY_VOICE, [self._clock.boot, self._skew(), error])

    def _skew(self) -> float:
        return self._clock.wall() - self._clock.uptime()

    def _correction(self) -> float | None:
        boot, skew, error = self._store.preference(_SET_BY_VOICE, (None, 0, 0))
        return error if boot == self._clock.boot and abs(skew - self._skew()) <= LEAP else None
