import os
from contextlib import ExitStack, closing

import pytest
from hypothesis import HealthCheck, settings

from agent import access_key, paths
from agent.assembly import Kit
from agent.clock import VirtualClock
from agent.models.library import Library
from agent.settings import resolve
from tests.support import NOON, SETTINGS, Desk
from tests.virtual_sound import SoundServer

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Only the tests of the licensed engines may see a real key.
REAL_KEY = os.environ.pop(access_key.VARIABLE, None)


@pytest.fixture(scope="session", autouse=True)
def models(tmp_path_factory):
    """Fetched first, so that no test's output or deadline includes a download."""
    for board in ("auto", "generic"):
        for name in resolve({"board": board}, tmp_path_factory.getbasetemp()).models.in_use:
            Library(paths.models()).fetch(name)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("DESKVOICE_HOME", str(folder))
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
    for name in ("NOTIFY_SOCKET", "CREDENTIALS_DIRECTORY", "SUDO_USER"):
        monkeypatch.delenv(name, raising=False)
    access_key.take_from_environment.cache_clear()
    return folder


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    """Real engines, loaded once."""
    folder = tmp_path_factory.mktemp("kit")
    (folder / "config.toml").write_text(SETTINGS)
    with closing(Kit(folder)) as built:
        yield built


@pytest.fixture
def desk(kit):
    """Typed turns on scratch state, with time standing still."""
    with kit.start(VirtualClock(NOON), None, scratch=True) as device:
        yield Desk(device)


@pytest.fixture
def stack():
    with ExitStack() as cleanups:
        yield cleanups


@pytest.fixture
def sound(monkeypatch, stack):
    server = stack.enter_context(closing(SoundServer()))
    monkeypatch.setenv("PULSE_SERVER", server.address)
    return server
