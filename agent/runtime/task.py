"""Where a turn's task stands, and where it may go from there."""

from enum import Enum, auto


class Task(Enum):
    NEW = auto()
    LISTENING = auto()
    DECIDING = auto()  # the router, and perhaps the models, are reading the request
    RUNNING = auto()  # a handler has a call
    ANSWERING = auto()  # the LLM is writing
    CLOSING = auto()  # all that will be said is queued
    OVER = auto()

    def then(self, following: "Task") -> "Task":
        assert following in _MAY_FOLLOW[self], (self, following)
        return following


_MAY_FOLLOW = {
    Task.NEW: {Task.LISTENING, Task.DECIDING, Task.CLOSING},
    Task.LISTENING: {Task.LISTENING, Task.DECIDING, Task.CLOSING, Task.OVER},
    Task.DECIDING: {Task.DECIDING, Task.RUNNING, Task.ANSWERING, Task.CLOSING},
    # A result may be handed to the LLM, but nothing that the LLM writes leads back to a call.
    Task.RUNNING: {Task.RUNNING, Task.ANSWERING, Task.CLOSING},
    Task.ANSWERING: {Task.CLOSING},
    Task.CLOSING: {Task.CLOSING, Task.OVER},
    Task.OVER: set(),
}
