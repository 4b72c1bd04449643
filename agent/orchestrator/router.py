"""From a request to a decision: what it means here and now, and whether its speaker may ask it."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from agent.grammar import Match
from agent.language.courtesy import (
    is_no,
    is_retracted,
    is_stop,
    is_yes,
    trails_off,
    without_courtesy,
)
from agent.language.words import letters, spoken
from agent.orchestrator.binding import Binder
from agent.orchestrator.decisions import (
    Confirm,
    Consult,
    Decision,
    Fill,
    Intent,
    Interpret,
    Outlook,
    Perform,
    Proposal,
    Question,
    Reply,
    Ringing,
    Route,
    Situation,
    Step,
    Topic,
    Voice,
)
from agent.orchestrator.handler import Arguments, Effect
from agent.orchestrator.limits import decline
from agent.orchestrator.registry import Registry

MAX_CALLS = 3  # in one request

_AND = re.compile(r",? (?:and then|and also|and|then) |[.;] ", re.IGNORECASE)
_DROPPED = Reply("Okay, I won't.", "cancelled")
_UNMET = Reply("Sorry, I can't do quite that. Try putting it more simply.", "declined")
_UNADDRESSED = Reply("Say my name first, for that.", "unaddressed")


class Router:
    def __init__(
        self,
        registry: Registry,
        world: object,
        learned: Callable[[str], str | None] = lambda _: None,
    ) -> None:
        """`learned` gives what the owner has agreed that a phrasing of theirs means."""
        self._learned = learned
        self._registry = registry
        self._binder = Binder(registry, world)

    def decide(self, heard: Match | str | Proposal, situation: Situation) -> Decision:
        """`heard` comes from speech-to-intent, or is text, or is what the models made of text."""
        if isinstance(heard, Proposal):
            return _if_allowed(self._from_proposal(heard), situation.voice)
        text, pending = heard if isinstance(heard, str) else heard.sentence, situation.pending
        if isinstance(pending, Ringing):
            return self._over_ringing(text, situation.voice) or self.decide(heard, Situation())
        if pending and (step := self._answer(pending, text)):
            return Decision(step)
        if is_retracted(text) and not self._follow_up(text, situation.topic):
            return Decision(_DROPPED)
        if decision := self._in_context(heard, text, situation.topic):
            return _if_allowed(decision, situation.voice)
        return Decision(_unmatched(text, pending))

    def match(self, text: str) -> Match | None:
        """The command that the whole of `text` is, if any."""
        decision = self._from_text(text)
        return decision.intents[0].match if decision else None

    def judge(self, match: Match | None, text: str) -> tuple[Match | None, Outlook]:
        """Speech-to-intent knows no free text, and takes "play some Mozart" for "... music"."""
        bare = without_courtesy(text)
        if match and not any(map(self._registry.grammar.match, (text, bare))) and self.match(text):
            match = None
        return match, self._outlook(match, text)

    def _outlook(self, match: Match | None, text: str) -> Outlook:
        """Whether the speaker has finished, as far as the words can tell."""
        bare = without_courtesy(text)
        state = self._registry.grammar.start.after(letters(bare))
        decision = self._understand(match or text)
        if not decision and ((state and not state.final) or trails_off(text)):
            return Outlook.UNFINISHED
        if decision is None:
            return Outlook.UNKNOWN
        if isinstance(decision.step, Fill) or (not match and trails_off(text)):
            return Outlook.UNFINISHED
        may_go_on = self._registry.text_grammar.may_go_on(match.sentence if match else bare)
        # "Turn on the lamp" is whole, but is worth a moment's wait for "... tomorrow".
        acts = isinstance(decision.step, Perform) and _changes_something(decision.step)
        return Outlook.EXTENDABLE if may_go_on or acts else Outlook.COMPLETE

    def _answer(self, pending: Confirm | Fill, text: str) -> Step | None:
        """None if `text` is no answer; it may then be a new request."""
        if is_no(text):
            return _DROPPED
        if isinstance(pending, Confirm):
            return Perform(pending.calls) if is_yes(text) else None
        if not pending.handler.parameters[pending.parameter].slot.quotes and self._from_text(text):
            return None
        try:
            return self._binder.fill(pending, without_courtesy(text).strip(" .?!"))
        except ValueError:
            return None

    def _over_ringing(self, text: str, voice: Voice) -> Decision | None:
        decision = self._from_text("stop" if is_stop(text) else text)
        step = decision and decision.step
        if isinstance(step, Perform) and all(call.handler.answers_ring for call in step.calls):
            return decision
        return None if voice is Voice.OWNER else Decision(Reply("", "ignored"))

    def _understand(self, heard: Match | str) -> Decision | None:
        if isinstance(heard, str):
            whole = self._from_text(self._learned(heard) or heard)
            several = [] if whole else self._several(heard, MAX_CALLS)
            return self._first([several], "text", {}) if several else whole
        refusal = Decision(Reply("Sorry, I can't do that.", "declined"))
        return self._first([[heard]], "grammar", {}) or refusal

    def _in_context(self, heard: Match | str, text: str, topic: Topic | None) -> Decision | None:
        alone = self._understand(heard)
        if topic is None or (following := self._follow_up(text, topic)) is None:
            return alone
        if alone is None or not following.intents[0].match.slots:
            return following
        # A follow-up's free text would swallow most of a request that is whole by itself.
        first, *others = alone.intents or (None,)
        if first and not others and first.handler == following.intents[0].handler:
            return self._first([[first.match]], first.route, topic.subject)
        return alone

    def _follow_up(self, text: str, topic: Topic | None) -> Decision | None:
        if topic is None:
            return None
        families = [topic.call.handler.family] + ["system"] * (topic.call.effect is not Effect.READ)
        grammars = [self._registry.follow_ups.get(family) for family in families]
        bare = without_courtesy(text)
        readings = [[match] for each in grammars if each for match in each.readings(bare)]
        return self._first(readings, "text", topic.subject)

    def _from_text(self, text: str) -> Decision | None:
        # Courtesy goes first, or a pattern's free text would swallow a final "please".
        readings = [
            *self._registry.grammar.readings(text),
            *self._registry.text_grammar.readings(without_courtesy(text)),
        ]
        return self._first([[match] for match in readings], "text", {})

    def _several(self, text: str, most: int) -> list[Match]:
        """Commands joined by "and", which may also stand inside one of them."""
        for joint in itertools.islice(_AND.finditer(text), 2 * MAX_CALLS * (most > 1)):
            if first := self.match(text[: joint.start()]):
                rest = text[joint.end() :]
                last = self.match(rest)
                if others := [last] if last else self._several(rest, most - 1):
                    return [first, *others]
        return []

    def _from_proposal(self, proposal: Proposal) -> Decision:
        if proposal.unmet:
            return Decision(_UNMET, self._intents(proposal.matches, proposal.route))
        readings = [proposal.matches] if proposal.matches else []
        if decision := self._first(readings, proposal.route, {}, guessed=not proposal.sure):
            return decision
        refusal = decline(proposal.text)
        return Decision(Reply(refusal, "declined") if refusal else Consult(proposal.text))

    def _first(
        self,
        readings: Sequence[Sequence[Match]],
        route: Route,
        subject: Arguments,
        *,
        guessed: bool = False,
    ) -> Decision | None:
        for matches in readings:
            try:
                step = self._binder.bind(matches, subject, guessed=guessed)
            except ValueError:  # the free text was not what this pattern is for
                continue
            return Decision(step, self._intents(matches, route))
        return None

    def _intents(self, matches: Sequence[Match], route: Route) -> tuple[Intent, ...]:
        names = {intent: handler.name for intent, handler in self._registry.handlers.items()}
        return tuple(Intent(match, names.get(match.intent), route) for match in matches)


def _unmatched(text: str, pending: Question | None) -> Step:
    if isinstance(pending, Confirm):
        return _DROPPED
    if isinstance(pending, Fill):
        leave = Reply("Sorry, let's leave it.", "cancelled")
        return leave if pending.retried else replace(pending, retried=True)
    if not spoken(text) or is_no(text):
        return Reply("", "empty")
    return Reply("I'm not waiting for an answer.", "declined") if is_yes(text) else Interpret(text)


def _if_allowed(decision: Decision, voice: Voice) -> Decision:
    """A radio must not be able to act, nor to raise a question that it could then answer."""
    step = decision.step
    if voice is Voice.OWNER or not isinstance(step, Perform | Confirm | Fill):
        return decision
    if isinstance(step, Perform):
        retracts = voice is Voice.AFTERTHOUGHT and all(c.handler.retracts for c in step.calls)
        if retracts or not _changes_something(step):
            return decision
    return Decision(_UNADDRESSED)


def _changes_something(step: Perform) -> bool:
    return any(call.effect is not Effect.READ for call in step.calls)
