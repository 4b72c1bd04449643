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
        ("[wake]\nphrase = '?'", "wake phrase"),
        ("[pins]\nled = 5\n[devices.fan]\npin = 5", "pins.led and devices.fan both use pin 5"),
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
