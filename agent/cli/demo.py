"""`deskvoice demo`."""

from argparse import Namespace
from contextlib import ExitStack, closing

import msgspec
import numpy as np
import soxr

from agent import paths
from agent.assembly import Kit
from agent.audio import OUTPUT_RATE, RATE
from agent.audio.files import create_recording, in_frames
from agent.cli.views import turn_view
from agent.replay import Replay
from agent.settings import load_settings
from agent.settings.devices import Device
from agent.settings.schema import Pins

_REQUESTS = (
    "set a timer for five minutes.",
    "turn on the desk lamp.",
    "could you start a timer for two and a half minutes?",
    "what is the capital of France?",
)


def demo(arguments: Namespace) -> int:
    home = paths.home()
    lamp = {"desk lamp": Device(pin=23, harmless=True)}
    settings = msgspec.structs.replace(load_settings(home), devices=lamp, pins=Pins())
    view = turn_view(as_json=False, headings=True)
    with ExitStack() as stack:
        kit = stack.enter_context(closing(Kit(home, settings=settings)))
        out = arguments.out and stack.enter_context(create_recording(arguments.out)).write
        for name in settings.models.in_use:  # now, and not in the middle of a turn
            kit.library.fetch(name)
        kit.load()
        print("Synthesised requests go down the real audio path, in real time, on mock pins.")
        player = Replay(kit, view.show, realtime=True, speaker=out, patient=True)
        for request in _REQUESTS:
            sentence = f"{settings.wake.phrase.capitalize()}, {request}"
            sound = np.concatenate(list(kit.engines.voice.synthesize(sentence).pieces))
            speech = soxr.resample(sound, OUTPUT_RATE, RATE)
            player.play(sentence, in_frames([np.zeros(RATE // 4, np.int16), speech]))
    print("\nNow try it with your own voice: deskvoice run")
    return view.failed
