"""`deskvoice status`, `mute`, `unmute` and `devices`."""

import json
from argparse import Namespace
from contextlib import closing

from agent import paths
from agent.audio import devices as sound
from agent.errors import DeskvoiceError
from agent.hardware.mute import Mute
from agent.service.client import request
from agent.service.ownership import owning
from agent.store.keeping import open_state


def status(arguments: Namespace) -> int:
    if (report := request(paths.home(), "Status")) is None:
        raise DeskvoiceError("the service is not running")
    if arguments.json:
        print(json.dumps(report))
    else:
        rows = [(key, report[key] or "none") for key in ("state", "microphone", "speaker")]
        rows += [("barge-in", f"by {report['barge_in']}")]
        rows += report["engines"].items()
        rows += [("trouble", f"{part}: {text}") for part, text in report["troubles"].items()]
        for label, text in rows:
            print(f"{label:<11} {text}")
    return bool(report["troubles"])


def mute(arguments: Namespace) -> None:
    _set_mute(True)
    print("Muted, until `deskvoice unmute`.")


def unmute(arguments: Namespace) -> None:
    print("Still muted by the switch." if _set_mute(False) else "Unmuted.")


def devices(arguments: Namespace) -> None:
    for heading, names in (("Microphones", sound.microphones()), ("Speakers", sound.speakers())):
        real = dict.fromkeys(filter(sound.is_real, names))
        print(f"{heading}:", *(real or ["none"]), sep="\n  ")


def _set_mute(on: bool) -> bool:
    """Whether the device is muted afterwards."""
    home = paths.home()
    if report := request(home, "SetMute", on=on):
        return bool(report["muted_by"])
    with owning(home), closing(open_state(home)) as state:
        Mute(state, has_switch=False, apply=lambda _: None).set("command", on)
    return on
