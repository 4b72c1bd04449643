"""Puts the output of every runtime into one form. It is data, and is never acted on."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from agent.language.secrets import redact

_LONGEST = 4000  # characters


class Step(NamedTuple):
    kind: Literal["text", "tool", "error"]
    text: str


def steps(output: str) -> list[Step]:
    found: list[Step] = []
    plain: list[str] = []  # together, since a key may take up several lines
    for line in [*output.splitlines(), "{}"]:
        if (event := _event(line)) is None:
            plain.append(line)
            continue
        found += [Step("text", each[:_LONGEST]) for each in redact("\n".join(plain)).splitlines()]
        plain.clear()
        found += [Step(kind, redact(str(text))[:_LONGEST]) for kind, text in _read(event)]
    return [step for step in found if step.text.strip()]


def _event(line: str) -> dict[str, Any] | None:
    with contextlib.suppress(ValueError, RecursionError):
        if line.startswith("{") and ("type" in (event := json.loads(line)) or not event):
            return dict(event)
    return None


def _read(event: dict[str, Any]) -> Iterator[Step]:
    match event:
        # Claude Code's stream-json.
        case {"type": "assistant", "message": {"content": [*blocks]}}:
            for block in blocks:
                match block:
                    case {"type": "text", "text": text}:
                        yield Step("text", text)
                    case {"type": "tool_use", "name": name, "input": {**given}}:
                        yield Step(
                            "tool", f"{name} {given.get('command') or given.get('file_path', '')}"
                        )
        case {"type": "result", "is_error": True}:
            yield Step("error", event.get("result") or event.get("subtype", "failed"))
        # Codex's --json.
        case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
            yield Step("text", text)
        case {"type": "item.started", "item": {"type": "command_execution", "command": command}}:
            yield Step("tool", command)
        case {"type": "item.completed", "item": {"type": "file_change", "changes": [*changes]}}:
            paths = (str(each.get("path")) for each in changes if isinstance(each, dict))
            yield Step("tool", f"Edit {', '.join(paths)}")
        case {"type": "turn.failed", "error": {"message": text}} | {
            "type": "error",
            "message": text,
        }:
            yield Step("error", text)
