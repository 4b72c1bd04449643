"""Streams the LLM's answer, clause by clause."""

import re
from collections.abc import Callable, Sequence

from agent.engines import INSTRUCTIONS, LanguageModel, Message
from agent.language.clauses import ClauseCutter

_MAX_SENTENCES = 3  # small models ramble, whatever they are told
_MAX_PROMPT = 2400  # characters
# Chat templates do not escape text, so these would end the user's message and start another.
_TEMPLATE_MARKS = re.compile(r"<\|?/?\w+\|?>|\[/?INST\]")


def build_prompt(messages: Sequence[Message]) -> list[Message]:
    while len(messages) > 1 and sum(len(m.content) for m in messages) > _MAX_PROMPT:
        messages = messages[2:]
    messages = [m._replace(content=_TEMPLATE_MARKS.sub(" ", m.content)) for m in messages]
    return [INSTRUCTIONS, *messages]


def stream_answer(
    model: LanguageModel,
    messages: Sequence[Message],
    wanted: Callable[[], bool],
    say: Callable[[str], None],
) -> None:
    cutter = ClauseCutter()
    said: list[str] = []

    def enough() -> bool:
        return sum(clause[-1] in ".!?" for clause in said) >= _MAX_SENTENCES

    def pass_on(clauses: list[str]) -> bool:
        for clause in clauses:
            if not enough():
                said.append(clause)
                say(clause)
        return wanted() and not enough()

    model.answer(build_prompt(messages), lambda piece: pass_on(cutter.add(piece)))
    pass_on(cutter.finish())
    if not said:
        say("I don't know.")
