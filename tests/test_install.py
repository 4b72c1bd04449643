"""`install` and `uninstall`, on a folder that stands for the root of a Raspberry Pi."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from agent import paths
from agent.errors import DeskvoiceError
from agent.install.service import grants
from agent.settings import resolve
from tests.support import assert_refused, need, run, save, unavailable

BOOT = "dtparam=audio=on\r\n[cm5]\r\ndtoverlay=dwc2\r\n"
OWN = 'wiring = "respeaker-2mic"\npicovoice.picollm = "/home/pi/a b.pllm"\n'
UNIT = "etc/systemd/system/deskvoice.service"


@pytest.fixture(scope="module")
def root():
    need("systemd-sysusers", "systemctl", "systemd-analyze")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        root = Path(folder)
        root.chmod(0o755)
        for name, text in {
            "boot/firmware/config.txt": BOOT,
            "etc/passwd": "root:x:0:0::/root:/bin/sh\npi:x:1000:1000::/home/pi:/bin/sh\n",
            "etc/group": "root:x:0:\npi:x:1000:\n",
            "own/config.toml": OWN,
        }.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode())
        own = os.environ | {"DESKVOICE_HOME": str(root / "own")}
        assert run("ask", "one hour timer called bread", env=own).returncode == 0
        done = run("install", "--root", root, "--owner", "pi", env=own)
        assert done.returncode == 0, done.stderr
        yield root


def test_a_dry_run_changes_nothing(tmp_path):
    (root := tmp_path / "root").mkdir()
    done = run("install", "--dry-run", "--root", root)
    assert f"would write {root / UNIT}" in done.stdout and list(root.iterdir()) == []


def test_bad_settings_stop_it_before_any_change(home, tmp_path):
    (home / "config.toml").write_text("colour = 1")
    assert_refused(run("install", "--root", tmp_path / "root"), "colour")
    assert not (tmp_path / "root").exists()


def test_what_is_installed(root):
    assert (root / "etc/systemd/system/multi-user.target.wants/deskvoice.service").is_symlink()
    assert re.search(r"^deskvoice:.*:pi$", (root / "etc/group").read_text(), re.MULTILINE)
    assert "[all]\ndtparam=i2c_arm=on" in (root / "boot/firmware/config.txt").read_text()
    assert (
        'BindReadOnlyPaths="-/home/pi/a b.pllm"' in (root / f"{UNIT}.d/50-install.conf").read_text()
    )
    assert (root / "var/lib/deskvoice").stat().st_mode & 0o7777 == 0o2770
    assert len(list((root / "var/cache/deskvoice").iterdir())) == 6


def test_a_path_cannot_add_to_the_unit():
    with pytest.raises(DeskvoiceError):
        grants(resolve({"picovoice": {"orca": "/a\nUser=root"}}, Path()))


def test_the_unit_is_valid_and_well_sandboxed(root, tmp_path):
    shutil.copytree(root / f"{UNIT}.d", tmp_path / "deskvoice.service.d")
    unit = tmp_path / "deskvoice.service"
    unit.write_text((root / UNIT).read_text().replace("=/opt/", f"={root}/opt/"))
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, verified.stderr) == (0, "")
    subprocess.run(
        ["systemd-analyze", "security", "--offline=yes", "--threshold=30", unit], check=True
    )


def test_its_user_completes_a_turn_with_no_privileges_home_or_network(root):
    need("bwrap", "setpriv")
    if os.geteuid() != 0:
        unavailable("needs root, to become the service's user")
    uid, gid = re.search(
        r"^deskvoice:x:(\d+):(\d+)", (root / "etc/passwd").read_text(), re.M
    ).groups()
    environment = re.findall(
        r"(\w+=/var/\S+)", (root / UNIT).read_text().partition("Environment=")[2]
    )[:3]
    sandbox = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-net", "--chdir", "/"]
    for hidden in ("/root", "/home", "/var", "/opt", "/tmp"):
        sandbox += ["--perms", "1777" if hidden == "/tmp" else "0755", "--tmpfs", hidden]
    sandbox += ["--ro-bind", root / "opt", "/opt", "--bind", root / "var", "/var"]
    sandbox += ["setpriv", "--reuid", uid, "--regid", gid, "--clear-groups", "--no-new-privs"]
    sandbox += ["env", "-i", *environment, "/opt/deskvoice/bin/python", "-P", "-m", "agent"]
    save(root / "opt/turn.wav", 0.3, "Jarvis, what is the capital of France?")
    lines = subprocess.check_output([*sandbox, "replay", "--json", "/opt/turn.wav"]).splitlines()
    assert json.loads(lines[-1])["outcome"] == "answered"
    assert b"Cancelled the bread timer" in subprocess.check_output(
        [*sandbox, "ask", "cancel the timer"]
    )


def test_it_is_repeatable_and_uninstall_keeps_the_owners_data(root):
    settings = root / "var/lib/deskvoice/config.toml"
    settings.write_text(settings.read_text() + "# mine\n")
    boot = (root / "boot/firmware/config.txt").read_bytes()
    again = run("install", "--root", root, "--owner", "pi", "--models", paths.models())
    assert again.returncode == 0 and "\nwrite" not in again.stdout
    assert (root / "boot/firmware/config.txt").read_bytes() == boot
    for _ in range(2):
        assert run("uninstall", "--root", root).returncode == 0
    assert (root / "boot/firmware/config.txt").read_bytes() == BOOT.encode()
    assert not (root / UNIT).exists() and not (root / "opt/deskvoice").exists()
    assert "# mine" in settings.read_text() and (root / "var/lib/deskvoice/state.db").exists()
