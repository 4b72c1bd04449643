"""What the LLM is offered, and what is accepted from it. It can only point at the owner's words."""

import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec

from agent.grammar import Match
from agent.orchestrator.handler import Handler
from agent.orchestrator.router import MAX_CALLS
from agent.orchestrator.spotting import spans, spot

_MAX_CHOICES = 120  # for one argument


class _Step(msgspec.Struct, forbid_unknown_fields=True):
    tool: str
    arguments: dict[str, str] = {}


class _Plan(msgspec.Struct, forbid_unknown_fields=True):
    calls: list[_Step]


class Offer:
    def __init__(self, text: str, shortlist: Sequence[Handler], world: object) -> None:
        self.text = text
        self._world = world
        # A small model that may make three calls will make three.
        self._most = min(len(re.findall(r"\b(?:and then|and|then)\b|;", text)) + 1, MAX_CALLS)
        # By handler and parameter, the words of the request that would do as its argument.
        self._choices = {
            handler.name: {
                name: list(dict.fromkeys(span.words for span in spans(text, parameter, world)))
                for name, parameter in handler.parameters.items()
                if parameter.required or parameter.slot.before or not parameter.slot.free
            }
            for handler in shortlist
        }
        served = [h for h in shortlist if all(self._choices[h.name][name] for name in h.required)]
        self._handlers = {handler.name: handler for handler in served or shortlist}

    @property
    def instructions(self) -> str:
        tools = "\n".join(
            f"{name}({', '.join(self._choices[name])}): {handler.description}"
            for name, handler in self._handlers.items()
        )
        return (
            "Choose the tools that do exactly what the user asks for, and copy their arguments "
            f"from the request. If none does, make no calls. Reply in JSON.\nTools:\n{tools}"
        )

    @property
    def worked_examples(self) -> list[tuple[str, str]]:
        """Requests with their plans. Without them a small model takes the first tool, always."""
        worked = []
        for name, handler in reversed(self._handlers.items()):
            spotted = [(spot(each, handler, self._world)[0], each) for each in handler.examples]
            slots, example = max(spotted, key=lambda each: len(each[0]), default=({}, ""))
            worked += [(example, [{"tool": name, "arguments": slots}])] * bool(example)
        worked.insert(len(worked) // 2, ("who made it, and is it any good", []))
        worked.append(("do a little dance", []))
        return [(request, json.dumps({"calls": calls})) for request, calls in worked]

    @property
    def schema(self) -> dict[str, Any]:
        steps = [
            _object({"tool": {"const": name}, "arguments": self._arguments(handler)})
            for name, handler in self._handlers.items()
        ]
        return _object(
            {"calls": {"type": "array", "items": {"anyOf": steps}, "maxItems": self._most}}
        )

    def read(self, reply: str) -> tuple[Match, ...]:
        """Nothing, unless all of the plan is valid: not every engine can be held to the schema."""
        try:
            plan = msgspec.json.decode(reply[reply.find("{") : reply.rfind("}") + 1], type=_Plan)
        except msgspec.DecodeError:
            return ()
        steps = [step for index, step in enumerate(plan.calls) if step not in plan.calls[:index]]
        if len(steps) > self._most or not all(map(self._is_grounded, steps)):
            return ()
        return tuple(Match(self._handlers[s.tool].intent, s.arguments, self.text) for s in steps)

    def _is_grounded(self, step: _Step) -> bool:
        choices = self._choices.get(step.tool, {})
        return step.tool in self._handlers and all(
            words.casefold() in map(str.casefold, choices.get(name, ()))
            for name, words in step.arguments.items()
        )

    def _arguments(self, handler: Handler) -> dict[str, Any]:
        choices = self._choices[handler.name].items()
        return _object({name: {"enum": each[-_MAX_CHOICES:]} for name, each in choices if each})


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
