"""From matched words to typed calls: asks for what is missing, and reads back what is risky."""

from collections.abc import Sequence

from agent.grammar import Match
from agent.language.secrets import redact
from agent.orchestrator.decisions import Call, Confirm, Fill, Perform, Reply
from agent.orchestrator.handler import Arguments, DeclinedError, Effect, Handler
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
        # Nothing is lost by asking first, while a guess that is wrong must do nothing.
        for step in steps:
            if isinstance(step, Fill) and len(steps) > 1:
                return Reply("Please ask for those one at a time.", "declined")
            if not isinstance(step, Call):
                return step
        return _authorise(calls, guessed)

    def fill(self, pending: Fill, words: str) -> Bound:
        """Raises ValueError if the words are no answer."""
        parameter = pending.handler.parameters[pending.parameter]
        try:
            arguments = {**pending.arguments, parameter.name: parameter.read(words, self._world)}
        except DeclinedError as refusal:
            return Reply(str(refusal), "declined")
        step = self._complete(pending.handler, arguments)
        return _authorise((step,), guessed=False) if isinstance(step, Call) else step

    def _bind(self, match: Match, subject: Arguments) -> Call | Fill | Reply:
        if (handler := self._handlers.get(match.intent)) is None:
            return Reply("", "understood")
        arguments = {name: value for name, value in subject.items() if name in handler.parameters}
        try:
            for name, parameter in handler.parameters.items():
                if words := parameter.words_in(match.slots):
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
            return Reply("I don't keep passwords, keys or card numbers.", "declined")
        return Call(handler, arguments, handler.effect_of(self._world, arguments))


def _authorise(calls: tuple[Call, ...], guessed: bool) -> Perform | Confirm:
    unasked = {Effect.READ} if guessed else {Effect.READ, Effect.REVERSIBLE}
    if all(call.effect in unasked for call in calls):
        return Perform(calls)
    changes = [call for call in calls if call.effect is not Effect.READ]
    return Confirm(calls, " And: ".join(each.handler.read_back(each.arguments) for each in changes))
