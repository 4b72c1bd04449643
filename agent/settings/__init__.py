"""Settings: the shipped defaults, then the board's profile, the wiring's, and the owner's file."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from agent import paths
from agent.errors import DeskvoiceError
from agent.files import read_text
from agent.settings.faults import Fault, explain, line_of
from agent.settings.schema import Settings, Wake

FILE_NAME = "config.toml"
FIRMWARE = paths.SHIPPED / "firmware_config"
MAX_BYTES = 200_000
_MAX_LINE = 4000  # characters: the parser's work grows with the square of a key's length


def load_settings(home: Path) -> Settings:
    path = home / FILE_NAME
    text = read_text(path, MAX_BYTES) if os.path.lexists(path) else ""
    return resolve(_parse(text, path), path, text)


def resolve(own: dict[str, Any], path: Path, text: str = "") -> Settings:
    """The settings that hold if `own` is the content of the file at `path`, written as `text`."""

    def refusal(fault: Fault) -> DeskvoiceError:
        line = line_of(fault.keys, text)
        return DeskvoiceError(f"{path}{f':{line}' if line else ''}: {fault.cause}")

    values = _read_shipped(FIRMWARE / "defaults.toml")
    board = own.get("board", values["board"])
    boards = {file.stem: file for file in FIRMWARE.glob("boards/*.toml")}
    for key, name, choices in (
        ("board", detect_board() if board == "auto" else board, boards),
        ("wiring", own.get("wiring", ""), wirings()),
    ):
        if name != "":
            if str(name) not in choices:
                known = ", ".join(sorted(choices))
                raise refusal(Fault([key], f"{key} must be one of {known}, not '{name}'"))
            values = _overlay(values, _read_shipped(choices[name]))
    try:
        return msgspec.convert(values := _overlay(values, own), Settings)
    except msgspec.ValidationError as error:
        raise refusal(explain(str(error), values)) from None


def wirings() -> dict[str, Path]:
    return {file.parent.name: file for file in FIRMWARE.glob("wiring/*/settings.toml")}


def with_wake_phrase(settings: Settings, phrase: str) -> Settings:
    try:
        return msgspec.structs.replace(settings, wake=Wake(phrase))
    except ValueError as error:
        raise DeskvoiceError(f"--wake '{phrase}': {error}") from None


def detect_board(model_file: Path = Path("/proc/device-tree/model")) -> str:
    model = model_file.read_text() if model_file.exists() else ""
    if re.search(r"Raspberry Pi (Compute Module )?5", model):
        return "pi5"
    return "pi4" if "Raspberry Pi" in model else "generic"


def _read_shipped(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


def _parse(text: str, path: Path) -> dict[str, Any]:
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > _MAX_LINE:
            raise DeskvoiceError(f"{path}:{number}: a line may have {_MAX_LINE} characters at most")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = 'write key = "text" in straight quotes, or a number, or true or false'
        raise DeskvoiceError(f"{path}: {error}; {hint}") from None
    except RecursionError:
        raise DeskvoiceError(f"{path}: brackets are nested too deeply") from None


def _overlay(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        both_tables = isinstance(value, dict) and isinstance(below.get(key), dict)
        merged[key] = _overlay(below[key], value) if both_tables else value
    return merged
