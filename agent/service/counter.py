"""Serves the requests that need no sound card, alike inside the service and without one."""

from collections.abc import Iterator
from typing import Any

import msgspec

from agent.assembly import Device
from agent.jobs.foreman import Foreman
from agent.runtime.keyboard import Keyboard
from agent.service import requests
from agent.service.client import Desk

Reply = dict[str, Any]


class Counter(Desk):
    """One for each client, as each has a conversation of its own."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._keyboard = Keyboard(device.runtime)

    def replies(self, kind: str, **fields: object) -> Iterator[Reply]:
        return self.respond(msgspec.convert({"type": kind, **fields}, requests.Request))

    def respond(self, request: requests.Request) -> Iterator[Reply]:
        world = self._device.world
        audit, documents = world.audit, world.documents
        match request:
            case requests.Ask(text, source, fresh, dry_run):
                yield from self._keyboard.ask(text, source, fresh, dry_run)
            case requests.Log(count, turn):
                self._device.runtime.hands.wait()
                yield {"entries": audit.leading_up_to(turn) if turn else audit.latest(count)}
            case requests.ReadDocuments():
                documents.refresh().join()
                files, passages, troubles = documents.summary()
                counts = {"files": files, "passages": passages, "troubles": troubles}
                yield {"folder": str(documents.folder), **counts}
            case requests.Stats():
                yield world.jobs.ledger.medians() if world.jobs else {}
            case requests.News():
                yield {"news": self._take_news(world.jobs) if world.jobs else []}

    def _take_news(self, foreman: Foreman) -> list[str]:
        """Of the jobs that were asked for by `ask`, whose conversations are long gone."""
        foreman.follow()
        jobs = foreman.ledger.untold("ask")
        for job in jobs:
            foreman.ledger.update(job, told=True)
        return [job.verdict for job in jobs]
