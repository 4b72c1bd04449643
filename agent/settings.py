"""Settings: the shipped defaults, then the board's profile, the wiring's, and the owner's file."""

import os
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta

from agent import paths
from agent.devices.spec import Device, Pin
from agent.errors import DeskvoiceError
from agent.files import read_text
from agent.grammar.syntax import ExpressionError, parse_phrase
from agent.jobs.spec import Jobs
from agent.language.words import letters
from agent.models.catalog import find, is_address, names

FILE_NAME = "config.toml"
FIRMWARE = paths.SHIPPED / "firmware_config"
MAX_BYTES = 1_000_000
_MAX_WAKE_LETTERS = 40

EngineChoice = Literal["auto", "picovoice", "local"]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Wake(_Table, frozen=True):
    phrase: str

    def __post_init__(self) -> None:
        if not 3 <= len(letters(self.phrase)) <= _MAX_WAKE_LETTERS:
            raise ValueError(f"a wake phrase needs 3 to {_MAX_WAKE_LETTERS} letters")
        if not letters(self.phrase).isascii():
            raise ValueError("spell the wake phrase in Latin letters")


class Audio(_Table, frozen=True):
    microphone: str
    speaker: str
    gain: Annotated[float, Meta(ge=-30, le=30)]
    lead_in: Annotated[float, Meta(ge=0, le=3)]
    tones: bool


class Pins(_Table, frozen=True):
    button: Pin | None = None
    led: Pin | None = None
    mute: Pin | None = None


class Engines(_Table, frozen=True):
    threads: Annotated[int, Meta(ge=0, le=64)]
    wake: EngineChoice
    intent: EngineChoice
    transcript: EngineChoice
    llm: EngineChoice
    speech: EngineChoice

    @property
    def thread_count(self) -> int:
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
        return self.threads or min(4, len(usable) if usable else os.cpu_count() or 1)


class Models(_Table, frozen=True):
    whisper: str
    wake: str
    llm: str
    voice: str
    embedding: str
    reranker: str

    def __post_init__(self) -> None:
        for key, name in msgspec.structs.asdict(self).items():
            known = names("whisper" if key == "wake" else key)
            if name not in known and not (key == "llm" and _is_other_llm(name)):
                others = ", a .gguf file, hf:owner/repository/file.gguf or an http:// address"
                raise ValueError(
                    f"{key} must be one of {', '.join(known)}{others * (key == 'llm')}"
                )

    @property
    def in_use(self) -> list[str]:
        """Those that are fetched."""
        return [name for name in dict.fromkeys(msgspec.structs.astuple(self)) if find(name)]


def _is_other_llm(name: str) -> bool:
    if is_address(name):
        return bool(urlsplit(name).hostname) and urlsplit(name).port != 0
    return bool(find(name)) if name.startswith("hf:") else _in_full(name).endswith(".gguf")


def _in_full(path: str) -> str:
    if path.startswith("~"):
        raise ValueError("write the path in full: to the service, ~ is its own home")
    return path


class Folders(_Table, frozen=True):
    documents: str
    music: str

    def __post_init__(self) -> None:
        for path in msgspec.structs.astuple(self):
            if not _in_full(path):
                raise ValueError("name a folder")


class Privacy(_Table, frozen=True):
    keep_words_days: Annotated[float, Meta(ge=0, le=3650)]


class Picovoice(_Table, frozen=True):
    key_file: str
    rhino: str
    cheetah: str
    picollm: str
    orca: str

    def __post_init__(self) -> None:
        for path in msgspec.structs.astuple(self):
            _in_full(path)


class Console(_Table, frozen=True):
    enabled: bool
    lan: bool
    port: Annotated[int, Meta(ge=0, le=65_535)]


class Mqtt(_Table, frozen=True):
    broker: str
    name: Annotated[str, Meta(pattern=r"^[\w-]*$")]

    def __post_init__(self) -> None:
        url = urlsplit(self.broker)
        if self.broker and not (url.scheme in ("mqtt", "mqtts") and url.hostname and url.port != 0):
            raise ValueError("broker must be like mqtt://user:password@host:1883")


