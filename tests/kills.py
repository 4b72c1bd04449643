"""Kills the service, or `ask` by itself, while it is storing things."""

import fcntl
import itertools
import json
import os
import random
import shutil
import subprocess
import tempfile
import threading
from contextlib import closing
from pathlib import Path

from agent.files import locked
from agent.service.client import SOCKET_NAME
from agent.store import Store, connect, rescue
from tests.support import DESKVOICE, until

_FORMS = (
    "add {} to the shopping list",
    "set a timer for nine hours called {}",
    "remind me to {} tomorrow at two",
    "remember that the box holds {}",
)
_STORED = "SELECT text FROM items UNION SELECT name FROM alerts UNION SELECT text FROM memories"


def kill_at_random(home, rounds):
    """How many changes were acknowledged, and those of them that were then missing."""
    chance, acknowledged, lost = random.Random(0), set(), set()
    words = (f"z{''.join(each)}o" for each in itertools.product("bdfgklmnprtv", repeat=5))
    for number in range(rounds):
        names = list(itertools.islice(words, 60))
        acknowledged |= _one_round(home, names, chance, with_service=number % 2 == 0)
        lost |= acknowledged - _stored_words(home)
    return len(acknowledged), sorted(lost)


def _one_round(home, names, chance, with_service):
    quiet, pipe = subprocess.DEVNULL, subprocess.PIPE
    options = {"env": os.environ | {"DESKVOICE_HOME": str(home)}, "stderr": quiet, "text": True}
    victim, acknowledged = None, set()
    if with_service:
        (home / SOCKET_NAME).unlink(missing_ok=True)
        victim = subprocess.Popen([*DESKVOICE, "run"], stdin=quiet, stdout=quiet, **options)
        until((home / SOCKET_NAME).exists)
    with subprocess.Popen([*DESKVOICE, "ask", "--json"], stdin=pipe, stdout=pipe, **options) as ask:
        victim = victim or ask
        ask.stdin.write("".join(f"{chance.choice(_FORMS).format(name)}\n" for name in names))
        ask.stdin.flush()
        # One in five falls in start-up, and the rest soon after some acknowledgement.
        after = chance.randrange(1, len(names) // 2) if chance.random() < 0.8 else 0
        kill = threading.Timer(chance.uniform(0, 0.02 if after else 2), victim.kill)
        if not after:
            kill.start()
        for line in ask.stdout:
            if line.endswith("\n") and (event := json.loads(line))["event"] == "result":
                assert event["ok"], event
                acknowledged.add(names[int(event["source"].removeprefix("line:")) - 1])
                if len(acknowledged) == after:
                    kill.start()
            if len(acknowledged) == len(names):
                break
        assert kill.ident, "it ended by itself"
        kill.join()
        victim.wait()
    with locked(home, fcntl.LOCK_EX):  # once the last of it has gone
        return acknowledged


def _stored_words(home):
    """From a copy, so that the product is left to recover from the kill by itself."""
    with tempfile.TemporaryDirectory() as folder:
        for file in home.glob("state.db*"):
            shutil.copy(file, folder)
        with closing(connect(path := Path(folder, "state.db"))) as db:
            assert rescue.is_sound(db)
        with closing(Store(path)) as store:
            return {text.split()[-1] for (text,) in store.run(_STORED)}
