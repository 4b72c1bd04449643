"""Answers by an OpenAI-compatible server, such as llama.cpp's or Ollama, on another machine."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import unquote, urlsplit

from agent.engines import Message, Schema
from agent.engines.local import chat
from agent.errors import DeskvoiceError

_TO_CONNECT, _SILENCE = 3.0, 60.0  # seconds


class Remote:
    """Goes to that address alone: through no proxy, and after no redirect."""

    def __init__(self, address: str) -> None:
        self._url = urlsplit(address)

    def answer(
        self, messages: Sequence[Message], take: Callable[[str], bool], schema: Schema | None = None
    ) -> None:
        body = chat.request(messages, schema) | {"model": self._model}
        with self._open("chat/completions", json.dumps(body).encode()) as response:
            for line in response:
                field, _, data = line.strip().partition(b":")
                if field != b"data":
                    continue
                if data.strip() == b"[DONE]" or not chat.pass_on(json.loads(data), take):
                    return

    def close(self) -> None:
        pass

    @cached_property
    def _model(self) -> str:
        if self._url.fragment:
            return unquote(self._url.fragment)
        with self._open("models", None) as response:
            return str(json.load(response)["data"][0]["id"])

    @contextmanager
    def _open(self, path: str, body: bytes | None) -> Iterator[HTTPResponse]:
        url = self._url
        server = f"the language model's server at {url.hostname}"
        headers = {"Content-Type": "application/json"}
        if url.password:
            headers["Authorization"] = f"Bearer {unquote(url.password)}"
        kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
        try:
            with closing(kind(str(url.hostname), url.port, timeout=_TO_CONNECT)) as connection:
                target = f"{url.path.rstrip('/') or '/v1'}/{path}"
                connection.request("POST" if body else "GET", target, body, headers)
                connection.sock.settimeout(_SILENCE)
                with connection.getresponse() as response:
                    if response.status == 400:
                        raise chat.refusal(response.read(4096).decode(errors="replace"))
                    if response.status != 200:
                        raise DeskvoiceError(f"{server} answered with status {response.status}")
                    yield response
        except OSError as error:
            raise DeskvoiceError(f"{server} does not answer: {error.strerror or error}") from None
        except (HTTPException, ValueError, LookupError, TypeError):
            raise DeskvoiceError(f"{server} is not OpenAI-compatible") from None
