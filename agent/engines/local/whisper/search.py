"""Decoding: freely, and under a grammar."""

from functools import cache
from typing import NamedTuple

import numpy as np

from agent.engines.local.whisper.model import Hearing, Scores, Tokens
from agent.grammar import Grammar, Rule, State
from agent.grammar.syntax import Element

LETTER_BONUS = 0.25  # offsets the cost of each further word, or short sentences would always win
_MAX_MARKS = 2  # silent tokens in a row


class Decoded(NamedTuple):
    tokens: Tokens
    score: float  # log-probability, with that of ending there


class Beam(NamedTuple):
    width: int
    margin: float  # a hypothesis this far behind the best is dropped
    floor: float  # and so is one with a log-probability below this


class _Hypothesis(NamedTuple):
    score: float
    tokens: Tokens
    said: str
    marks: int
    state: State

    @property
    def rank(self) -> float:
        return self.score + LETTER_BONUS * len(self.said)


def transcribe(hearing: Hearing, lead: Tokens, limit: int) -> Decoded:
    """The likeliest token at each step after `lead`, up to `limit` of them."""
    end = hearing.vocabulary.end
    tokens: Tokens = ()
    total = 0.0
    while len(tokens) < limit:
        [scores] = hearing.next_scores([lead + tokens])
        token = int(scores[: end + 1].argmax())
        total += float(scores[token])
        if token == end:
            break
        tokens += (token,)
    return Decoded(tokens, total)


def search(
    hearing: Hearing, start: State, beam: Beam, lead: Tokens = (), *, more_may_follow: bool = False
) -> dict[str, Decoded]:
    """The likeliest sentences of a grammar, by their letters, each in its likeliest spelling."""
    found: dict[str, Decoded] = {}
    best_found = -np.inf
    best_spelling: dict[tuple[str, int], float] = {}
    alive = [_Hypothesis(0.0, (), "", 0, start)]
    while alive:
        candidates: list[_Hypothesis] = []
        rows = hearing.next_scores([lead + each.tokens for each in alive])
        for each, scores in zip(alive, rows, strict=True):
            if each.state.final:
                ending = hearing.ending(scores, more_may_follow=more_may_follow)
                rival = found.get(each.said)
                if each.score + ending > (rival.score if rival else beam.floor):
                    found[each.said] = Decoded(each.tokens, each.score + ending)
                    best_found = max(best_found, each.rank + ending)
            if each.state.steps or not more_may_follow:
                candidates += _extend(hearing, each, scores, beam)
        candidates.sort(key=lambda each: -each.rank)
        alive = []
        for each in candidates:
            if (
                len(alive) == beam.width
                or each.rank < max(best_found, candidates[0].rank) - beam.margin
            ):
                break
            # Spellings of the same letters have the same future, so only the best takes up room.
            if each.score > best_spelling.get((each.said, each.marks), -np.inf):
                best_spelling[each.said, each.marks] = each.score
                alive.append(each)
    return found


def find_phrase(hearing: Hearing, phrase: str, beam: Beam) -> Decoded:
    """The likeliest spelling of `phrase` as the first words of the audio, with any greeting."""
    found = search(hearing, _only(phrase), beam, more_may_follow=True)
    return max(found.values(), key=lambda each: each.score, default=Decoded((), -np.inf))


@cache
def _only(phrase: str) -> State:
    greeting = Element.of(["hey", "hi", "okay"], optional=True)
    return Grammar([Rule("", (greeting, Element.of([phrase])), "")]).start


def _extend(hearing: Hearing, parent: _Hypothesis, scores: Scores, beam: Beam) -> list[_Hypothesis]:
    tokens, outcomes = hearing.vocabulary.moves(parent.state)
    totals = scores[tokens] + parent.score
    children = []
    for index in np.argsort(-totals)[: 2 * beam.width].tolist():
        said, state = outcomes[index]
        marks = 0 if said else parent.marks + 1
        if marks <= _MAX_MARKS and totals[index] > beam.floor:
            longer = (*parent.tokens, int(tokens[index]))
            children.append(
                _Hypothesis(float(totals[index]), longer, parent.said + said, marks, state)
            )
    return children
