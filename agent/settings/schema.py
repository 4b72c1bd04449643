"""What may be set, and what makes a value valid."""

import os
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta

from agent.grammar.syntax import ExpressionError, parse_phrase
from agent.language.words import letters
from agent.models.catalog import find, is_address, names
from agent.settings.devices import Device, Pin
from agent.settings.jobs import Jobs
from agent.settings.table import Table

_MAX_WAKE_LETTERS = 40

EngineChoice = Literal["auto", "picovoice", "local"]


class Wake(Table, frozen=True):
    phrase: str

    def __post_init__(self) -> None:
        if not 3 <= len(letters(self.phrase)) <= _MAX_WAKE_LETTERS:
            raise ValueError(f"phrase needs 3 to {_MAX_WAKE_LETTERS} letters")
        if not letters(self.phrase).isascii():
            raise ValueError("phrase must be spelled in Latin letters")


class Audio(Table, frozen=True):
    microphone: str
    speaker: str
    gain: Annotated[float, Meta(ge=-30, le=30)]
    lead_in: Annotated[float, Meta(ge=0, le=3)]
    tones: bool


class Pins(Table, frozen=True):
    button: Pin | None = None
    led: Pin | None = None
    mute: Pin | None = None


class Engines(Table, frozen=True):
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


class Models(Table, frozen=True):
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


class Folders(Table, frozen=True):
    documents: str
    music: str

    def __post_init__(self) -> None:
        for path in msgspec.structs.astuple(self):
            if not _in_full(path):
                raise ValueError("name a folder")


class Privacy(Table, frozen=True):
    keep_words_days: Annotated[float, Meta(ge=0, le=3650)]


class Picovoice(Table, frozen=True):
    key_file: str
    rhino: str
    cheetah: str
    picollm: str
    orca: str

    def __post_init__(self) -> None:
        for path in msgspec.structs.astuple(self):
            _in_full(path)


class Console(Table, frozen=True):
    enabled: bool
    lan: bool
    port: Annotated[int, Meta(ge=0, le=65_535)]


class Mqtt(Table, frozen=True):
    broker: str
    name: Annotated[str, Meta(pattern=r"^[\w-]*$")]

    def __post_init__(self) -> None:
        url = urlsplit(self.broker)
        if self.broker and not (url.scheme in ("mqtt", "mqtts") and url.hostname and url.port != 0):
            raise ValueError("broker must be like mqtt://user:password@host:1883")


class Settings(Table, frozen=True):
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
                raise ValueError(f"{owner} uses pin {pin}, and so does {owners[pin]}")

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
                raise ValueError(f"devices.{name} cannot be said: {error}") from None
            if device.topic and not self.mqtt.broker:
                raise ValueError(f"devices.{name} has a topic, but mqtt.broker is not set")
            if heard.setdefault(letters(name), name) != name:
                raise ValueError(f"devices.{name} sounds the same as '{heard[letters(name)]}'")
