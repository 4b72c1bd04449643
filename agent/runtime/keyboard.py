"""Typed text, as turns of a runtime."""

import queue
from collections.abc import Iterator
from typing import Any

from agent.orchestrator.decisions import Call
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.conversation import Conversation
from agent.runtime.driver import Runtime


class Keyboard:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.conversation = Conversation(typed=True)

    def ask(
        self, text: str | Call, source: str, fresh: bool, dry_run: bool
    ) -> Iterator[dict[str, Any]]:
        """The events of the turn, ending with `done`."""
        if fresh or dry_run != self.conversation.dry_run:
            self.conversation = Conversation(typed=True, dry_run=dry_run)
        conversation = self.conversation
        events: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()

        def watch(report: do.Report) -> None:
            if report.conversation is conversation:
                events.put(report.fields)

        self._runtime.watchers.append(watch)
        try:
            self._runtime.post(on.Typed(conversation, text, source))
            while (event := events.get())["event"] != "done":
                yield event
            yield event
        finally:
            self._runtime.watchers.remove(watch)
