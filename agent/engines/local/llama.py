"""Answers by llama.cpp. It runs in a process of its own: see `agent.engines.isolated`."""

import secrets
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from agent.engines import Message, Schema
from agent.engines.local import chat
from agent.errors import DeskvoiceError

_CONTEXT = 2048  # tokens


class Llama:
    def __init__(self, model: Path, threads: int) -> None:
        import xllamacpp

        params = xllamacpp.CommonParams()
        params.model.path = str(model)
        params.n_ctx = _CONTEXT
        params.n_batch = params.n_ubatch = 128  # its buffers grow with this
        params.n_parallel = 1
        params.cache_ram_mib = 0
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
        params.fit_params = params.warmup = params.ui = False
        params.verbosity = -1
        # The binding insists on serving HTTP. It gets a key that nobody knows, on a socket
        # that is unlinked at once.
        params.api_keys = [secrets.token_hex(32)]
        params.n_threads_http = 1
        folder = tempfile.mkdtemp(dir="/tmp")  # TMPDIR may be too long for a socket's name
        params.hostnames = [f"{folder}/llama.sock"]
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError:
            raise DeskvoiceError(f"{model}: cannot be loaded as a GGUF model") from None
        finally:
            shutil.rmtree(folder)

    def answer(
        self, messages: Sequence[Message], take: Callable[[str], bool], schema: Schema | None = None
    ) -> None:
        failures: list[DeskvoiceError] = []

        def stop(chunks: Any) -> bool:
            listed = chunks if isinstance(chunks, list) else [chunks]
            try:
                return not all(chat.pass_on(chunk, take) for chunk in listed)
            except DeskvoiceError as error:  # it cannot pass through the native caller
                failures.append(error)
                return True

        request = chat.request(messages, schema) | {"repeat_penalty": 1 if schema else 1.05}
        self._server.handle_chat_completions(request, stop)
        if failures:
            raise failures[0]

    def close(self) -> None:
        del self._server
