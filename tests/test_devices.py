"""Lamps, relays and sensors: on mock pins, and through a real Mosquitto on loopback."""

import json
import signal
import subprocess
from contextlib import closing

import paho.mqtt.client as mqtt
import pytest

from agent.assembly import Kit
from agent.clock import VirtualClock
from tests.supervisor import Supervised
from tests.support import NOON, Desk, answers, free_port, need, run, until

PINS = """
[devices]
"Desk Lamp" = { kind = "lamp", pin = 5, room = "office" }
"shelf" = { kind = "lamp", rgb_pins = [6, 7, 8], room = "Office" }
"porch light" = { kind = "lamp", pin = 9, active_low = true }
door = { kind = "sensor", pin = 10, states = ["closed", "open"] }
heater = { pin = 11, room = "office" }
"""
TOPICS = """
[devices]
lamp = { kind = "lamp", topic = "lamp/set" }
heater = { topic = "heater/set", state_topic = "heater" }
porch = { kind = "sensor", topic = "porch", measures = "temperature", unit = "degrees" }
"""


@pytest.fixture
def house(home, stack):
    def start(settings):
        (home / "config.toml").write_text(settings)
        kit = stack.enter_context(closing(Kit(home)))
        return Desk(stack.enter_context(kit.start(VirtualClock(NOON), None, scratch=False)))

    return start


def test_lamps_on_pins(house):
    desk = house(PINS)
    levels = lambda *pins: [round(desk.pin(each).state, 2) for each in pins]  # noqa: E731
    assert desk.ask("turn on the lights in the office").said == "The office lights are on."
    assert levels(5, 6, 7, 8) == [1, 1, 1, 1] and desk.ask("is the heater on").said.endswith("off.")
    desk.ask("set the desk lamp to fifty percent", "make the shelf blue", "dim it")
    assert levels(5, 6, 7, 8) == [0.25, 0, 0, 0.56]
    desk.ask("turn off all the lights", "turn on the porch light", "turn it off")
    assert levels(5, 8, 9) == [0, 0, 1]
    assert desk.ask("make the desk lamp red").said == "The Desk Lamp can't change colour."
    assert desk.ask("turn on the door").calls == []


def test_a_sensor_on_a_pin(house):
    desk = house(PINS)
    assert desk.ask("read the door").said == "The door is closed."
    desk.pin(10).drive_high()
    assert desk.ask("read the door").said == "The door is open."


class Mosquitto:
    def __init__(self, folder, stack):
        need("mosquitto")
        self.port = free_port()
        self.settings = f'mqtt.broker = "mqtt://127.0.0.1:{self.port}"\n{TOPICS}'
        self._config = folder / "mosquitto.conf"
        self._config.write_text(f"listener {self.port} 127.0.0.1\nallow_anonymous true\n")
        self._stack = stack
        self.start()

    def start(self):
        command = ["mosquitto", "-c", self._config]
        self.process = self._stack.enter_context(
            subprocess.Popen(command, stderr=subprocess.DEVNULL)
        )
        self._stack.callback(self.process.kill)
        until(lambda: answers(self.port))

    def client(self, *topics):
        """Its `heard` has each message as a topic and text."""
        client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        client.heard, client.ready = [], False
        client.on_message = lambda c, _, m: c.heard.append((m.topic, m.payload.decode()))
        client.on_connect = lambda c, *_: c.subscribe([(topic, 1) for topic in topics])
        client.on_subscribe = lambda c, *_: setattr(c, "ready", True)
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        self._stack.callback(client.loop_stop)
        self._stack.callback(client.disconnect)
        until(lambda: client.ready)
        return client


