"""Three ways to show lifecycle events: to a program, to a person, and to the journal."""

import contextlib
import json
import sys
from typing import Any

Event = dict[str, Any]

_EXPIRED = {"text": "(expired)", "heard": "(expired)", "slots": {}, "args": {}}


class View:
    def __init__(self) -> None:
        self.failed = False  # whether any turn had an error
        self._closed = False

    def show(self, event: Event) -> None:
        self.failed |= event["event"] == "error"
        try:
            self._write(event)
        except (OSError, SystemExit):  # on a closed pipe, rich raises the second
            self._closed = True

    def check_open(self) -> None:
        """Events are shown on another thread, which cannot end the command when its reader does."""
        if self._closed:
            raise BrokenPipeError

    def _write(self, event: Event) -> None:
        raise NotImplementedError


class JsonView(View):
    def _write(self, event: Event) -> None:
        print(json.dumps(event), flush=True)


class JournalView(View):
    """Leaves out all that was said, typed or answered: the journal cannot be made to forget."""

    def _write(self, event: Event) -> None:
        if event["event"] in ("wake", "intent", "result", "error", "done"):
            keys = ("by", "handler", "route", "ok", "message", "outcome", "seconds")
            facts = " ".join(f"{key}={event[key]}" for key in keys if key in event)
            with contextlib.suppress(OSError):
                print(f"turn {event['turn']} {event['event']} {facts}", flush=True)


class TerminalView(View):
    def __init__(self, *, headings: bool) -> None:
        from rich.console import Console

        super().__init__()
        self._console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._headings = headings
        self._source: str | None = None

    def show_turn(self, heading: str, events: list[Event]) -> None:
        """From the log, where its words may have expired."""
        first, request = events[0], events[-1].get("request")
        if request and not any(event["event"] in ("wake", "barge_in") for event in events):
            events = [{"event": "transcript", "t": first["t"], "text": request}, *events]
        for event in events:
            self.show(_EXPIRED | event | {"source": heading, "t": event["t"] - first["t"]})

    def _write(self, event: Event) -> None:
        if self._headings and event["source"] != self._source:
            self._source = event["source"]
            self._console.print(f"\n{_printable(event['source'])}", style="bold")
        for label, text, style in _lines(event):
            self._console.print(f"{event['t']:7.2f}  {label:<10}", style="dim", end="")
            self._console.print(_printable(text), style=style)


def turn_view(*, as_json: bool, headings: bool) -> View:
    return JsonView() if as_json else TerminalView(headings=headings)


def service_view() -> View:
    return TerminalView(headings=False) if sys.stdout.isatty() else JournalView()


def _lines(event: Event) -> list[tuple[str, str, str]]:
    match event["event"]:
        case "state":
            return [] if event["state"] in ("idle", "speaking") else [("state", event["state"], "")]
        case "wake":
            return [("wake", f"by {event['by']}", "")]
        case "barge_in":
            return [("wake", "by speech over the reply", "")]
        case "transcript":
            return [("heard", f"“{event['text']}”", "cyan")]
        case "intent":
            heard = [("heard", f"“{event['heard']}”", "cyan")] * (event["route"] == "grammar")
            meaning = _signature(event["intent"], event["slots"])
            return [*heard, ("intent", f"{meaning} by {event['route']}", "")]
        case "confirm" | "call" as kind:
            return [(kind, _signature(event["handler"], event["args"]), "yellow")]
        case "question":
            return [("needs", event["slot"], "yellow")]
        case "say" | "filler":
            return [("say", event["text"], "bold green")]
        case "error":
            return [("error", event["message"], "bold red")]
        case "done":
            stages = ", ".join(f"{stage} {time:.2f} s" for stage, time in event["seconds"].items())
            outcome = "answered by the LLM" if event["outcome"] == "answered" else event["outcome"]
            return [("done", f"{outcome} ({stages})", "dim")]
    return []


def _signature(name: str, values: dict[str, object]) -> str:
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in values.items())})"


def _printable(text: str) -> str:
    """Keeps escape sequences in what was typed from reaching the terminal."""
    return "".join(sign if sign.isprintable() else " " for sign in text)
