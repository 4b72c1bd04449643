"""Finds where the owner's commands and the shipped ones lay claim to the same sentence."""

import itertools
from collections.abc import Iterator

from agent.grammar import Rule
from agent.grammar.lexicon import ANY_TEXT
from agent.orchestrator.decisions import Situation
from agent.orchestrator.registry import Registry
from agent.orchestrator.router import Router

_SAMPLES = 40  # of each expression's sentences
_FREE_TEXT = ("five minutes", "apples")


def thefts(shipped: Registry, everything: Registry, world: object) -> Iterator[str]:
    before, after = Router(shipped, world), Router(everything, world)
    known = {(rule.origin, rule.text) for rule in shipped.text_grammar.rules}
    own = [rule for rule in everything.text_grammar.rules if (rule.origin, rule.text) not in known]
    for rule in own:
        for sentence in _sentences(rule):
            if (rival := _intent(before, sentence)) not in (None, rule.intent):
                yield f"{rule.origin}: '{sentence}' is also a way to say {rival}"
                break
    for rule in shipped.text_grammar.rules:
        for sentence in _sentences(rule):
            if _intent(before, sentence) == rule.intent != (thief := _intent(after, sentence)):
                yield f"{thief} takes '{sentence}' from {rule.intent}"
                break
    for handler in shipped.handlers.values():
        for sentence in handler.examples:
            if _intent(before, sentence) != (thief := _intent(after, sentence)) != handler.intent:
                yield f"{thief} takes '{sentence}' from {handler.intent}"


def _intent(router: Router, sentence: str) -> str | None:
    return next((each.match.intent for each in router.decide(sentence, Situation()).intents), None)


def _sentences(rule: Rule) -> Iterator[str]:
    choices = [
        [""] * element.optional
        + [
            phrase
            for lexicon, _ in element.options
            for phrase in (_FREE_TEXT if lexicon is ANY_TEXT else dict(lexicon.entries()))
        ][:6]
        for element in rule.elements
    ]
    for phrases in itertools.islice(itertools.product(*choices), _SAMPLES):
        yield " ".join(filter(None, phrases))
