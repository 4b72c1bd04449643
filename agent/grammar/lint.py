"""Finds sentences with two meanings, which Picovoice's trainer refuses."""

from collections import deque
from collections.abc import Iterator
from itertools import product

from agent.grammar.automaton import Grammar, Place
from agent.grammar.syntax import Rule

# Two readings of the same letters, and whether their slots have differed so far.
_Pair = tuple[Place, Place, bool]


def ambiguities(grammar: Grammar) -> Iterator[str]:
    """One "file:line: cause" for each pair of expressions that can read a sentence differently."""
    reported: set[frozenset[str]] = set()
    for first, second, sentence in _clashes(grammar):
        if (origins := frozenset((first.origin, second.origin))) not in reported:
            reported.add(origins)
            if first is second:
                yield f"{first.origin}: '{sentence}' can fill the slots in two ways"
            else:
                yield (
                    f"{second.origin}: '{sentence}' also matches {first.intent} "
                    f"at {first.origin}, with another meaning"
                )


def _clashes(grammar: Grammar) -> Iterator[tuple[Rule, Rule, str]]:
    """Walks the automaton against itself, so the work grows with its size, not its sentences."""
    order = {rule.origin: index for index, rule in enumerate(grammar.rules)}
    starts = [(one, other, False) for one, other in product(grammar.root.places, repeat=2)]
    seen: set[_Pair] = set(starts)
    queue = deque((pair, "") for pair in starts)
    while queue:
        (one, other, differs), said = queue.popleft()
        for letter in sorted(one.node.children.keys() & other.node.children.keys()):
            left = one._replace(node=one.node.children[letter])
            right = other._replace(node=other.node.children[letter])
            both_end = bool(left.node.phrase and right.node.phrase)
            apart = differs or one.slot != other.slot
            apart |= bool(both_end and one.slot and left.node.value != right.node.value)
            if both_end:
                for first, second in product(left.target.endings, right.target.endings):
                    in_order = order[first.origin] <= order[second.origin]
                    if in_order and (apart or first.intent != second.intent):
                        yield first, second, f"{said}{left.node.phrase}"
            for ahead, beside in product(_onward(left), _onward(right)):
                if (pair := (ahead, beside, apart)) not in seen:
                    seen.add(pair)
                    queue.append((pair, said if ahead is left else f"{said}{left.node.phrase} "))


def _onward(place: Place) -> tuple[Place, ...]:
    return (place, *place.target.places) if place.node.phrase else (place,)
