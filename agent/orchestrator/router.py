"""From a request to a decision: route it, type its arguments, fill the gaps, confirm."""

from dataclasses import replace

from agent.grammar import Match
from agent.language.courtesy import is_no, is_yes, trails_off, without_courtesy
from agent.language.words import letters, spoken
from agent.orchestrator.decisions import (
    Call,
    Confirm,
    Consult,
    Decision,
    Fill,
    Intent,
    Outlook,
    Question,
    Reply,
    Step,
)
from agent.orchestrator.handler import Arguments, DeclinedError, Effect, Handler
from agent.orchestrator.limits import decline
from agent.orchestrator.registry import Registry

_DROPPED = Reply("Okay, I won't.", "cancelled")


class Router:
    def __init__(self, registry: Registry, world: object) -> None:
        self._registry = registry
        self._world = world

    def decide(self, heard: Match | str, pending: Question | None = None) -> Decision:
        """`heard` comes from speech-to-intent, or is text. `pending` was asked just before it."""
        text = heard if isinstance(heard, str) else heard.sentence
        if pending and (step := self._answer(pending, text)):
            return Decision(step)
        decision = self._from_text(heard) if isinstance(heard, str) else self._from_audio(heard)
        if decision:
            return decision
        if isinstance(pending, Confirm):
            return Decision(_DROPPED)
        if pending and pending.retried:
            return Decision(Reply("Sorry, let's leave it.", "cancelled"))
        if pending:
            return Decision(replace(pending, retried=True))
        if not spoken(text):
            return Decision(Reply("", "empty"))
        if refusal := decline(text):
            return Decision(Reply(refusal, "declined"))
        return Decision(Consult(text))

    def outlook(self, match: Match | None, text: str) -> Outlook:
        """Whether the speaker has finished, as far as the words can tell."""
        bare = without_courtesy(text)
        state = self._registry.grammar.start.after(letters(bare))
        decision = self._from_audio(match) if match else self._from_text(text)
        if (state and not state.final) or (not decision and trails_off(text)):
            return Outlook.UNFINISHED
        if decision is None:
            return Outlook.UNKNOWN
        if isinstance(decision.step, Fill):
            return Outlook.UNFINISHED
        may_go_on = self._registry.text_grammar.may_go_on(match.sentence if match else bare)
        # "Turn on the lamp" is whole, but is worth a moment's wait for "... tomorrow".
        acts = isinstance(decision.step, Call) and decision.step.effect is not Effect.READ
        return Outlook.EXTENDABLE if may_go_on or acts else Outlook.COMPLETE

    def _answer(self, pending: Question, text: str) -> Step | None:
        """None if `text` is no answer; it may then be a new request."""
        if is_no(text):
            return _DROPPED
        if isinstance(pending, Confirm):
            return pending.call if is_yes(text) else None
        parameter = pending.handler.parameters[pending.parameter]
        if self._from_text(text):
            return None
        try:
            value = parameter.read(without_courtesy(text).strip(" .?!"), self._world)
        except DeclinedError as refusal:
            return Reply(str(refusal), "declined")
        except ValueError:
            return None
        return self._advance(pending.handler, {**pending.arguments, parameter.name: value})

    def _from_audio(self, match: Match) -> Decision:
        try:
            step = self._bind(match)
        except ValueError:
            step = Reply("Sorry, I can't do that.", "declined")
        return Decision(step, Intent(match, self._handler_name(match), "grammar"))

    def _from_text(self, text: str) -> Decision | None:
        # Courtesy goes first, or a pattern's free text would swallow a final "please".
        bare = without_courtesy(text)
        readings = [
            *self._registry.grammar.readings(text),
            *self._registry.text_grammar.readings(bare),
        ]
        for match in readings:
            try:
                return Decision(self._bind(match), Intent(match, self._handler_name(match), "text"))
            except ValueError:  # the free text was not what this pattern is for
                continue
        return None

    def _handler_name(self, match: Match) -> str | None:
        handler = self._registry.handlers.get(match.intent)
        return handler.name if handler else None

    def _bind(self, match: Match) -> Step:
        if (handler := self._registry.handlers.get(match.intent)) is None:
            return Reply("", "understood")
        try:
            arguments = {
                name: parameter.read(words, self._world)
                for name, parameter in handler.parameters.items()
                if (words := parameter.words_in(match.slots))
            }
        except DeclinedError as refusal:
            return Reply(str(refusal), "declined")
        return self._advance(handler, arguments)

    def _advance(self, handler: Handler, arguments: Arguments) -> Step:
        for name, parameter in handler.parameters.items():
            if parameter.required and name not in arguments:
                return Fill(handler, arguments, name, parameter.question)
        call = Call(handler, arguments, handler.effect_of(self._world, arguments))
        if call.effect is Effect.CONSEQUENTIAL:
            defaults = {name: p.default for name, p in handler.parameters.items()}
            return Confirm(call, handler.read_back({**defaults, **arguments}))
        return call
