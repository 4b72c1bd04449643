"""Speech-to-intent and transcript from one pass of Whisper's encoder."""

import re
from typing import NamedTuple

from agent.audio.utterance import Utterance
from agent.engines.local.whisper.model import Hearing, Tokens, Whisper
from agent.engines.local.whisper.search import (
    LETTER_BONUS,
    Beam,
    Decoded,
    find_phrase,
    search,
    transcribe,
)
from agent.grammar import Grammar, Match

_NOTES = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|\*[^*]*\*?|[♪♫>]")  # "[BLANK_AUDIO]", "(music)"


class _Reading(NamedTuple):
    utterance: Utterance
    speech_end: int
    hearing: Hearing
    lead: Tokens
    free: Decoded
    text: str


class WhisperRecognizer:
    def __init__(self, model: Whisper, grammar: Grammar) -> None:
        self._model = model
        self._grammar = grammar
        self._last: _Reading | None = None

    def follow(self, utterance: Utterance) -> None:
        pass

    def recognize(self, utterance: Utterance) -> Match | None:
        reading = self._read(utterance)
        if match := self._grammar.match(reading.text):
            return match
        found = search(
            reading.hearing, self._grammar.start, Beam(6, 10, reading.free.score - 8), reading.lead
        )
        if not found or not reading.text:
            return None
        said = max(found, key=lambda said: found[said].score + LETTER_BONUS * len(said))
        return self._grammar.match_letters(said)

    def transcribe(self, utterance: Utterance) -> str:
        return self._read(utterance).text

    def close(self) -> None:
        self._last = None

    def _read(self, utterance: Utterance) -> _Reading:
        last = self._last
        if last and last.utterance is utterance and last.speech_end == utterance.speech_end:
            return last
        hearing = self._model.listen(utterance.audio())
        lead = (
            find_phrase(hearing, utterance.lead, Beam(4, 8, -40)).tokens if utterance.lead else ()
        )
        free = transcribe(hearing, lead, limit=round(10 + 6 * utterance.seconds))
        text = _NOTES.sub("", hearing.vocabulary.text(free.tokens)).lstrip(" ,.!?-:").strip()
        self._last = _Reading(utterance, utterance.speech_end, hearing, lead, free, text)
        return self._last
