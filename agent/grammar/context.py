"""Reads a Rhino context from YAML, keeping line numbers for its messages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import yaml

from agent.errors import DeskvoiceError
from agent.files import read_text
from agent.grammar.lexicon import Lexicon
from agent.grammar.syntax import ExpressionError, Rule, Scope, parse_expression, parse_phrase

# An alias counts as all that it stands for.
MAX_BYTES = 1_000_000
MAX_ENTRIES = 50_000
MAX_EXPRESSIONS = 5000

T = TypeVar("T")


class GrammarError(DeskvoiceError):
    """Reads "file:line: cause"."""


@dataclass(frozen=True)
class Context:
    path: Path
    rules: tuple[Rule, ...]
    slot_types: Mapping[str, Sequence[str]]
    macros: Mapping[str, Sequence[str]]
    scope: Scope


def load_context(path: Path, slot_types: Mapping[str, Sequence[str]] | None = None) -> Context:
    """`slot_types` replaces the phrases of those types, where the file declares them."""
    return _Reader(path).context(slot_types or {})


class _Reader:
    """Walks YAML nodes rather than values, so a bare `on` or `no` stays the word that it is."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries = self._characters = 0

    def context(self, replacements: Mapping[str, Sequence[str]]) -> Context:
        root = self._compose()
        top = self._mapping(root, allowed=("context",))
        sections = self._mapping(top.get("context"), allowed=("expressions", "slots", "macros"))
        slot_types = self._phrase_lists(sections.get("slots"))
        slot_types |= {name: list(new) for name, new in replacements.items() if name in slot_types}
        macros = self._phrase_lists(sections.get("macros"))
        scope = Scope(
            {name: Lexicon.of(phrases) for name, phrases in slot_types.items()},
            {name: Lexicon.of(phrases) for name, phrases in macros.items()},
        )
        parse = partial(parse_expression, scope=scope)
        expressions = [
            (intent, item)
            for intent, items in self._mapping(sections.get("expressions")).items()
            for item in self._list(items, intent)
        ]
        if len(expressions) > MAX_EXPRESSIONS:
            place = self._at(expressions[MAX_EXPRESSIONS][1])
            raise GrammarError(f"{place}: more than {MAX_EXPRESSIONS} expressions")
        rules = tuple(
            Rule(intent, self._parse(item, parse), self._at(item), item.value)
            for intent, item in expressions
        )
        if not rules:
            raise GrammarError(f"{self._at(root)}: 'context' needs 'expressions' with an intent")
        return Context(self._path, rules, slot_types, macros, scope)

    def _compose(self) -> yaml.Node:
        text = read_text(self._path, MAX_BYTES)
        try:
            root: yaml.Node | None = yaml.compose(text, yaml.CBaseLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark if "quoted" in str(error.context) else error.problem_mark
            raise GrammarError(
                f"{self._path}:{mark.line + 1 if mark else 1}: not valid YAML: {error.problem} "
                "(indent with spaces, and put each expression in quotes)"
            ) from None
        except yaml.YAMLError:
            raise GrammarError(f"{self._path}:1: not valid YAML: has control characters") from None
        if root is None:
            raise GrammarError(f"{self._path}:1: the file is empty")
        return root

    def _phrase_lists(self, node: yaml.Node | None) -> dict[str, list[str]]:
        return {
            name: [self._parse(item, parse_phrase) for item in self._list(items, name)]
            for name, items in self._mapping(node).items()
        }

    def _mapping(self, node: yaml.Node | None, allowed: Sequence[str] = ()) -> dict[str, yaml.Node]:
        if node is None or node.value in ("", "null", "~", []):
            return {}
        if not isinstance(node, yaml.MappingNode):
            raise GrammarError(f"{self._at(node)}: expected 'name:' entries here")
        entries: dict[str, yaml.Node] = {}
        for key, value in node.value:
            name = self._parse(key, str)
            if name in entries:
                raise GrammarError(f"{self._at(key)}: '{name}' is defined twice")
            if allowed and name not in allowed:
                expected = " or ".join(allowed)
                raise GrammarError(f"{self._at(key)}: unknown key '{name}'; expected {expected}")
            entries[name] = value
        return entries

    def _list(self, node: yaml.Node, name: str) -> list[yaml.Node]:
        if not isinstance(node, yaml.SequenceNode) or not node.value:
            raise GrammarError(f"{self._at(node)}: '{name}' needs a list of one entry or more")
        self._entries += len(node.value)
        if self._entries > MAX_ENTRIES:
            raise GrammarError(f"{self._at(node)}: more than {MAX_ENTRIES} phrases and expressions")
        self._characters += sum(len(item.value) for item in node.value)
        if self._characters > MAX_BYTES:
            raise GrammarError(f"{self._at(node)}: aliases expand to over {MAX_BYTES:,} characters")
        return list(node.value)

    def _parse(self, node: yaml.Node, parse: Callable[[str], T]) -> T:
        if not isinstance(node, yaml.ScalarNode):
            raise GrammarError(f"{self._at(node)}: expected text; put this entry in quotes")
        try:
            return parse(node.value)
        except ExpressionError as error:
            raise GrammarError(f"{self._at(node)}: {error}") from None

    def _at(self, node: yaml.Node) -> str:
        return f"{self._path}:{node.start_mark.line + 1}"
