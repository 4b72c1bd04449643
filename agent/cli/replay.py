"""`deskvoice replay`."""

from argparse import Namespace
from contextlib import ExitStack, closing
from pathlib import Path

from agent import paths
from agent.assembly import Kit
from agent.audio.files import create_recording, open_recording, read_frames
from agent.cli.views import turn_view
from agent.errors import DeskvoiceError
from agent.replay import Replay


def replay(arguments: Namespace) -> int:
    out: Path | None = arguments.out
    for file in arguments.files:  # before any model is loaded, and any recording half done
        open_recording(Path(file)).close()
        if out and out.exists() and out.samefile(file):
            raise DeskvoiceError(f"{out}: --out would overwrite a recording that is to be replayed")
    view = turn_view(as_json=arguments.json, headings=True)
    with ExitStack() as stack:
        kit = Kit(paths.home(), context=arguments.context, wake=arguments.wake)
        stack.enter_context(closing(kit))
        speaker = stack.enter_context(create_recording(out)).write if out else None
        if arguments.realtime:
            kit.load(dry_run=arguments.dry_run)
        options = arguments.button, arguments.realtime, arguments.dry_run
        player = Replay(kit, view.show, *options, speaker)
        for file in arguments.files:
            player.play(file, read_frames(Path(file)))
            view.check_open()
    return view.failed
