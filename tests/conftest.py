import copy
import os
from contextlib import ExitStack, closing

import pytest
from hypothesis import HealthCheck, settings

from agent import access_key, paths
from agent.assembly import Kit
from agent.clock import RealClock, VirtualClock
from agent.health import Health
from agent.models.library import Library
from agent.service.appliance import running
from agent.service.ownership import owning_alone
from agent.service.server import Server
from agent.settings import load_settings, resolve
from agent.store import rescue
from tests.support import NOON, SETTINGS, WIRED, Desk, Events
from tests.virtual_sound import SoundServer
from tests.workshop import Workshop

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
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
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
        _assert_sound(device)


def _assert_sound(device):
    """Whatever the device itself writes must never be taken for damage."""
    assert rescue.is_sound(device.world.store._db)


@pytest.fixture
def stack():
    with ExitStack() as cleanups:
        yield cleanups


@pytest.fixture
def sound(monkeypatch, stack):
    server = stack.enter_context(closing(SoundServer()))
    monkeypatch.setenv("PULSE_SERVER", server.address)
    return server


@pytest.fixture
def start(kit, home, sound, stack):
    """The appliance in this process, on the sound server and mock pins."""

    def start(settings=WIRED):
        (home / "config.toml").write_text(settings)
        own = copy.copy(kit)  # with the engines that are loaded already
        own.home, own.settings, own.health = home, load_settings(home), Health()
        events = Events()
        running_ones.enter_context(owning_alone(home))
        control = running_ones.enter_context(closing(Server(home)))
        appliance = running_ones.enter_context(running(own, events.append))
        running_ones.enter_context(control.serving(appliance.new_responder))
        appliance.events = events
        appliance.pin = lambda number: appliance.device.pins.factory.pin(number)
        return appliance

    running_ones = stack.enter_context(ExitStack())
    start.stop = running_ones.close
    return start


@pytest.fixture
def workshop(tmp_path, stack):
    stack.callback((built := Workshop(tmp_path / "workshop")).let_go)
    return built


@pytest.fixture
def open_desk(kit, home, stack):
    """Typed turns on the home's own state, with these settings. A second call is a restart."""
    running_one = stack.enter_context(ExitStack())

    def open_desk(settings):
        running_one.close()
        (home / "config.toml").write_text(settings)
        own = copy.copy(kit)
        own.home, own.settings = home, load_settings(home)
        device = running_one.enter_context(own.start(RealClock(), None, scratch=False))
        running_one.callback(_assert_sound, device)
        return Desk(device)

    open_desk.stop = running_one.close
    return open_desk
