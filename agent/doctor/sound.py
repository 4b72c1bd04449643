"""The microphone, the speaker and the path between them."""

from collections.abc import Iterator
from typing import Any

from agent.audio.microphone import ZEROS_REMEDY
from agent.audio.probe import Echo, Levels, borrow_sound_card
from agent.doctor import Finding
from agent.health import Health
from agent.settings.schema import Audio

# Decibels below full scale, in a room where nobody is speaking.
_FAINT_PEAK, _CLIPPING_PEAK, _LOUD_LEVEL = -66, -1, -25
_CHOOSE = "pick one from `deskvoice devices` with `deskvoice setup`; the user needs the group audio"


def probe(settings: Audio) -> dict[str, Any]:
    """What the service would answer to a Probe."""
    health = Health(quiet=True)
    with borrow_sound_card(settings, health) as card:
        sound = {"levels": card.levels(1.0), "echo": card.echo()} if card.microphone.name else {}
        return sound | {"microphone": card.microphone.name, "troubles": health.troubles}


def check_sound(report: dict[str, Any]) -> Iterator[Finding]:
    name, troubles = report["microphone"], report["troubles"]
    if report.get("muted_by"):
        by = " and ".join(report["muted_by"])
        yield Finding("microphone", "warn", f"muted by {by}", "open the switch; `deskvoice unmute`")
    elif name is None:
        yield Finding("microphone", "fail", troubles.get("microphone", "not open"), _CHOOSE)
    else:
        yield _judge_levels(name, Levels(*report["levels"]))
    if "speaker" in troubles:
        yield Finding("speaker", "fail", troubles["speaker"], _CHOOSE)
    else:
        yield Finding("speaker", "ok", "opened")
    if name is None or "speaker" in troubles:
        yield Finding("echo path", "skip", "needs both the microphone and the speaker")
    elif report["echo"] is None:
        yield Finding(
            "echo path",
            "warn",
            "the microphone did not hear the test sweep",
            "if you heard it, the device cancels its own echo, which is good; if you did not, "
            "check the speaker's wiring, power and level in alsamixer",
        )
    else:
        yield _judge_echo(Echo(*report["echo"]))


def _judge_levels(name: str, levels: Levels) -> Finding:
    if levels.level is None or levels.peak is None:
        return Finding("microphone", "fail", f"{name}: silent", ZEROS_REMEDY)
    detail = f"{name}: level {levels.level:.0f} dB, peak {levels.peak:.0f} dB"
    if levels.peak > _CLIPPING_PEAK or levels.level > _LOUD_LEVEL:
        return Finding("microphone", "warn", detail, "too loud: lower audio.gain, or the noise")
    if levels.peak < _FAINT_PEAK:
        return Finding("microphone", "warn", detail, "faint: let `deskvoice setup` set the gain")
    return Finding("microphone", "ok", detail)


def _judge_echo(echo: Echo) -> Finding:
    detail = f"heard {echo.delay * 1000:.0f} ms later, at {-echo.loss:+.0f} dB"
    if echo.loss < -3:
        remedy = "the speaker drowns the microphone: move them apart, or lower audio.gain"
        return Finding("echo path", "warn", detail, remedy)
    if echo.delay > 0.4:
        return Finding("echo path", "warn", detail, "replies will lag: use a wired speaker")
    return Finding("echo path", "ok", detail)
