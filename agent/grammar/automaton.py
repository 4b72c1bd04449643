"""The automaton: expressions merged into a tree of junctions, with a lexicon on every edge.

It reads letters and ignores spacing, which cannot be heard. Sentences are never listed: a walk
keeps the set of places where it might be, and those sets are built as they are reached.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from agent.grammar.lexicon import ANY_TEXT, Lexicon
from agent.grammar.syntax import Element, Rule
from agent.language.words import Word, split

MAX_FREE_WORDS = 30  # unless they are the last
_MAX_TRAILS = 8


@dataclass(frozen=True)
class Match:
    intent: str
    slots: dict[str, str]
    sentence: str = field(default="", compare=False)  # as the grammar spells it


class Place(NamedTuple):
    """Part of the way through a phrase that leads to `target`."""

    node: Lexicon
    slot: str | None
    target: "Junction"


class Junction:
    """A point between two elements, shared by all expressions that agree up to it."""

    def __init__(self) -> None:
        self.branches: dict[Element, Junction] = {}
        self.rules: list[Rule] = []

    @cached_property
    def places(self) -> tuple[Place, ...]:
        """The start of every phrase that may come next."""
        return tuple(
            Place(lexicon, slot, target)
            for junction in self._skipping_optionals()
            for element, target in junction.branches.items()
            for lexicon, slot in element.options
        )

    @cached_property
    def endings(self) -> tuple[Rule, ...]:
        """The rules that may end here."""
        return tuple(rule for junction in self._skipping_optionals() for rule in junction.rules)

    def _skipping_optionals(self) -> list["Junction"]:
        reached = [self]
        for junction in reached:
            reached += [target for element, target in junction.branches.items() if element.optional]
        return reached


class State:
    """All that a run of letters can be the start of."""

    def __init__(self, places: frozenset[Place], final: bool, known: dict[object, "State"]) -> None:
        self._places = places
        self._known = known
        self.final = final  # the letters are a whole sentence

    @cached_property
    def steps(self) -> dict[str, "State"]:
        """The state after each letter that may come next."""
        reached: dict[str, list[Place]] = {}
        for node, slot, target in self._places:
            for letter, child in node.children.items():
                reached.setdefault(letter, []).append(Place(child, slot, target))
        return {letter: self._settle(places) for letter, places in reached.items()}

    def after(self, letters: str) -> "State | None":
        state = self
        for letter in letters:
            if letter not in state.steps:
                return None
            state = state.steps[letter]
        return state

    def _settle(self, places: list[Place]) -> "State":
        arrived = [place.target for place in places if place.node.phrase]
        onward = [place for place in places if place.node.children]
        onward += [place for junction in arrived for place in junction.places]
        key = frozenset(onward), any(junction.endings for junction in arrived)
        return self._known.setdefault(key, State(*key, self._known))


class _Step(NamedTuple):
    """A phrase that a reading has passed."""

    slot: str | None
    value: str
    phrase: str
    free: bool = False


class _Trail(NamedTuple):
    free_words: int
    steps: tuple[_Step, ...]

    @property
    def looseness(self) -> tuple[int, ...]:
        """Among equals, free text that ends sooner leaves more for a stricter reader after it."""
        return self.free_words, *(len(step.value) for step in self.steps if step.free)


class Grammar:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = tuple(rules)
        self.root = Junction()
        for rule in self.rules:
            junction = self.root
            for element in rule.elements:
                junction = junction.branches.setdefault(element, Junction())
            junction.rules.append(rule)
        self.start = State(frozenset(self.root.places), False, {})

    def match(self, text: str) -> Match | None:
        """The meaning of `text`, if the whole of it is a sentence of the grammar."""
        return next(iter(self.readings(text)), None)

    def readings(self, text: str) -> list[Match]:
        """Every way to read `text`; those that leave the least to free text come first."""
        return _matches(self._read(_spoken_words(text), text))

    def match_letters(self, letters: str) -> Match | None:
        """Like `match`, for letters whose spacing is unknown."""
        words = [Word(letter, 0, 0) for letter in letters]
        return next(iter(_matches(self._read(words, ""))), None)

    def may_go_on(self, sentence: str) -> bool:
        """Whether more words could turn this sentence into another."""
        reached = self._read(_spoken_words(sentence), sentence)
        return any(
            junction.endings and (junction.places or trails[0].steps[-1].free)
            for junction, trails in reached.items()
        )

    def _read(self, words: Sequence[Word], text: str) -> dict[Junction, list[_Trail]]:
        """The trails to each junction that all the words lead to.

        Free text may end at any word, and only its reader knows where, so a few ways are kept.
        """
        reached: list[dict[Junction, list[_Trail]]] = [{self.root: [_Trail(0, ())]}]
        reached += [{} for _ in words]
        for start, arrivals in enumerate(reached):
            for junction, trails in arrivals.items():
                for place in junction.places:
                    for end, step in _phrases_at(place, words, start, text):
                        rivals = reached[end].setdefault(place.target, [])
                        for trail in trails[: _MAX_TRAILS - len(rivals)]:
                            free_words = trail.free_words + step.free * (end - start)
                            if free_words or all(each.free_words for each in rivals):
                                rivals.append(_Trail(free_words, (*trail.steps, step)))
        return reached[-1]


def _phrases_at(
    place: Place, words: Sequence[Word], start: int, text: str
) -> Iterator[tuple[int, _Step]]:
    """Each phrase of the place's lexicon that begins at word `start`, with where it ends."""
    node = place.node
    for end in range(start + 1, len(words) + 1):
        if node is ANY_TEXT:
            if end - start > MAX_FREE_WORDS and not (end == len(words) and place.target.endings):
                continue
            written = text[words[start].start : words[end - 1].end]
            yield end, _Step(place.slot, written, written, free=True)
            continue
        for letter in words[end - 1].spoken:
            if letter not in node.children:
                return
            node = node.children[letter]
        if node.phrase:
            yield end, _Step(place.slot, node.value, node.phrase)


def _spoken_words(text: str) -> list[Word]:
    """One entry for each spoken word; capitals may be spelled out, so each is its own."""
    words: list[Word] = []
    for spoken, start, end in split(text):
        spelled = text[start:end].isupper() and text[start:end].isalpha()
        words += [Word(part, start, end) for part in (spoken if spelled else spoken.split())]
    return words


def _matches(reached: dict[Junction, list[_Trail]]) -> list[Match]:
    ends = [
        (trail, rule) for end, trails in reached.items() for rule in end.endings for trail in trails
    ]
    return [
        Match(
            rule.intent,
            {step.slot: step.value for step in trail.steps if step.slot},
            " ".join(step.phrase for step in trail.steps),
        )
        for trail, rule in sorted(ends, key=lambda each: each[0].looseness)
    ]
