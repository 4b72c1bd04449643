"""Reads a request that no pattern fits.

Likeness to a handler's examples says where to look, but cannot tell "up" from "down". So a handler
also needs its cues, and to account for the words: as arguments, or as ones that its own phrasings
use. A few strange words make it a guess. Failing all that, the likeliest few go to the LLM.
"""

import re
from functools import cache, cached_property
from typing import NamedTuple

from agent.grammar import Match
from agent.language.courtesy import without_courtesy
from agent.language.meaning import Embed, Vectors
from agent.language.words import split, spoken
from agent.orchestrator.decisions import Proposal
from agent.orchestrator.handler import Effect, Handler
from agent.orchestrator.limits import has_doubt, is_no_order, is_no_request
from agent.orchestrator.plan import Offer
from agent.orchestrator.registry import Registry
from agent.orchestrator.router import Router
from agent.orchestrator.spotting import MAX_WORDS, spot
from agent.orchestrator.strangeness import is_qualified, strange_words

# Cosines.
_LIKE = 0.35
_LIKE_WITH_STRANGE_WORDS = 0.5
_LIKE_THOUGH_UNMET = 0.5
_WORTH_ASKING = 0.62
_CONSIDERED, _SHORTLIST = 8, 3
_MOST_STRANGE = 3
_SHORTEST_COMMAND = 2  # words, after a preamble
_AROUND = ' .?!"\u201c\u201d'  # which would sway the embedding
_LEADS_ON = re.compile(r"\b(?:to|i|we|you|he|she|they|the|a|my|say|said|says)$")


class Likeness:
    """The examples' embeddings, which are slow to make and depend on the registry alone."""

    def __init__(self, registry: Registry, embed: Embed) -> None:
        self.registry = registry
        self.handlers = [each for each in registry.handlers.values() if registry.open]
        self._embed = embed

    @cached_property
    def examples(self) -> dict[Handler, Vectors]:
        return {each: self._embed(each.examples) for each in self.handlers if each.examples}

    def rank(self, text: str) -> dict[Handler, float]:
        """The likest first."""
        [vector] = self._embed([text])
        scores = [(each, float((known @ vector).max())) for each, known in self.examples.items()]
        return dict(sorted(scores, key=lambda each: -each[1]))


class _Reading(NamedTuple):
    handler: Handler
    match: Match
    likeness: float
    cued: bool
    qualified: bool  # the handler could only approximate what is asked
    strange: int

    @property
    def doubt(self) -> tuple[bool, int, int, int, float]:
        slots = self.match.slots
        missing = len(self.handler.required - slots.keys())
        return self.qualified, self.strange, missing, -len(slots), -self.likeness


