"""Speech-to-intent and transcript, from one pass of Whisper's encoder.

The audio is first decoded freely. If that is a sentence of the grammar, it is the answer. If not,
a beam search finds the grammar's best sentence, which stands only if it fits almost as well.
"""

import re
from typing import NamedTuple

import numpy as np

from agent.audio import FRAME, Samples
from agent.audio.utterance import Utterance
from agent.engines.agreement import adds_meaning, changes_number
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
from agent.language.words import letters

_NOTES = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|\*[^*]*\*?|[♪♫>]")  # "[BLANK_AUDIO]", "(music)"
_MAX_NOISE_SCORE = 1.35  # the chance of no speech, less the mean log-probability of a token
_CANDIDATES = 6
# The share of Whisper's own taste in words that is taken back out when choosing among candidates.
# The grammar's sentences are all equally likely, however rare their words.
_PRIOR_WEIGHT = 0.35
_MIN_EVIDENCE = 3.0
_CLEAR_DB, _NOISY_DB = 28, 16  # between loud and quiet frames


class _Reading(NamedTuple):
    utterance: Utterance
    frames: int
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
        """Whisper does not stream."""

    def recognize(self, utterance: Utterance) -> Match | None:
        reading = self._read(utterance)
        if not reading.text:
            return None
        return self._grammar.match(reading.text) or self._nearest(reading)

    def transcribe(self, utterance: Utterance) -> str:
        return self._read(utterance).text

    def close(self) -> None:
        self._last = None

    def _read(self, utterance: Utterance) -> _Reading:
        last = self._last if self._last and self._last.utterance is utterance else None
        if last and last.frames == len(utterance.frames):
            return last
        self._last = None
        hearing = self._model.listen(utterance.audio())
        no_speech = hearing.no_speech()
        lead: Tokens = ()
        if utterance.lead:
            lead = find_phrase(hearing, utterance.lead, Beam(4, 8, -40)).tokens
        if last:  # most of the last transcript will stand, and can be checked in a single pass
            hearing.likelihoods([last.free.tokens], lead)
        free = transcribe(hearing, lead, limit=round(8 + 6 * utterance.seconds))
        text = _NOTES.sub("", hearing.vocabulary.text(free.tokens)).lstrip(" ,.!?-:").strip()
        if no_speech - free.score / (len(free.tokens) + 1) > _MAX_NOISE_SCORE:
            text = ""
        self._last = _Reading(utterance, len(utterance.frames), hearing, lead, free, text)
        return self._last

    def _nearest(self, reading: _Reading) -> Match | None:
        free = reading.free
        noisiness = _noisiness(reading.utterance.audio())
        # No sentence as long as the transcript has more evidence than this.
        floor = free.score - _tolerance(3 * len(letters(reading.text)) + 10, free, noisiness)
        found = search(reading.hearing, self._grammar.start, Beam(6, 10, floor), reading.lead)
        ranked = sorted(found, key=lambda said: -found[said].score - LETTER_BONUS * len(said))
        if not (candidates := ranked[:_CANDIDATES]):
            return None
        scores = self._model.imagine().likelihoods([found[said].tokens for said in candidates])
        priors = dict(zip(candidates, scores, strict=True))
        said = max(
            candidates,
            key=lambda s: found[s].score + LETTER_BONUS * len(s) - _PRIOR_WEIGHT * priors[s],
        )
        best, match = found[said], self._grammar.match_letters(said)
        evidence = best.score - priors[said]
        if (
            match is None
            or evidence < _MIN_EVIDENCE
            or free.score - best.score > _tolerance(evidence, free, noisiness)
            or adds_meaning(reading.text, match.sentence)
            or (not noisiness and changes_number(reading.text, match.sentence))
            # The tokens of "20.5" have the letters of "twenty five".
            or re.search(r"\d\.\d", reading.hearing.vocabulary.text(best.tokens))
        ):
            return None
        return match


def _tolerance(evidence: float, free: Decoded, noisiness: float) -> float:
    """How much worse than the free transcript a sentence may score.

    `evidence` is how much likelier the audio makes that sentence: a long one that is mostly there
    is hardly chance. Noise, and Whisper's doubt in its own transcript, allow for more.
    """
    return 2.2 + (0.055 + 0.06 * noisiness) * evidence + 0.7 * min(-free.score, 10)


def _noisiness(audio: Samples) -> float:
    """From 0 to 1."""
    levels = 10 * np.log10(audio.reshape(-1, FRAME).var(axis=1, dtype=np.float32) + 2)
    quiet, loud = np.percentile(levels, [10, 95])
    return float(np.interp(loud - quiet, [_NOISY_DB, _CLEAR_DB], [1, 0]))