class Settings(_Table, frozen=True):
    board: str
    wiring: str
    timezone: str
    units: Literal["metric", "us"]
    wake: Wake
    audio: Audio
    pins: Pins
    engines: Engines
    models: Models
    picovoice: Picovoice
    folders: Folders
    privacy: Privacy
    mqtt: Mqtt
    console: Console
    jobs: Jobs
    devices: dict[str, Device]

    def __post_init__(self) -> None:
        try:
            self.zone  # noqa: B018
        except (LookupError, ValueError, OSError):
            raise ValueError(f"timezone '{self.timezone}' is not like 'Europe/Lisbon'") from None
        self._check_device_names()
        owners: dict[int, str] = {}
        for owner, pin in self.used_pins().items():
            if owners.setdefault(pin, owner) != owner:
                raise ValueError(f"{owners[pin]} and {owner} both use pin {pin}")

    @property
    def zone(self) -> ZoneInfo | None:
        """None stands for the system's."""
        return ZoneInfo(self.timezone) if self.timezone else None

    def used_pins(self) -> dict[str, int]:
        """By the setting that names each."""
        pins = {f"pins.{key}": pin for key, pin in msgspec.structs.asdict(self.pins).items()}
        for name, device in self.devices.items():
            parts = [".red", ".green", ".blue"] if device.rgb_pins else [""]
            pins |= {f"devices.{name}{p}": pin for p, pin in zip(parts, device.pins, strict=False)}
        return {owner: pin for owner, pin in pins.items() if pin is not None}

    def _check_device_names(self) -> None:
        heard: dict[str, str] = {}
        for name, device in self.devices.items():
            try:
                for phrase in (name, *filter(None, [device.room, device.measures])):
                    parse_phrase(phrase)
            except ExpressionError as error:
                raise ValueError(f"devices: {error}") from None
            if device.topic and not self.mqtt.broker:
                raise ValueError(f"devices.{name} has a topic, but mqtt.broker is not set")
            if heard.setdefault(letters(name), name) != name:
                raise ValueError(f"devices '{heard[letters(name)]}' and '{name}' sound the same")


def load_settings(home: Path) -> Settings:
    path = home / FILE_NAME
    return resolve(read_toml(path) if os.path.lexists(path) else {}, path)


def resolve(own: dict[str, Any], path: Path) -> Settings:
    """The settings that hold if `own` is the content of the file at `path`."""
    values = read_toml(FIRMWARE / "defaults.toml")
    board = own.get("board", values["board"])
    boards = {file.stem: file for file in FIRMWARE.glob("boards/*.toml")}
    for key, name, choices in (
        ("board", detect_board() if board == "auto" else board, boards),
        ("wiring", own.get("wiring", ""), wirings()),
    ):
        if name != "":
            if str(name) not in choices:
                known = ", ".join(sorted(choices))
                raise DeskvoiceError(f"{path}: {key} must be one of {known}, not '{name}'")
            values = _overlay(values, read_toml(choices[name]))
    try:
        return msgspec.convert(_overlay(values, own), Settings)
    except msgspec.ValidationError as error:
        raise DeskvoiceError(f"{path}: {_explain(str(error))}") from None


def wirings() -> dict[str, Path]:
    return {file.parent.name: file for file in FIRMWARE.glob("wiring/*/settings.toml")}


def with_wake_phrase(settings: Settings, phrase: str) -> Settings:
    try:
        return msgspec.structs.replace(settings, wake=Wake(phrase))
    except ValueError as error:
        raise DeskvoiceError(f"--wake '{phrase}': {error}") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, MAX_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise DeskvoiceError(f'{path}: {error}; text goes in straight quotes: key = "x"') from None


def detect_board(model_file: Path = Path("/proc/device-tree/model")) -> str:
    model = model_file.read_text() if model_file.exists() else ""
    if re.search(r"Raspberry Pi (Compute Module )?5", model):
        return "pi5"
    return "pi4" if "Raspberry Pi" in model else "generic"


def _overlay(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        both_tables = isinstance(value, dict) and isinstance(below.get(key), dict)
        merged[key] = _overlay(below[key], value) if both_tables else value
    return merged


def _explain(message: str) -> str:
    """Rewords msgspec's "cause - at `$.table`" in terms of the file."""
    cause, _, place = message.partition(" - at `$.")
    place = place.rstrip("`").replace("[...]", ".NAME")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        name = f"{place}.{unknown[1]}".lstrip(".")
        close = get_close_matches(name.lower(), _setting_names(), n=1)
        return f"unknown setting {name!r}" + (f"; did you mean '{close[0]}'?" if close else "")
    cause = cause.replace("`", "").replace("Invalid enum value", "cannot be")
    return f"{place}: {cause}" if place else cause


def _setting_names() -> list[str]:
    found = [f"devices.NAME.{key}" for key in Device.__struct_fields__]
    for field in msgspec.structs.fields(Settings):
        found += [field.name]
        found += [f"{field.name}.{key}" for key in getattr(field.type, "__struct_fields__", ())]
    return found