class Paraphrases:
    def __init__(self, likeness: Likeness, router: Router, world: object) -> None:
        self._likeness = likeness
        self._router = router
        self._world = world
        self._vocabulary = cache(self._own_words)

    def prepare(self) -> None:
        self._likeness.examples  # noqa: B018

    def read(self, text: str) -> Proposal | Offer:
        bare = without_courtesy(text)
        if not self._likeness.handlers or len(split(bare)) > MAX_WORDS:
            return Proposal(text)
        ranks = self._likeness.rank(bare.strip(_AROUND))
        likely = [(each, score) for each, score in ranks.items() if score >= _LIKE]
        likely = [] if is_no_request(bare) else likely[:_CONSIDERED]
        readings = [reading for each in likely if (reading := self._try(bare, *each))]
        best = min((each for each in readings if each.cued), key=lambda r: r.doubt, default=None)
        if best and not (best.strange or best.qualified):
            return Proposal(text, (best.match,), sure=True)
        # The rest of "turn on the lamp upstairs" means something, and must not be ignored.
        command = self._opening_command(bare)
        if command and command.slots:
            return Proposal(text)
        if match := self._after_preamble(bare, [handler for handler, _ in likely]):
            return Proposal(text, (match,))
        if best and not best.qualified and _is_worth_a_guess(best):
            return Proposal(text, (best.match,))
        if claimed := self._claimed(bare):
            return Proposal(text, (claimed,))
        if has_doubt(bare):
            return Proposal(text)
        if best and best.likeness >= _LIKE_THOUGH_UNMET and not command:
            return Proposal(text, (best.match,), unmet=True)
        shortlist = [r.handler for r in readings if _is_worth_asking(r)]
        return Offer(text, shortlist[:_SHORTLIST], self._world) if shortlist else Proposal(text)

    def _try(self, text: str, handler: Handler, likeness: float) -> _Reading | None:
        cues = [re.search(rf"\b(?:{cue})\b", spoken(text)) for cue in handler.cues]
        if not (cued := bool(cues) and all(cues)) and likeness < _WORTH_ASKING:
            return None
        slots, rest = spot(text, handler, self._world)
        known = self._vocabulary(handler)
        if handler.effect is not Effect.READ and is_no_order(text, known):
            return None
        match = Match(handler.intent, slots, text)
        strange = len(strange_words(rest, known))
        qualified = is_qualified(rest, known, phrases=not _speaks_for_itself(handler, match))
        return _Reading(handler, match, likeness, cued, qualified, strange)

    def _claimed(self, text: str) -> Match | None:
        for handler in self._likeness.handlers:
            if handler.claims and handler.claims(self._world, text):
                return Match(handler.intent, {next(iter(handler.parameters)): text}, text)
        return None

    def _opening_command(self, text: str) -> Match | None:
        grammar = self._likeness.registry.grammar
        matches = (grammar.match(text[: word.end]) for word in reversed(split(text)[1:-1]))
        return next(filter(None, matches), None)

    def _after_preamble(self, text: str, likely: list[Handler]) -> Match | None:
        """As in "the cake is in, set a timer for an hour"."""
        families = {handler.family for handler in likely}
        for word in split(text)[1 : 1 - _SHORTEST_COMMAND]:
            preamble = text[: word.start]
            if is_no_order(preamble):
                return None
            says_when = is_qualified(preamble, frozenset(), phrases=False)
            if not (says_when or _LEADS_ON.search(spoken(preamble))):
                match = self._router.match(text[word.start :])
                if match and self._likeness.registry.handlers[match.intent].family in families:
                    return match
        return None

    def _own_words(self, handler: Handler) -> frozenset[str]:
        phrases = [
            phrase
            for rule in self._likeness.registry.text_grammar.rules
            if rule.intent == handler.intent
            for element in rule.elements
            for lexicon, slot in element.options
            if slot is None
            for phrase, _ in lexicon.entries()
        ]
        phrases += [spot(example, handler, self._world)[1] for example in handler.examples]
        phrases += [_forms(cue) for cue in handler.cues]
        return frozenset(spoken(" ".join(phrases)).split())


def _forms(cue: str) -> str:
    """The words in a regular expression, with and without a last letter that is optional."""
    return " ".join(re.findall(r"(?<!\\)[a-z]{2,}", cue) + re.findall(r"([a-z]{2,})[a-z]\?", cue))


def _speaks_for_itself(handler: Handler, match: Match) -> bool:
    """As a whole sum does, or a quantity and a unit, whatever words are around them."""
    required = handler.required
    return handler.effect is Effect.READ and bool(required) and required <= match.slots.keys()


def _is_worth_a_guess(reading: _Reading) -> bool:
    """A guess that changes something is read back first. One that only answers is not."""
    if _speaks_for_itself(reading.handler, reading.match):
        return reading.strange <= _MOST_STRANGE
    most = 1 if reading.handler.effect is Effect.READ else _MOST_STRANGE
    return reading.strange <= most and reading.likeness >= _LIKE_WITH_STRANGE_WORDS


def _is_worth_asking(reading: _Reading) -> bool:
    """A small LLM takes almost any tool that it is offered."""
    handler = reading.handler
    unchecked = handler.effect is Effect.READ and reading.strange and handler.cues
    return reading.likeness >= _WORTH_ASKING and not (reading.qualified or unchecked)
