"""The words around a request that do not change it, and the words that answer a question."""

import re

from agent.language.words import spoken

OPENINGS = (
    *("please", "hey", "hi", "ok", "okay", "so", "now", "just", "kindly", "actually"),
    *("can you", "could you", "would you", "will you"),
    *("I want you to", "I need you to", "I'd like you to"),
)
FILLERS = ("um", "uh", "er")
CLOSINGS = ("please", "thanks", "thank you", "for me")

_FILLER = re.compile(r"\b(?:u+[mh]+|erm?|hmm+)\b[,.]*", re.IGNORECASE)
# In text, these too. Speech-to-intent has enough to listen for without them.
_LONG_OPENINGS = (
    *("go ahead and", "be willing to", "be able to", "are you able to", "let's", "I'd like to"),
    *(
        "is it possible (?:for you )?to",
        "I would like (?:you )?to",
        "(?:I|we) (?:want|need) to(?! be)",
    ),
    *("help me(?! with)", "I was wondering if you could", "alexa", "siri"),
)
_ANY_OPENING = "|".join((*_LONG_OPENINGS, *OPENINGS)).replace("'", ".?")
_OPENING = re.compile(rf"^\W*(?:(?:{_ANY_OPENING})[\s,.!?]+)+", re.IGNORECASE)
_CLOSING = re.compile(rf"(?:[\s,.?!]+(?:{'|'.join(CLOSINGS)}))+\W*$", re.IGNORECASE)

_TRAILING_OFF = re.compile(
    r"\b(?:a|an|the|my|and|or|but|for|to|of|with|in|about|called|named|u+[mh]+)[\s.,?-]*$",
    re.IGNORECASE,
)
_YES = re.compile(r"(?:(?:yes|yeah|yep|sure|okay|confirm|confirmed|correct|do it|go ahead) ?)+")
_NO = re.compile(
    r"(?:(?:no|nope|cancel|stop|never ?mind|forget it|not now|not okay|dont|do not)"
    r"(?: do)?(?: it| that)? ?)+"
)
_RETRACTION = re.compile(
    r"\w(?:[,.;!?]+ |,? (?=actually|no wait|wait no))(?:(?:actually|no|oh|wait|sorry)[,.]* )*"
    r"(?:(?:forget|scratch|cancel|ignore) (?:that|it)|never ?mind|don.?t)\W*$",
    re.IGNORECASE,
)
_STOP = re.compile(
    r"(?:(?:stop|cancel|dismiss|quiet|be quiet|shut up|enough|thats enough|im up|turn off"
    r"|turn (?:it|that) off)(?: (?:the |that |my )?(?:timer|alarm|reminder|ringing)| it| that)? ?)+"
)


def without_courtesy(text: str) -> str:
    """Reads "Could you, um, stop please?" as "stop"."""
    return _CLOSING.sub("", _OPENING.sub("", _FILLER.sub(" ", text))).strip()


def trails_off(text: str) -> bool:
    """Whether `text` stops on a word that a sentence seldom ends with."""
    return bool(_TRAILING_OFF.search(text))


def is_yes(text: str) -> bool:
    """Only a yes with nothing else in it, and not one that is itself a question."""
    return not text.rstrip().endswith("?") and _answers(_YES, text)


def is_no(text: str) -> bool:
    return _answers(_NO, text)


def is_retracted(text: str) -> bool:
    """As in "turn it on. Actually, forget that"."""
    return bool(_RETRACTION.search(without_courtesy(text)))


def is_stop(text: str) -> bool:
    """As said to something that is ringing."""
    return _answers(_STOP, text)


def _answers(pattern: re.Pattern[str], text: str) -> bool:
    return any(pattern.fullmatch(spoken(form)) for form in (text, without_courtesy(text)))
