"""`deskvoice setup`: guided in a terminal, or scripted by its options."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import tomlkit
from rich.prompt import Confirm, Prompt

from agent import paths
from agent.audio import devices
from agent.audio.microphone import ZEROS_REMEDY
from agent.audio.probe import borrow_sound_card
from agent.audio.tones import tone
from agent.errors import DeskvoiceError
from agent.files import read_text, write_shared
from agent.health import Health
from agent.service.client import request
from agent.settings import FILE_NAME, MAX_BYTES, load_settings, resolve, wirings
from agent.settings.schema import Settings

# By option: the setting that it changes.
_KEYS = {
    "wiring": "wiring",
    "timezone": "timezone",
    "units": "units",
    "microphone": "audio.microphone",
    "speaker": "audio.speaker",
    "gain": "audio.gain",
    "wake": "wake.phrase",
}
_SPEECH_PEAK = -12  # decibels: loud enough, with room to spare


class _Draft:
    """The owner's file with its comments. It takes a change only if the result is valid."""

    def __init__(self, home: Path) -> None:
        self.path = home / FILE_NAME
        self.settings: Settings = load_settings(home)
        self._text = read_text(self.path, MAX_BYTES) if self.path.exists() else ""

    def set(self, key: str, value: object) -> None:
        document = tomlkit.parse(self._text)
        *tables, name = key.split(".")
        table: Any = document.setdefault(tables[0], {}) if tables else document
        table[name] = value
        self.settings = resolve(document.unwrap(), self.path)
        self._text = document.as_string()

    def save(self) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_shared(self.path, self._text.encode())
        except OSError as error:
            raise DeskvoiceError(f"{self.path}: {error.strerror}") from None


def setup(arguments: Namespace) -> None:
    home = paths.home()
    draft = _Draft(home)
    given = {key: getattr(arguments, option) for option, key in _KEYS.items()}
    for key, value in given.items():
        if value is not None:
            draft.set(key, value)
    wiring = load_settings(home).wiring
    if all(value is None for value in given.values()):
        if not sys.stdin.isatty():
            raise DeskvoiceError("setup needs a terminal, or options: see `deskvoice setup --help`")
        try:
            _interview(draft, can_try=request(home, "Status") is None)
        except EOFError:
            raise DeskvoiceError("setup was cut short; nothing was changed") from None
    draft.save()
    restarted = request(home, "Restart") is not None
    print(f"Saved {draft.path}." + " The service is restarting with it." * restarted)
    if draft.settings.wiring != wiring:
        print("New wiring takes `sudo deskvoice install` and a reboot.")


def _interview(draft: _Draft, can_try: bool) -> None:
    print("Enter keeps the value in parentheses.")
    if not can_try:
        print(
            "The service holds the sound card. Stop it first to try devices and measure the gain."
        )
    _choose(draft, "wiring", "Wiring", sorted(wirings()), draft.settings.wiring, "none")
    _until_valid(lambda: _timezone(draft))
    draft.set("units", Prompt.ask("Units", choices=["metric", "us"], default=draft.settings.units))
    while True:
        speakers = filter(devices.is_real, devices.speakers())
        _choose(draft, "audio.speaker", "Speaker", list(speakers), draft.settings.audio.speaker)
        if not can_try or _speaker_works(draft) or not Confirm.ask("Try again?", default=True):
            break
    microphones = list(filter(devices.is_real, devices.microphones()))
    _choose(draft, "audio.microphone", "Microphone", microphones, draft.settings.audio.microphone)
    gain = _measure_gain(draft) if can_try else draft.settings.audio.gain
    _until_valid(lambda: draft.set("audio.gain", float(_ask("Gain in decibels", f"{gain:g}"))))
    _until_valid(lambda: draft.set("wake.phrase", _ask("Wake phrase", draft.settings.wake.phrase)))


def _timezone(draft: _Draft) -> None:
    name = _ask("Time zone, such as Europe/Lisbon", draft.settings.timezone or "system")
    draft.set("timezone", "" if name == "system" else name)
    print(f"  It is {datetime.now(draft.settings.zone):%H:%M on %A} there.")


def _choose(
    draft: _Draft, key: str, title: str, names: Sequence[str], current: str, empty: str = "default"
) -> None:
    options = list(dict.fromkeys(["", *names, current]))
    for number, name in enumerate(options):
        print(f"  {number}  {name or empty}")
    numbers = [str(number) for number in range(len(options))]
    default = str(options.index(current))
    answer = Prompt.ask(title, choices=numbers, default=default, show_choices=False)
    if answer != default:
        _until_valid(lambda: draft.set(key, options[int(answer)]), tries=1)


def _speaker_works(draft: _Draft) -> bool:
    health = Health(quiet=True)
    with borrow_sound_card(draft.settings.audio, health) as card:
        card.playback.play(tone("ready"))
    if trouble := health.troubles.get("speaker"):
        print(f"  {trouble}")
        return False
    return Confirm.ask("Did you hear four notes?", default=True)


def _measure_gain(draft: _Draft) -> float:
    audio = draft.settings.audio
    with borrow_sound_card(audio, Health(quiet=True)) as card:
        if card.microphone.name is None:
            print("  That microphone cannot be opened, so the gain was not measured.")
            return audio.gain
        print("  Say a sentence now, from where you will usually sit.", flush=True)
        levels = card.levels(4.0)
    if levels.peak is None:
        print(f"  Nothing heard: {ZEROS_REMEDY}.")
        return audio.gain
    print(f"  Your voice peaked at {levels.peak:.0f} dB; {_SPEECH_PEAK} is ideal.")
    return max(-30, min(30, round(audio.gain + _SPEECH_PEAK - levels.peak)))


def _ask(question: str, default: str) -> str:
    return Prompt.ask(question, default=default).strip()


def _until_valid(attempt: Callable[[], None], tries: int = 10) -> None:
    for _ in range(tries):
        try:
            return attempt()
        except (DeskvoiceError, ValueError) as error:
            print(f"  {error}")
    return None
