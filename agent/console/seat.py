"""The console's place in the conversation: what it asks, and what waits for a yes."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from flask import current_app

from agent.assembly import Device
from agent.orchestrator.decisions import Call
from agent.runtime import events as on
from agent.runtime.actions import Report
from agent.runtime.keyboard import Keyboard

_REPLY_SHOWN = 20.0  # seconds


class Question(NamedTuple):
    turn: int
    text: str
    confirms: bool


class Seat:
    def __init__(
        self, device: Device, muted: Callable[[], bool], address: Callable[[], str]
    ) -> None:
        self.device, self.world = device, device.world
        self.muted, self.address = muted, address
        self._reply = "", 0.0
        self.question: Question | None = None  # put to the console
        self.room_question = ""  # that waits for a spoken yes
        self.lock = threading.RLock()
        self._keyboard = Keyboard(device.runtime)
        self._confirming = 0
        device.runtime.watchers.append(self._watch)
        if device.clerk:
            device.clerk.console = self._keyboard.conversation

    @property
    def reply(self) -> str:
        """To the console's last request, for a little while."""
        text, given = self._reply
        return text if self.question or time.monotonic() - given < _REPLY_SHOWN else ""

    @reply.setter
    def reply(self, text: str) -> None:
        self._reply = text, time.monotonic()

    def ask(self, request: str | Call, typing: float = 0.0) -> list[dict[str, Any]]:
        with self.lock:
            if self.device.clerk:
                self.device.clerk.typing = typing
            events = list(self._keyboard.ask(request, "console", fresh=False, dry_run=False))
            self.reply = said = " ".join(
                event["text"] for event in events if event["event"] == "say"
            )
            confirms = any(event["event"] == "confirm" for event in events)
            asked = events[-1]["outcome"] == "asked"
            self.question = Question(events[-1]["turn"], said, confirms) if asked else None
        self.device.runtime.hands.wait()  # for the turn to be in the log
        self.world.screen.change()
        return events

    def withdraw(self) -> None:
        """Drops the room's question, so that a spoken yes cannot also come."""
        self.device.runtime.post(on.Withdraw())
        self.device.runtime.loop.wait()

    def change(self, edit: Callable[[], object]) -> None:
        """On the handlers' thread, like every other change."""
        done: Future[object] = Future()

        def attempt() -> None:
            try:
                done.set_result(edit())
            except Exception as error:
                done.set_exception(error)

        self.device.runtime.hands.submit(attempt)
        done.result()
        self.device.runtime.check_agendas()
        self.world.screen.change()

    def _watch(self, report: Report) -> None:
        event = report.fields
        if report.conversation.dry_run:
            return
        if not report.conversation.typed:
            if event["event"] == "confirm":
                self._confirming = event["turn"]
            elif event["event"] == "say" and event["turn"] == self._confirming:
                self.room_question = event["text"]
            elif event.get("outcome", "asked") != "asked" or event.get("state") == "muted":
                self.room_question = ""
        if event["event"] in ("state", "say"):
            self.world.screen.change()
        elif event["event"] == "done":
            self.device.runtime.hands.submit(self.world.screen.change)


def seat() -> Seat:
    found: Seat = current_app.config["SEAT"]
    return found
