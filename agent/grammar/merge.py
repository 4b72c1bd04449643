"""Joins contexts into the single one that Rhino can load."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import yaml

from agent.grammar.context import Context

_Lists = dict[str, list[str]]
_REFERENCE = re.compile(r"\$[\w.]+|@\w+")


def merge(contexts: Sequence[Context]) -> dict[str, Any]:
    """As data for YAML. An expression whose slot type is empty, as with no devices, is left out."""
    expressions: _Lists = {}
    slot_types: _Lists = {}
    macros: _Lists = {}
    for context in contexts:
        empty = {f"${name}" for name, phrases in context.slot_types.items() if not phrases}
        renamed = _adopt(context.slot_types, slot_types, "$") | _adopt(context.macros, macros, "@")
        for rule in context.rules:
            if not empty.intersection(_REFERENCE.findall(rule.text)):
                expressions.setdefault(rule.intent, []).append(_rewrite(rule.text, renamed))
    return {"context": {"expressions": expressions, "slots": slot_types, "macros": macros}}


def is_same(text: str, merged: dict[str, Any]) -> bool:
    """Whether the YAML `text` has the same content, whatever its layout and order."""
    try:
        return _content(yaml.load(text, yaml.CBaseLoader)) == _content(merged)
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        return False


def _adopt(own: Mapping[str, Sequence[str]], shared: _Lists, sigil: str) -> dict[str, str]:
    """Adds a context's lists to the shared ones, under a new name where theirs is taken."""
    renamed = {}
    for name, phrases in own.items():
        unique = list({phrase.casefold(): phrase for phrase in reversed(phrases)}.values())[::-1]
        new_name = name
        while unique and shared.setdefault(new_name, unique) != unique:
            new_name += "X"  # the trainer has refused digits in names
        renamed[sigil + name] = sigil + new_name
    return renamed


def _rewrite(expression: str, renamed: dict[str, str]) -> str:
    plain = " ".join(expression.replace("\u2019", "'").split())
    return _REFERENCE.sub(lambda found: renamed.get(found[0], found[0]), plain)


def _content(data: dict[str, Any]) -> set[tuple[str, str, str]]:
    return {
        (section, name, " ".join(entry.casefold().split()))
        for section, lists in data["context"].items()
        if isinstance(lists, dict)
        for name, entries in lists.items()
        for entry in entries
    }
