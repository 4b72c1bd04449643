"""Keeps a follower on every job that is not over, across restarts, and tells of each end."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from agent.clock import Clock
from agent.jobs.follower import Follower
from agent.jobs.ledger import Asking, Job, Ledger
from agent.jobs.link import Link, LinkError
from agent.knowledge.documents import Documents
from agent.orchestrator.handler import DeclinedError
from agent.runtime.announcements import Notice
from agent.settings.jobs import Jobs


class Foreman:
    def __init__(
        self, settings: Jobs, home: Path, ledger: Ledger, clock: Clock, documents: Documents
    ) -> None:
        self.settings, self.ledger, self.clock, self.documents = settings, ledger, clock, documents
        self.asking = Asking()  # of the call that is being made
        self.watchers: list[Callable[[], None]] = []
        self._home = home
        self._followers: dict[str, Follower] = {}
        self._taken: set[str] = set()
        self._lock = threading.Lock()

    def link(self, host: str) -> Link:
        return Link(self.settings.hosts[host] if host else None, self._home)

    def follow(self, wait: float = 0) -> None:
        """Takes up every job that is not over, and may wait for the first news of each."""
        with self._lock:
            self._followers = {k: each for k, each in self._followers.items() if each.is_alive()}
            for job in self.ledger.active() if self.settings.enabled else ():
                if job.key not in self._followers:
                    self._followers[job.key] = Follower(self, job)
        deadline = time.monotonic() + wait
        for follower in list(self._followers.values()):
            follower.heard.wait(deadline - time.monotonic())

    def output(self, job: Job) -> str:
        follower = self._followers.get(job.key) if job.result is None else None
        return follower.output if follower else self.ledger.evidence(job.id)[0]

    def trouble(self, job: Job) -> str:
        """Why a job that is not over is out of touch, if it is."""
        follower = self._followers.get(job.key)
        return follower.trouble if follower and job.result is None else ""

    def cancel(self, job: Job) -> None:
        self.follow()
        try:
            if follower := self._followers.get(job.key):
                follower.cancel()
        except LinkError:
            raise DeclinedError("I can't reach its machine, so it may still be running.") from None

    def changed(self) -> None:
        for watcher in self.watchers:
            watcher()

    def close(self) -> None:
        """The jobs go on. One that has just been accepted gets the time to be sent."""
        for follower in self._followers.values():
            if follower.job.state == "accepted":
                follower.heard.wait(20)
            follower.leave()

    # As an agenda: tells the room of the jobs that were asked for there.

    def wait(self) -> None:
        return None

    def take_due(self) -> list[Notice]:
        jobs = [job for job in self.ledger.untold("room") if job.key not in self._taken]
        self._taken.update(job.key for job in jobs)
        return [Notice(job.verdict, key=job) for job in jobs]

    def settle(self, notice: Notice, heard: bool) -> None:
        if isinstance(notice.key, Job):
            self.ledger.update(notice.key, told=True)
            self._taken.discard(notice.key.key)
