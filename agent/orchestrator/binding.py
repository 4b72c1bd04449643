"""From matched words to typed calls: asks for what is missing, and reads back what is risky."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from agent.grammar import Match
from agent.language.secrets import NOT_KEPT, redact
from agent.orchestrator.decisions import Call, Confirm, Fill, Perform, Reply
from agent.orchestrator.handler import Arguments, DeclinedError, Effect, Handler, UnclearError
from agent.orchestrator.registry import Registry

Bound = Perform | Confirm | Fill | Reply


class Binder:
    def __init__(self, registry: Registry, world: object) -> None:
        self._handlers = registry.handlers
        self._world = world

    def bind(self, matches: Sequence[Match], subject: Arguments, *, guessed: bool = False) -> Bound:
        """Raises ValueError if a slot's words are no value for it. `subject` fills in for "it"."""
        steps = [self._bind(match, subject) for match in matches]
        calls = tuple(step for step in steps if isinstance(step, Call))
        for step in steps:
            if isinstance(step, Fill) and len(steps) > 1:
                return Reply("Please ask for those one at a time.", "declined")
            if not isinstance(step, Call):
                return replace(step, guessed=guessed) if isinstance(step, Fill) else step
        return self._authorise(calls, guessed)

    def fill(self, pending: Fill, words: str) -> Bound:
        """Raises ValueError if the words are no answer."""
        parameter = pending.handler.parameters[pending.parameter]
        try:
            arguments = {**pending.arguments, parameter.name: parameter.read(words, self._world)}
        except DeclinedError as refusal:
            return Reply(str(refusal), "declined")
        except UnclearError:
            raise ValueError("no answer") from None
        step = self._complete(pending.handler, arguments)
        if isinstance(step, Fill):
            return replace(step, guessed=pending.guessed)
        return self._authorise((step,), pending.guessed) if isinstance(step, Call) else step

    def _bind(self, match: Match, subject: Arguments) -> Call | Fill | Reply:
        if (handler := self._handlers.get(match.intent)) is None:
            return Reply("", "understood")
        arguments = {name: value for name, value in subject.items() if name in handler.parameters}
        try:
            for name, parameter in handler.parameters.items():
                if words := parameter.words_in(match.slots):
                    with contextlib.suppress(UnclearError):
                        arguments[name] = parameter.read(words, self._world)
        except DeclinedError as refusal:
            return Reply(str(refusal), "declined")
        return self._complete(handler, arguments)

    def _complete(self, handler: Handler, arguments: Arguments) -> Call | Fill | Reply:
        for name, parameter in handler.parameters.items():
            if parameter.required and name not in arguments:
                return Fill(handler, arguments, name, parameter.question)
        words = " ".join(map(str, arguments.values()))
        if handler.effect is not Effect.READ and redact(words) != words:
            return Reply(NOT_KEPT, "declined")
        return Call(handler, arguments, handler.effect_of(self._world, arguments))

    def _authorise(self, calls: tuple[Call, ...], guessed: bool) -> Bound:
        unasked = {Effect.READ} if guessed else {Effect.READ, Effect.REVERSIBLE}
        if all(call.effect in unasked for call in calls):
            return Perform(calls)
        changes = [call for call in calls if call.effect is not Effect.READ]
        try:
            questions = [each.handler.read_back(self._world, each.arguments) for each in changes]
        except DeclinedError as refusal:
            return Reply(str(refusal), "declined")
        except UnclearError as doubt:
            return Fill(calls[0].handler, calls[0].arguments, doubt.parameter, str(doubt))
        return Confirm(calls, " And: ".join(questions))
