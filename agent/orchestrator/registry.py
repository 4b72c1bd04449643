"""Joins handlers to the contexts whose intents they serve."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence

from agent.grammar import Context, Grammar, Rule
from agent.grammar.lexicon import ANY_TEXT
from agent.grammar.syntax import Scope, parse_expression
from agent.orchestrator.handler import Handler


class Registry:
    def __init__(
        self, handlers: Iterable[Handler], contexts: Sequence[Context], *, patterns: bool = True
    ) -> None:
        self.contexts = contexts
        self.handlers = {handler.intent: handler for handler in handlers}
        closed = [rule for context in contexts for rule in context.rules]
        self.grammar = Grammar(closed)  # what speech-to-intent listens for
        self.open = patterns  # whether words outside the contexts can reach a handler
        served = list(self.handlers.values()) if patterns else []
        loose = [rule for each in served for rule in self._rules(each, each.patterns)]
        self.text_grammar = Grammar([*closed, *loose]) if loose else self.grammar
        follow_ups: dict[str, list[Rule]] = {}
        for each in served:
            follow_ups.setdefault(each.family, []).extend(self._rules(each, each.follow_ups))
        self.follow_ups = {family: Grammar(rules) for family, rules in follow_ups.items()}

    def _rules(self, handler: Handler, patterns: Sequence[str]) -> Iterator[Rule]:
        """A handler's patterns may name the slot types and macros of the contexts that serve it."""
        intent = handler.intent
        scopes = [c.scope for c in self.contexts if any(r.intent == intent for r in c.rules)]
        scope = Scope(
            ChainMap({"text": ANY_TEXT}, *(dict(each.slot_types) for each in scopes)),
            ChainMap(*(dict(each.macros) for each in scopes)),
        )
        for pattern in patterns:
            origin = f"a pattern of {handler.name}"
            yield Rule(intent, parse_expression(pattern, scope), origin, pattern)


def mismatches(handlers: Iterable[Handler], rules: Iterable[Rule]) -> list[str]:
    """One "file:line: cause" for each intent with no handler, and each slot with no parameter."""
    by_intent = {handler.intent: handler for handler in handlers}
    first_seen: dict[str, str] = {}
    for rule in rules:
        if (handler := by_intent.get(rule.intent)) is None:
            first_seen.setdefault(f"intent '{rule.intent}' has no handler", rule.origin)
            continue
        for slot in sorted(rule.slots - handler.slots):
            first_seen.setdefault(f"slot '{slot}' is no parameter of {handler.name}", rule.origin)
    return [f"{origin}: {cause}" for cause, origin in first_seen.items()]