@pytest.fixture
def broker(tmp_path, stack, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/sbin", prepend=":")
    return Mosquitto(tmp_path, stack)


def test_it_claims_only_what_was_delivered(house, broker):
    desk = house(broker.settings)
    assert (
        desk.ask("turn on the lamp").said == "That device isn't listening, so nothing has changed."
    )
    lamp = broker.client("lamp/set")
    assert desk.ask("set the lamp to 50 percent", "make the lamp green").outcomes == ["handled"] * 2
    assert [json.loads(text) for _, text in until(lambda: lamp.heard[1:] and lamp.heard)] == [
        {"state": "ON", "brightness": 127},
        {"state": "ON", "color": {"r": 0, "g": 255, "b": 0}},
    ]


def test_a_device_that_reports_must_confirm(house, broker):
    desk, heater = house(broker.settings), broker.client("heater/set")
    assert desk.ask("turn on the heater").outcomes == ["asked"] and heater.heard == []
    assert desk.ask("yes").said == "I sent that, but the device hasn't confirmed it."
    heater.on_message = lambda client, _, message: client.publish("heater", message.payload)
    assert desk.ask("turn on the heater", "yes").of("say")[-1]["text"] == "The heater is on."
    heater.publish("heater", '{"state": "OFF"}')
    until(lambda: desk.ask("is the heater on").said == "The heater is off.")


@pytest.mark.parametrize(
    ("payload", "said"),
    [
        ('{"temperature": 21.46}', "The porch temperature is 21.5 degrees."),
        ("-3", "The porch temperature is -3 degrees."),
        ('{"battery": 9}', "I have no reading from the porch."),
        ("[" * 50_000, f"The porch temperature is {'[' * 40}."),
    ],
    ids=["json", "plain", "other", "garbage"],
)
def test_a_sensor_on_a_topic(house, broker, payload, said):
    broker.client("x").publish("porch", payload, qos=1, retain=True).wait_for_publish()
    assert house(broker.settings).ask("what's the temperature").said == said


def test_it_survives_the_broker_and_sends_nothing_late(house, broker):
    desk, lamp = house(broker.settings), broker.client("lamp/set")
    assert desk.ask("turn off the lamp").outcomes == ["handled"]
    broker.process.send_signal(signal.SIGSTOP)
    assert "may not have happened" in desk.ask("turn on the lamp").said
    broker.process.kill()
    broker.process.wait()
    assert "can't reach the broker" in desk.ask("make the lamp red").said
    assert desk.ask("what time is it").outcomes == ["handled"]
    broker.start()
    lamp = broker.client("lamp/set")
    until(lambda: desk.ask("turn off the lamp").outcomes == ["handled"])
    assert until(lambda: lamp.heard) == [("lamp/set", '{"state": "OFF"}')]
    assert desk.world.health.troubles == {}


def test_two_appliances_share_a_broker_and_are_discovered(home, broker, sound, stack, monkeypatch):
    watcher, services = broker.client("#"), []
    for folder in (home / "one", home / "two"):
        folder.mkdir()
        (folder / "config.toml").write_text(broker.settings)
        monkeypatch.setenv("DESKVOICE_HOME", str(folder))
        services.append(Supervised(stack))
        services[-1].expect("READY=1")
    until(lambda: [text for _, text in watcher.heard].count("online") == 2)
    configs = [
        json.loads(text) for topic, text in watcher.heard if topic.startswith("homeassistant/")
    ]
    assert len({config["unique_id"] for config in configs}) == 4
    until(lambda: watcher.heard.count(("heater/set", "OFF")) == 2)
    run("ask", "--dry-run", "five minute timer")
    run("ask", "what time is it")
    intents = until(lambda: [text for topic, text in watcher.heard if topic.endswith("/intent")])
    assert [json.loads(text)["handler"] for text in intents] == ["clock.time"]
    assert (configs[-2]["state_topic"], "thinking") in watcher.heard
    services[0].process.kill()
    until(lambda: (configs[0]["availability_topic"], "offline") in watcher.heard)
    run("reload")
    until(lambda: [text for _, text in watcher.heard].count("online") == 3)
    run("ask", "stop")
    assert watcher.heard.count(("heater/set", "OFF")) == 2
