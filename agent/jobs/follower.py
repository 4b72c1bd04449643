"""Sees one job through: sends it, reads its news, and stores how it ended."""

import contextlib
import re
import threading
import time
from typing import TYPE_CHECKING

import msgspec

from agent.errors import DeskvoiceError
from agent.jobs.ledger import Job, Result
from agent.jobs.link import Link, LinkError

if TYPE_CHECKING:
    from agent.jobs.foreman import Foreman

# In seconds.
_TO_START = 300.0  # after which a job that could not be sent must not start by surprise
_TO_RETURN = 86_400.0  # for a machine that has gone quiet, before its job is given up as lost
_LONGEST_RETRY = 30.0


class Follower(threading.Thread):
    def __init__(self, foreman: "Foreman", job: Job) -> None:
        super().__init__(name=f"job {job.id}", daemon=True)
        self.job, self.output, self.trouble = job, "", ""
        self.heard = threading.Event()
        self._foreman = foreman
        self._repository = foreman.settings.repositories.get(job.brief.repository)
        self._link = self._new_link()
        self._offset = 0
        self._leaving = threading.Event()
        self._sending = threading.Lock()
        self._cancelled = False
        self.start()

    def run(self) -> None:
        with contextlib.suppress(DeskvoiceError):  # as on a full disk; it is taken up again later
            if result := self._see_through():
                self._foreman.ledger.finish(self.job, result, self.output)
                self._foreman.changed()
                self.heard.set()
                if self._repository:
                    self._link.ask("discard", key=self.job.key)
        self.heard.set()

    def cancel(self) -> None:
        with self._sending:
            if self._repository and self.job.state != "accepted":
                self._new_link().ask("cancel", key=self.job.key)
            self._cancelled = True

    def leave(self) -> None:
        self._leaving.set()
        self.join(0.3)
        self._link.drop()
        self.join(2)

    def _new_link(self) -> Link:
        return self._foreman.link(self._repository.host if self._repository else "")

    def _see_through(self) -> Result | None:
        if not self.job.brief.repository:
            return self._research()
        if self._repository is None:
            return Result("lost", "its repository is no longer in the settings")
        pause, last_news = 0.25, time.monotonic()
        while not self._leaving.is_set():
            try:
                if result := self._send():
                    return result
                for reply in self._link.stream("follow", key=self.job.key, offset=self._offset):
                    if "result" in reply:
                        return msgspec.convert(reply["result"], Result)
                    pause, last_news, self.trouble = 0.25, time.monotonic(), ""
                    self._note(reply["phase"], reply["output"], reply["offset"])
            except LinkError as error:
                self.trouble = str(error)
            except (msgspec.ValidationError, KeyError):
                return Result("lost", "its record was damaged")
            if time.monotonic() - last_news > _TO_RETURN:
                return Result("lost", self.trouble)
            self.heard.set()
            self._foreman.changed()
            self._leaving.wait(pause := min(2 * pause, _LONGEST_RETRY))
        return None

    def _send(self) -> Result | None:
        """Sending twice starts it once. Returns a result only if it must not be sent at all."""
        job, foreman, repository = self.job, self._foreman, self._repository
        assert repository
        with self._sending:
            if job.state != "accepted":
                return None
            waited = foreman.clock.wall() - job.brief.accepted
            runtime = foreman.settings.runtimes.get(job.brief.task.runtime)
            if self._cancelled or runtime is None or abs(waited) > _TO_START:
                with contextlib.suppress(LinkError):  # in case an earlier try did arrive
                    self._link.ask("cancel", key=job.key)
                return Result(
                    "cancelled" if self._cancelled else "failed", self.trouble or "never sent"
                )
            self._link.ask(
                "start",
                key=job.key,
                path=repository.path,
                branch=job.branch,
                command=runtime.arguments(edits=bool(job.branch)),
                check=repository.check,
                brief=job.brief.task.prompt,
                title=job.brief.task.text[:72],
                seconds=60 * foreman.settings.minutes,
            )
            self.job = job._replace(state="queued")
            foreman.ledger.update(
                job, state="queued", dispatch=foreman.clock.wall() - job.brief.accepted
            )
        return None

    def _note(self, phase: str, output: str, offset: int) -> None:
        self.output, self._offset = self.output + output, offset
        moved = phase != self.job.state and phase in ("running", "checking")
        if moved:
            self.job = self.job._replace(state=phase)
            self._foreman.ledger.update(self.job, state=phase)
        if moved or output:
            self._foreman.changed()
        self.heard.set()

    def _research(self) -> Result:
        """The built-in runtime: the passages of the owner's documents that bear on each part."""
        began, documents, task = time.monotonic(), self._foreman.documents, self.job.brief.task
        self._foreman.ledger.update(self.job, state="running", dispatch=0.0)
        documents.refresh().join()
        subject = re.sub(r"^research\W+(?:about |into |on )?", "", task.text, flags=re.IGNORECASE)
        parts = re.split(r"[;?] |,? and (?=how|what|why|when|where|which|who)", subject)
        for question in filter(None, [*parts, task.criteria]):
            hits = documents.search(question)
            self.output += f"On {question}:\n" + "Nothing was found.\n" * (not hits)
            for path, (heading, text, page), _ in hits:
                where = ", ".join(filter(None, [path, heading, f"page {page}" * bool(page)]))
                self.output += f"{text} [{where}]\n"
        times = {"running": time.monotonic() - began}
        return Result("cancelled" if self._cancelled else "done", times=times)
