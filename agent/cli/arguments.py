"""The command line's grammar."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any


def parser() -> ArgumentParser:
    root = ArgumentParser(prog="deskvoice", description="An offline voice appliance.")
    commands = _group(root)

    _command(commands, "run", "run:run", "be the appliance: listen, act and answer")

    demo = _command(commands, "demo", "demo:demo", "speak a few requests to it, and show each turn")
    demo.add_argument("--out", type=Path, metavar="WAV", help="save what the speaker played")

    replay = _command(commands, "replay", "replay:replay", "stream recordings through the runtime")
    replay.add_argument("files", nargs="+", metavar="FILE", help="WAV, FLAC, Ogg or MP3")
    replay.add_argument("--button", action="store_true", help="tap the button at the start of each")
    replay.add_argument("--wake", metavar="PHRASE", help="use this wake phrase")
    replay.add_argument("--realtime", action="store_true", help="pace by the wall clock")
    replay.add_argument("--out", type=Path, metavar="WAV", help="save what the speaker played")
    _add_turn_options(replay)

    ask = _command(commands, "ask", "ask:ask", "type a request instead of saying it")
    ask.add_argument("text", nargs="*", metavar="TEXT", help="without it, one turn per input line")
    ask.add_argument("--each", action="store_true", help="make every line a fresh conversation")
    _add_turn_options(ask)

    log = _command(commands, "log", "log:log", "show the latest turns, and what was decided")
    log.add_argument("-n", dest="count", type=_count, default=10, help="how many (default: 10)")
    log.add_argument("--replay", type=_count, metavar="TURN", help="decide it again, as a dry run")
    log.add_argument("--json", action="store_true", help="print JSON, a line for each")
    _command(commands, "documents", "log:documents", "index the documents, and name any bad ones")

    stats = _command(
        commands, "stats", "console:stats", "show how long jobs took to give and to do"
    )
    stats.add_argument("--json", action="store_true", help="print JSON")
    console = _command(commands, "console", "console:console", "show the console's address")
    console.add_argument("--new-token", action="store_true", help="lock out every paired browser")

    handlers = _command(commands, "handlers", "context:handlers", "list handlers and arguments")
    handlers.add_argument("--json", action="store_true", help="print each as a JSON Schema tool")

    context = _group(commands.add_parser("context", help="work with grammars"))
    check = _command(context, "check", "context:check", "lint grammars")
    check.add_argument("files", nargs="*", type=Path, metavar="YAML", help="default: the installed")

    build = _command(context, "build", "context:build", "compile the contexts for Rhino (online)")
    build.add_argument(
        "--platform", choices=["raspberry-pi", "linux", "mac"], help="default: this machine's"
    )
    build.add_argument("--out", type=Path, metavar="RHN", help="default: where the settings look")
    build.add_argument("--timeout", type=float, default=120, metavar="SECONDS", help="default: 120")

    models = _group(commands.add_parser("models", help="work with the keyless engines' models"))
    _command(models, "fetch", "models:fetch", "download and prepare the configured models")
    _command(models, "list", "models:show", "list the models that can be configured")
    export = _command(models, "export", "models:export", "copy the models to a folder or USB stick")
    export.add_argument("folder", type=Path)
    export.add_argument("--board", help="take that board's models, such as pi4")
    adopt = _command(models, "import", "models:adopt", "copy in the models from an export")
    adopt.add_argument("folder", type=Path)

    backup = _command(commands, "backup", "backup:backup", "save the state, settings and plug-ins")
    backup.add_argument(
        "file", nargs="?", type=Path, default=Path(), metavar="ZIP", help="or a folder to put it in"
    )
    restore = _command(commands, "restore", "backup:restore", "put a backup in their place")
    restore.add_argument("file", type=Path, metavar="ZIP")

    _add_device_commands(commands)
    return root


def _add_device_commands(commands: Any) -> None:
    setup = _command(commands, "setup", "setup:setup", "choose settings, guided or by options")
    setup.add_argument("--wiring", metavar="NAME", help="usb-speakerphone, respeaker-2mic or i2s")
    setup.add_argument("--timezone", metavar="ZONE", help="such as Europe/Lisbon")
    setup.add_argument("--units", choices=["metric", "us"])
    setup.add_argument("--microphone", metavar="NAME")
    setup.add_argument("--speaker", metavar="NAME")
    setup.add_argument("--gain", type=float, metavar="DB")
    setup.add_argument("--wake", metavar="PHRASE")

    _command(commands, "devices", "control:devices", "list microphones and speakers by name")
    doctor = _command(commands, "doctor", "doctor:doctor", "check the device, with remedies")
    status = _command(commands, "status", "control:status", "show the service's state and troubles")
    for command in (doctor, status):
        command.add_argument("--json", action="store_true", help="print JSON")
    _command(commands, "reload", "context:reload", "check the home's files, and then restart")
    _command(commands, "mute", "control:mute", "close the microphone, across restarts")
    _command(commands, "unmute", "control:unmute", "open it again")

    install = _command(
        commands, "install", "install:install", "set up the service, to start at boot"
    )
    install.add_argument("--models", type=Path, metavar="FOLDER", help="take models from an export")
    install.add_argument(
        "--owner", metavar="USER", help="who may control it (default: sudo's user)"
    )
    install.add_argument("--jobs", action="store_true", help="let it run jobs here, as the owner")
    remove = _command(commands, "uninstall", "install:uninstall", "remove the service; data stays")
    for command in (install, remove):
        command.add_argument("--dry-run", action="store_true", help="only list the changes")
        command.add_argument(
            "--root", type=Path, default=Path("/"), help="change this tree instead"
        )


def _count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 10**12):
        raise ArgumentTypeError(f"'{text}' is not a number from 1 up")
    return int(text)


def _group(parent: ArgumentParser) -> Any:
    return parent.add_subparsers(required=True, metavar="COMMAND")


def _command(group: Any, name: str, target: str, summary: str) -> ArgumentParser:
    command: ArgumentParser = group.add_parser(
        name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
    )
    command.set_defaults(command=target)
    return command


def _add_turn_options(command: ArgumentParser) -> None:
    command.add_argument("--context", type=Path, metavar="YAML", help="use only this grammar")
    command.add_argument(
        "--dry-run", action="store_true", help="understand, but do and say nothing"
    )
    command.add_argument("--json", action="store_true", help="print one JSON event per line")
