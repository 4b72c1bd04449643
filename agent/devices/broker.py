"""The link to an MQTT broker. It comes back by itself, and sends nothing late."""

import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from agent.health import Health
from agent.orchestrator.handler import DeclinedError

PATIENCE = 2.0  # seconds
_KEEP_ALIVE = 15
_NO_SUBSCRIBERS = 0x10
_MAX_PAYLOAD = 65_536


class Broker:
    def __init__(self, address: str, health: Health) -> None:
        self.will: tuple[str, str] | None = None  # the broker publishes it if the link breaks
        self.on_connect: list[Callable[[], None]] = []
        self._url = urlsplit(address)
        self._health = health
        self._topics: set[str] = set()
        self._latest: dict[str, tuple[int, bytes]] = {}  # by topic, with a count of its messages
        self._verdicts: dict[int, int] = {}
        self._changed = threading.Condition()
        self._client: Any = None
        self._connected = False

    def follow(self, topic: str) -> None:
        """Before the link is opened."""
        self._topics.add(topic)

    def open(self) -> None:
        """Returns at once."""
        import paho.mqtt.client as mqtt
        from paho.mqtt.enums import CallbackAPIVersion

        url = self._url
        self._client = client = mqtt.Client(CallbackAPIVersion.VERSION2, protocol=mqtt.MQTTv5)
        if url.username:
            client.username_pw_set(unquote(url.username), unquote(url.password or ""))
        if secure := url.scheme == "mqtts":
            client.tls_set()
        if self.will:
            client.will_set(*self.will, qos=1, retain=True)
        client.on_connect = self._on_connect
        client.on_connect_fail = client.on_disconnect = self._on_loss
        client.on_message, client.on_publish = self._on_message, self._on_publish
        client.reconnect_delay_set(1, 5)
        port = url.port or (8883 if secure else 1883)
        client.connect_async(str(url.hostname), port, _KEEP_ALIVE, clean_start=True)
        client.loop_start()

    def deliver(self, topic: str, payload: str) -> None:
        """Returns only once the broker has taken it for a subscriber."""
        self._require_link()
        number = self._client.publish(topic, payload, qos=1).mid
        with self._changed:
            self._changed.wait_for(lambda: number in self._verdicts, PATIENCE)
            verdict = self._verdicts.pop(number, None)
        if verdict is None:  # this client would send it again on reconnecting, hours later perhaps
            self.close()
            self.open()
            raise DeclinedError("The broker didn't answer, so that may not have happened.")
        if verdict == _NO_SUBSCRIBERS:
            raise DeclinedError("That device isn't listening, so nothing has changed.")
        if verdict:
            raise DeclinedError("The broker refused that, so nothing has changed.")

    def announce(self, topic: str, payload: str, *, retain: bool = False) -> None:
        """Never waits, and drops it if the link is down."""
        if self._connected:
            self._client.publish(topic, payload, retain=retain)

    def count(self, topic: str) -> int:
        return self._latest.get(topic, (0, b""))[0]

    def latest(self, topic: str, after: int = 0) -> bytes | None:
        """The last message, waiting a little if there have been no more than `after`."""
        self._require_link()
        with self._changed:
            arrived = self._changed.wait_for(lambda: self.count(topic) > after, PATIENCE)
            return self._latest[topic][1] if arrived else None

    def close(self) -> None:
        if self.will:
            self.announce(*self.will, retain=True)
        client, self._client, self._connected = self._client, None, False
        if client:
            client.disconnect()
            stopping = threading.Thread(target=client.loop_stop, name="broker", daemon=True)
            stopping.start()
            stopping.join(0.5)

    def _require_link(self) -> None:
        if self._client is None:
            self.open()
        with self._changed:
            if not self._changed.wait_for(lambda: self._connected, PATIENCE / 2):
                raise DeclinedError("I can't reach the broker, so nothing has changed.")

    def _on_connect(self, client: Any, _: Any, flags: Any, reason: Any, properties: Any) -> None:
        if client is not self._client:
            return
        if reason.is_failure:
            self._health.report("broker", f"it refuses to connect: {reason}")
            return
        for topic in self._topics:
            client.subscribe(topic)
        with self._changed:
            self._connected = True
            self._changed.notify_all()
        self._health.report("broker", None)
        for callback in self.on_connect:
            callback()

    def _on_loss(self, client: Any, *_: Any) -> None:
        if client is self._client:
            self._connected = False
            self._latest.clear()  # nobody knows what changes meanwhile
            if "broker" not in self._health.troubles:
                self._health.report("broker", f"cannot reach {self._url.hostname}; trying again")

    def _on_message(self, client: Any, _: Any, message: Any) -> None:
        with self._changed:
            entry = self.count(message.topic) + 1, message.payload[:_MAX_PAYLOAD]
            self._latest[message.topic] = entry
            self._changed.notify_all()

    def _on_publish(self, client: Any, _: Any, number: int, reason: Any, properties: Any) -> None:
        with self._changed:
            self._verdicts = dict(list(self._verdicts.items())[-50:]) | {number: reason.value}
            self._changed.notify_all()
