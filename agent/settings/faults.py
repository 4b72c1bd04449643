"""Puts a fault in the settings in terms of the owner's file: which key, which line, and why."""

import re
import tomllib
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from typing import Any, Literal, NamedTuple, get_args, get_origin

import msgspec

from agent.settings.schema import Settings

_MARK = "_here_"
_MAX_TRIES = 50


class Fault(NamedTuple):
    keys: list[str]
    cause: str


def explain(message: str, values: dict[str, Any]) -> Fault:
    """Rewords msgspec's "cause - at `$.table`"."""
    cause, _, place = message.partition(" - at `$.")
    keys, kind, value = _follow(place.rstrip("`"), values)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        name = ".".join(keys := [*keys, unknown[1]])
        close = get_close_matches(unknown[1].lower(), _fields(kind), n=1)
        close = [".".join([*keys[:-1], *close])] if close else _elsewhere(unknown[1])
        hint = f"; did you mean '{close[0]}'?" if close else ""
        return Fault(keys, f"unknown setting {name!r}{hint}")
    if get_origin(kind) is Literal:
        cause = f"must be one of {', '.join(map(repr, sorted(get_args(kind))))}, not {value!r}"
    cause = cause.replace("`", "")
    return Fault(keys + _named(cause, value), f"{'.'.join(keys)}: {cause}" if keys else cause)


def line_of(keys: list[str], text: str) -> int | None:
    """The parser keeps no positions, so this marks each likely place and sees which key changes."""
    for depth in range(len(keys), 0, -1):
        *tables, key = keys[:depth]
        # From its table's name on, as the same key may be in a thousand others.
        start = max(text.find(tables[-1]), 0) if tables else 0
        places = re.compile(rf"(?<!\w){re.escape(key)}").finditer(text, start)
        for found in islice(places, _MAX_TRIES):
            with suppress(tomllib.TOMLDecodeError, LookupError, TypeError):
                table = tomllib.loads(text[: found.start()] + _MARK + text[found.start() :])
                for name in tables:
                    table = table[name]
                if _MARK + key in table:
                    return text.count("\n", 0, found.start()) + 1
    return None


def _follow(place: str, value: Any) -> tuple[list[str], Any, Any]:
    """The keys that lead there, with its type and value. msgspec writes a name as `[...]`."""
    keys: list[str] = []
    kind: Any = Settings
    for step in re.findall(r"\[\.\.\.\]|[a-z_]+", place):
        if step == "[...]":
            kind = get_args(kind)[1]
            step = next(name for name, entry in value.items() if not _is_valid(entry, kind))
        else:
            kind = _fields(kind)[step]
        keys.append(step)
        value = value[step]
    return keys, kind, value


def _named(cause: str, value: Any) -> list[str]:
    """A table's own checks begin their message with the key at fault."""
    for key in value if isinstance(value, dict) else ():
        if cause.startswith((f"{key} ", f"{key}.")):
            return [key, *_named(cause[len(key) + 1 :], value[key])]
    return []


def _is_valid(value: object, kind: Any) -> bool:
    with suppress(msgspec.ValidationError):
        msgspec.convert(value, kind)
        return True
    return False


def _fields(kind: Any) -> dict[str, Any]:
    is_table = hasattr(kind, "__struct_fields__")
    return {field.name: field.type for field in msgspec.structs.fields(kind)} if is_table else {}


def _elsewhere(name: str) -> list[str]:
    """As when a key stands under the wrong heading."""
    names = [
        ".".join(filter(None, [table, key]))
        for table, kind in _fields(Settings).items()
        for key in _fields(kind) or [""]
    ]
    return [each for each in names if each.rpartition(".")[2] == name.lower()]
