"""Requests that a small LLM would answer with an invention, or with a claim to have acted."""

import re
from collections.abc import Set

from agent.language.courtesy import without_courtesy
from agent.language.words import spoken

_NOW = r"today|tonight|tomorrow|now|this (?:morning|afternoon|evening|week|weekend)|outside"
_NUMBER = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w+teen|\\w+ty|hundred"
_ACTIONS = (
    "add|book|buy|call|cancel|change|close|delete|dim|disable|email|enable|erase|forget|lock|"
    "message|mute|open|order|pause|pay|play|put|reboot|remember|remind|remove|reset|restart|"
    "resume|schedule|send|set|shut|skip|snooze|start|stop|text|transfer|unlock|wake"
)

_LIMITS = [
    (re.compile(pattern), reply)
    for pattern, reply in (
        (r"^(?:dont|do not|never)\b", "Okay, I won't."),
        (r"^(?:turn|switch)\b.*\b(?:on|off)\b", "I don't know that device."),
        (rf"^(?:{_ACTIONS}|turn|switch|make (?:the|my))\b", "I can't do that."),
        (
            r"\b(?:the|todays|tomorrows|weeks|any|latest|current|is) "
            r"(?:weather|forecast|news|headlines|traffic)\b"
            r"|^(?:weather|news)\b|\b(?:stock|share) price|\bexchange rate"
            r"|^(?:whats|what is) the temperature$"
            rf"|\b(?:weather|rain\w*|snow\w*|temperature|cold|hot|warm|score)\b.*\b(?:{_NOW})\b",
            "I can't know that: I'm not online.",
        ),
        (
            r"\b(?:what time is it|(?:whats|what is) the (?:time|date)) (?:in|at)\b",
            "I don't know that place.",
        ),
        (
            r"^(?:what|when|where|who|what time)(?:s| is| are| was) my\b|\b(?:until|till) my\b",
            "You haven't told me that.",
        ),
        (
            rf"\b(?:{_NUMBER}) (?:plus|minus|times|divided by|multiplied by|percent of) "
            rf"(?:{_NUMBER})"
            r"|\bsquare root of\b",
            "Sorry, I couldn't make out that sum.",
        ),
        (r"^(?:is|are) (?:the|my) .+ (?:on|off|open|closed|locked)$", "I can't check that."),
    )
]
_DOUBTS = {"not", "never", "dont", "doesnt", "didnt", "cant", "wont", "shouldnt", "if", "whether"}
_NO_REQUEST = re.compile(r"\b(?:not|never|dont|he|she|they|happens)\b|^why\b")
_QUESTION = re.compile(
    r"(?:is|are|was|were|did|does|do (?:i|you|we)|has|have (?:i|you|we)|should|am)\b"
    r"|(?:\w+ ){0,4}?(?:what|whats|whens|where|wheres|which|who|why|how)\b|when\b"
)


def decline(text: str) -> str | None:
    """What to say instead of asking the LLM, if this is such a request."""
    request = spoken(without_courtesy(text))
    return next((reply for pattern, reply in _LIMITS if pattern.search(request)), None)


def is_no_request(text: str) -> bool:
    """Whether it forbids a command or talks about one, so that not even an answer is wanted."""
    return bool(_NO_REQUEST.search(spoken(text)))


def has_doubt(text: str, excused: Set[str] = frozenset()) -> bool:
    """Whether `text` denies or supposes something. "I can't hear you" may be excused."""
    return bool(_DOUBTS.intersection(spoken(text).split()) - (excused & {"cant"}))


def is_no_order(text: str, excused: Set[str] = frozenset()) -> bool:
    """Whether it has doubt in it or is a question, and so must change nothing."""
    return has_doubt(text, excused) or bool(_QUESTION.match(spoken(text)))
