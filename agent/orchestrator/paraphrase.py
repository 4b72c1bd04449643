"""Reads a request that no pattern fits, by how like the handlers' examples it is.

Likeness only ranks them. A handler is sure of a request when it also accounts for every word, as
an argument or as one that its own phrasings use. Otherwise the best few go to the LLM.
"""

from functools import cached_property

from agent.grammar import Match
from agent.knowledge import Embed, Vectors
from agent.language.courtesy import without_courtesy
from agent.language.words import spoken
from agent.orchestrator.decisions import Proposal
from agent.orchestrator.handler import Effect, Handler
from agent.orchestrator.limits import is_no_order
from agent.orchestrator.plan import Offer
from agent.orchestrator.registry import Registry
from agent.orchestrator.spotting import MAX_WORDS, spot

# Cosines.
_LIKE = 0.45  # enough, with every word accounted for
_WORTH_ASKING = 0.62
_SHORTLIST = 3

_NEUTRAL = frozenset(
    [
        "a",
        "an",
        "the",
        "my",
        "me",
        "i",
        "id",
        "im",
        "you",
        "your",
        "it",
        "its",
        "that",
        "this",
        "to",
        "of",
        "for",
        "please",
        "some",
        "do",
        "can",
        "could",
        "would",
        "like",
        "want",
        "need",
        "is",
        "are",
        "be",
        "now",
        "right",
        "and",
        "there",
        "have",
    ]
)


class Likeness:
    """The examples' embeddings, which are slow to make and depend on the registry alone."""

    def __init__(self, registry: Registry, embed: Embed) -> None:
        self.registry = registry
        self.handlers = [each for each in registry.handlers.values() if registry.open]
        self._embed = embed

    @cached_property
    def examples(self) -> dict[Handler, Vectors]:
        return {each: self._embed(each.examples) for each in self.handlers if each.examples}

    def rank(self, text: str) -> list[tuple[Handler, float]]:
        [vector] = self._embed([text])
        scores = [(each, float((known @ vector).max())) for each, known in self.examples.items()]
        return sorted(scores, key=lambda each: -each[1])


class Paraphrases:
    def __init__(self, likeness: Likeness, world: object) -> None:
        self._likeness = likeness
        self._handlers = likeness.handlers
        self._world = world
        self._vocabularies: dict[Handler, frozenset[str]] = {}

    def read(self, text: str) -> Proposal | Offer:
        bare = without_courtesy(text)
        if not self._handlers or len(bare.split()) > MAX_WORDS:
            return Proposal(text)
        ranked = self._ranked(bare)
        for handler, _ in ranked:
            slots, rest = spot(bare, handler, self._world)
            if set(spoken(rest).split()) <= self._vocabulary(handler):
                return Proposal(text, (Match(handler.intent, slots, bare),), sure=True)
        for handler in self._handlers:
            if handler.claims and handler.claims(self._world, bare):
                slots = {next(iter(handler.parameters)): bare}
                return Proposal(text, (Match(handler.intent, slots, bare),))
        shortlist = [handler for handler, likeness in ranked if likeness >= _WORTH_ASKING]
        return Offer(text, shortlist, self._world) if shortlist else Proposal(text)

    def prepare(self) -> None:
        self._likeness.examples  # noqa: B018

    def _ranked(self, text: str) -> list[tuple[Handler, float]]:
        orders = not is_no_order(text)
        return [
            (handler, likeness)
            for handler, likeness in self._likeness.rank(text)
            if likeness >= _LIKE and (orders or handler.effect is Effect.READ)
        ][:_SHORTLIST]

    def _vocabulary(self, handler: Handler) -> frozenset[str]:
        if handler not in self._vocabularies:
            self._vocabularies[handler] = _NEUTRAL | self._own_words(handler)
        return self._vocabularies[handler]

    def _own_words(self, handler: Handler) -> set[str]:
        rules = [
            r for r in self._likeness.registry.text_grammar.rules if r.intent == handler.intent
        ]
        phrases = [
            phrase
            for rule in rules
            for element in rule.elements
            for lexicon, slot in element.options
            if slot is None
            for phrase, _ in lexicon.entries()
        ]
        phrases += [spot(example, handler, self._world)[1] for example in handler.examples]
        return set(spoken(" ".join(phrases)).split())
