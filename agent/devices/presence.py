"""Publishes the appliance's own state and intents, in a form that Home Assistant discovers."""

import json
import secrets
import socket
from typing import Any

from agent.devices.broker import Broker
from agent.store import Store


class Presence:
    def __init__(self, broker: Broker, store: Store, name: str) -> None:
        # Not the host's name, which every new Pi has the same.
        if not (identity := store.preference("identity", "")):
            store.set_preference("identity", identity := secrets.token_hex(4))
        self._id = f"deskvoice_{identity}"
        self._root = f"deskvoice/{name or identity}"
        self._name = f"deskvoice {name or socket.gethostname()}"
        self._broker = broker
        self._state = "idle"
        broker.will = f"{self._root}/availability", "offline"
        broker.on_connect.append(self._introduce)

    def show(self, event: dict[str, Any]) -> None:
        if event["event"] == "state":
            self._state = event["state"]
            self._broker.announce(f"{self._root}/state", self._state, retain=True)
        elif event["event"] == "intent":
            facts = {key: event[key] for key in ("intent", "handler", "slots", "route")}
            self._broker.announce(f"{self._root}/intent", json.dumps(facts))

    def _introduce(self) -> None:
        intent = {
            "value_template": "{{ value_json.intent }}",
            "json_attributes_topic": f"{self._root}/intent",
            "force_update": True,
        }
        for part, extra in (("state", {}), ("intent", intent)):
            config = {
                "name": part.title(),
                "unique_id": f"{self._id}_{part}",
                "state_topic": f"{self._root}/{part}",
                "availability_topic": f"{self._root}/availability",
                "device": {"identifiers": [self._id], "name": self._name},
                **extra,
            }
            topic = f"homeassistant/sensor/{self._id}/{part}/config"
            self._broker.announce(topic, json.dumps(config), retain=True)
        self._broker.announce(f"{self._root}/state", self._state, retain=True)
        self._broker.announce(f"{self._root}/availability", "online", retain=True)
