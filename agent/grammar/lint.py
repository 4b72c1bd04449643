"""Finds sentences with two meanings, which Picovoice's trainer refuses."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from agent.grammar.automaton import Grammar, Place
from agent.grammar.syntax import Rule

_MAX_REPORTS = 100
_MAX_STEPS = 1_500_000  # a grammar of the largest size takes half as many, unless it is tangled

_Places = frozenset[Place]


class _Move(NamedTuple):
    """Where one letter takes some places that agree on what it means."""

    slot: str | None
    value: str  # of the slot, if the letter ends its phrase
    phrase: str  # that it ends, if any
    onward: _Places
    endings: tuple[Rule, ...]


class _TangledError(Exception):
    pass


def ambiguities(grammar: Grammar) -> Iterator[str]:
    """One "file:line: cause" for each pair of expressions that can read a sentence differently."""
    reported: set[frozenset[str]] = set()
    try:
        for first, second, sentence in _clashes(grammar):
            if (origins := frozenset((first.origin, second.origin))) in reported:
                continue
            reported.add(origins)
            if first is second:
                yield f"{first.origin}: '{sentence}' can fill the slots in two ways"
            else:
                yield (
                    f"{second.origin}: '{sentence}' also matches {first.intent} "
                    f"at {first.origin}, with another meaning"
                )
            if len(reported) == _MAX_REPORTS:
                return
    except _TangledError:
        yield f"{grammar.rules[-1].origin}: too tangled to check; use fewer optional slots"


def _clashes(grammar: Grammar) -> Iterator[tuple[Rule, Rule, str]]:
    """Walks the automaton against itself, so the work grows with its size, not its sentences."""
    order = {rule.origin: index for index, rule in enumerate(grammar.rules)}
    start = frozenset(grammar.root.places)
    # Two readings of the same letters, and whether their slots have differed so far.
    seen = {(start, start, False)}
    queue, steps = deque((pair, "") for pair in seen), 0
    while queue:
        (ones, others, differs), said = queue.popleft()
        lefts = _moves(ones)
        rights = lefts if others == ones else _moves(others)
        steps += len(ones)
        for letter in sorted(lefts.keys() & rights.keys()):
            for left, right in product(lefts[letter], rights[letter]):
                steps += len(left.endings) * len(right.endings) + (left is not right)
                if steps > _MAX_STEPS:
                    raise _TangledError
                apart = differs or left.slot != right.slot
                apart |= bool(left.phrase and right.phrase and left.value != right.value)
                for first, second in product(left.endings, right.endings):
                    in_order = order[first.origin] <= order[second.origin]
                    if in_order and (apart or first.intent != second.intent):
                        yield first, second, f"{said}{left.phrase}"
                if all(pair := (left.onward, right.onward)) and (*pair, apart) not in seen:
                    seen.add((*pair, apart))
                    queue.append(((*pair, apart), f"{said}{left.phrase} " if left.phrase else said))


def _moves(places: _Places) -> dict[str, list[_Move]]:
    within = defaultdict(list)
    ended = defaultdict(list)
    for node, slot, target in places:
        for letter, child in node.children.items():
            if child.children:
                within[letter, slot].append(Place(child, slot, target))
            if child.phrase:
                ended[letter, slot, child.value if slot else "", child.phrase].append(target)
    moves: dict[str, list[_Move]] = {}
    for (letter, slot), onward in within.items():
        moves.setdefault(letter, []).append(_Move(slot, "", "", frozenset(onward), ()))
    for (letter, slot, value, phrase), targets in ended.items():
        after = frozenset(place for target in targets for place in target.places)
        endings = tuple(rule for target in targets for rule in target.endings)
        moves.setdefault(letter, []).append(_Move(slot, value, phrase, after, endings))
    return moves
