"""Streams the LLM's answer, clause by clause, and stops it from saying what it must not."""

import re
from collections.abc import Callable, Sequence

from agent.engines import INSTRUCTIONS, LanguageModel, Message, TooLongError
from agent.language.clauses import ClauseCutter

_MAX_SENTENCES = 3  # small models ramble, whatever they are told
_MAX_HISTORY = 2400  # characters: more would only delay the answer
# Chat templates do not escape text, so these would end the user's message and start another.
_TEMPLATE_MARKS = re.compile(r"<\|?/?\w+\|?>|\[/?INST\]")

_MACHINE_TALK = re.compile(r'[{}]|```|<tool|"\w+":')
_DEEDS = (
    "added|booked|called|cancell?ed|changed|closed|created|deleted|dimmed|locked|opened|ordered|"
    "paused|removed|saved|scheduled|sent|set|started|stopped|switched|turned|unlocked|updated"
)
_DOINGS = "add|book|call|cancel|dim|order|play|remind|send|set|start|switch|turn"
# Only a handler's result may tell that something was done.
_CLAIM = re.compile(
    rf"\bI(?:['\u2019]ve| have)? (?:just |now |already )?(?:{_DEEDS})\b"
    rf"|\bI(?:['\u2019]ll| will|['\u2019]m| am) (?:now )?(?:going to )?(?:{_DOINGS})(?:t?ing)?\b"
    rf"|(?:^|[.!,] )(?:(?:turning|switching) (?:on|off|the|it)\b|done[.!]|(?:timer|alarm) set\b)"
    rf"|\b(?:your|the) (?:\w+ ){{1,2}}(?:is now|are now) (?:on|off|{_DEEDS})\b"
    rf"|\byour (?:\w+ ){{1,2}}ha(?:s|ve) been (?:{_DEEDS})\b",
    re.IGNORECASE,
)


def build_prompt(messages: Sequence[Message], evidence: Sequence[str] = ()) -> list[Message]:
    if evidence:
        passages = "\n\n".join(reversed(evidence))  # the best goes nearest to the question
        asked = f"{passages}\n\nUsing only the text above, answer briefly: {messages[-1].content}"
        messages = [Message("user", asked)]
    while len(messages) > 1 and sum(len(m.content) for m in messages) > _MAX_HISTORY:
        messages = messages[2:]
    return [INSTRUCTIONS, *map(as_text, messages)]


def as_text(message: Message) -> Message:
    return message._replace(content=_TEMPLATE_MARKS.sub(" ", message.content))


def stream_answer(
    model: LanguageModel,
    prompt: Sequence[Message],
    wanted: Callable[[], bool],
    say: Callable[[str], None],
) -> None:
    answer = _Answer(say)
    while True:
        try:
            model.answer(prompt, lambda piece: answer.add(piece) and wanted())
            break
        except TooLongError:  # only the model knows its window, so the oldest exchange goes
            if len(prompt) <= 2:
                raise
            prompt = [prompt[0], *prompt[3:]]
    answer.finish()


class _Answer:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._cutter = ClauseCutter()
        self._written = ""
        self._said: list[str] = []
        self._stopped = False

    def add(self, piece: str) -> bool:
        """Whether more is wanted."""
        self._written += piece
        if not self._stopped and _CLAIM.search(self._written):
            self._pass_on("I can't do that.")
            self._stopped = True
        self._stopped |= bool(_MACHINE_TALK.search(self._written))
        for clause in self._cutter.add(piece):
            self._pass_on(clause)
        return not self._stopped

    def finish(self) -> None:
        self.add("\n")
        if not self._said:
            self._say("I don't know.")

    def _pass_on(self, clause: str) -> None:
        if not self._stopped:
            self._said.append(clause)
            self._say(clause)
            self._stopped = sum(each[-1] in ".!?" for each in self._said) >= _MAX_SENTENCES
