import pytest

from agent.errors import DeskvoiceError
from agent.settings import FIRMWARE, detect_board, load_settings, wirings
from tests.support import assert_refused, run


def load(home, text):
    (home / "config.toml").write_bytes(text.encode())
    return load_settings(home)


def test_the_defaults_drive_no_pin(home):
    assert load_settings(home).used_pins() == {}


def test_a_file_as_windows_saves_it(home):
    assert load(home, '\ufeff[wake]\r\nphrase = "hey José"\r\n').wake.phrase == "hey José"


def test_the_owner_overrides_the_wiring_and_the_board(home):
    settings = load(home, 'board = "pi4"\nwiring = "i2s"\n[pins]\nled = 5\n[engines]\nthreads = 2')
    assert (settings.pins.button, settings.pins.led, settings.engines.threads) == (17, 5, 2)
    assert settings.models.whisper == "whisper-tiny.en"


def test_every_profile_is_valid(home):
    for board in FIRMWARE.glob("boards/*.toml"):
        for wiring in wirings():
            assert load(home, f'board = "{board.stem}"\nwiring = "{wiring}"').pins.button == 17


@pytest.mark.parametrize(
    ("model", "board"),
    [
        ("Raspberry Pi 5 Model B\0", "pi5"),
        ("Raspberry Pi 4 Model B Rev 1.5", "pi4"),
        ("x", "generic"),
    ],
)
def test_the_board_is_detected(tmp_path, model, board):
    (tmp_path / "model").write_text(model)
    assert detect_board(tmp_path / "model") == board


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[wake]\nphrse = 'x'", "unknown setting 'wake.phrse'; did you mean 'wake.phrase'?"),
        ("[audio]\ngain = 'loud'", "audio.gain: Expected float"),
        ("[audio]\ngain = nan", "audio.gain"),
        ("timezone = 'Mars/Olympus'", "Mars/Olympus"),
        ("board = ['pi4']", "board must be one of"),
        ("[models]\nllm = 'gpt'", "llm must be one of"),
        ("[wake]\nphrase = '?'", "wake: phrase needs"),
        ("[pins]\nled = 5\n[devices.fan]\npin = 5", "devices.fan uses pin 5, and so does pins.led"),
        ("[devices.lamp2]\npin = 5", "spell numbers out"),
        ("[devices.lamp]\nharmless = true", "pin"),
        ("units = \u201cus\u201d", "line 1"),
    ],
)
def test_a_fault_names_the_file_and_cause(home, text, cause):
    with pytest.raises(DeskvoiceError, match=r"config\.toml") as caught:
        load(home, text)
    assert cause in str(caught.value)


@pytest.mark.parametrize("command", [["run"], ["demo"], ["ask", "stop"], ["models", "fetch"]])
def test_every_command_refuses_an_unknown_setting(home, command):
    (home / "config.toml").write_text("colour = 1")
    assert_refused(run(*command), home / "config.toml", "colour")


LAMPS = "".join(f'[devices.{name}]\nkind = "lamp"\npin = {pin}\n' for pin, name in enumerate("abc"))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (
            '# units = "us"\nunits = "Metric"',
            2,
            "units: must be one of 'metric', 'us', not 'Metric'",
        ),
        ("\n\n[Wake]\nphrase = 'hello'", 3, "did you mean 'wake'?"),
        ("[wake]\nphrase = 'hello'\nunits = 'us'", 3, "did you mean 'units'?"),
        ("\r\nwake.phrase = 5\r\n", 2, "wake.phrase: Expected str, got int"),
        ("\ntimezone = 'lisbon'", 2, "is not like 'Europe/Lisbon'"),
        ("\nwiring = 'I2S'", 2, "wiring must be one of"),
        ("[models]\nvoice = 'piper-john'\nllm = 'gpt'", 3, "llm must be one of"),
        (LAMPS.replace("pin = 1", 'pin = "1"'), 6, "devices.b.pin: Expected int"),
        (LAMPS.replace("pin = 1", "Pin = 1"), 6, "did you mean 'devices.b.pin'?"),
        (LAMPS.replace("pin = 2", ""), 7, "devices.c: a device needs one of"),
        (LAMPS.replace("pin = 2", "pin = 0"), 7, "devices.c uses pin 0, and so does devices.a"),
        ("[jobs.repositories.site]\npath = '/a'\nruntime = 'x'", 3, "'x', which is not defined"),
    ],
)
def test_a_fault_names_its_line(home, text, line, cause):
    with pytest.raises(DeskvoiceError, match=rf"config\.toml:{line}: ") as caught:
        load(home, text)
    assert cause in str(caught.value)
