"""The chat-completions protocol, as llama.cpp and other OpenAI-compatible servers speak it."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from agent.engines import MAX_ANSWER_TOKENS, Message, Schema, TooLongError
from agent.errors import DeskvoiceError


def request(messages: Sequence[Message], schema: Schema | None) -> dict[str, Any]:
    body = {
        "messages": [message._asdict() for message in messages],
        "max_tokens": MAX_ANSWER_TOKENS,
        "temperature": 0,
        "stream": True,
    }
    if schema:
        form = {"name": "plan", "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": form}
    return body


def pass_on(chunk: dict[str, Any], take: Callable[[str], bool]) -> bool:
    """Whether to go on reading."""
    if "choices" not in chunk:
        raise refusal(json.dumps(chunk))
    pieces = (choice["delta"].get("content") for choice in chunk["choices"])
    return all(take(piece) for piece in pieces if piece)


def refusal(complaint: str) -> DeskvoiceError:
    """The complaint itself is not passed on, as it may quote the question."""
    if "context" in complaint:
        return TooLongError("the question is too long for the language model")
    return DeskvoiceError("the language model refused the question")
