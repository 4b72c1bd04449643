"""Speech-to-intent and transcript, from one pass of Whisper's encoder.

The audio is first decoded freely. If that is a sentence of the grammar, it is the answer. If not,
a beam search finds the grammar's best sentence, which stands only if it fits almost as well.
"""

import re
from typing import NamedTuple

import numpy as np

from agent.audio import FRAME, Samples
from agent.audio.level import decibels
from agent.audio.utterance import Utterance
from agent.engines.agreement import adds_meaning, changes_number, negates, sounds_the_same
from agent.engines.local.whisper.model import Hearing, Tokens, Whisper
from agent.engines.local.whisper.search import (
    LETTER_BONUS,
    Beam,
    Decoded,
    find_phrase,
    search,
    transcribe,
)
from agent.grammar import Grammar, Match, Rule
from agent.grammar.syntax import Element
from agent.language.courtesy import CLOSINGS, FILLERS, OPENINGS, without_courtesy
from agent.language.words import letters, spoken

_NOTES = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|\*[^*]*\*?|[♪♫>]")  # "[BLANK_AUDIO]", "(music)"
# Given only noise, Whisper makes words up. Three signs of that are summed: its chance of no speech,
# its doubt per token, and a sound that hardly stands out from the background.
_MAX_INVENTION = 1.35
_MAX_INVENTION_OF_COMMAND = 1.85  # what it makes up is seldom a sentence of the grammar
_FLAT_DB, _FLAT_PENALTY = (10, 14), (0.8, 0)
_CANDIDATES = 6
# The share of Whisper's own taste in words that is taken back out when choosing among candidates.
# The grammar's sentences are all equally likely, however rare their words.
_PRIOR_WEIGHT = 0.35
_MAX_SHORTFALL = 30  # from the transcript's score, past which the search gives up
_MIN_EVIDENCE, _AMPLE_EVIDENCE = 3.0, 25.0
_RIVALRY = 3.5  # scores this close are as good as equal
_NOISY_DB = 16, 28  # of contrast: wholly noisy, and not at all


class _Reading(NamedTuple):
    utterance: Utterance
    frames: int
    hearing: Hearing
    lead: Tokens
    free: Decoded
    text: str
    contrast: float
    invention: float


class WhisperRecognizer:
    def __init__(self, model: Whisper, grammar: Grammar) -> None:
        self._model = model
        self._grammar = grammar
        self._polite = _with_courtesy(grammar)
        self._last: _Reading | None = None

    def follow(self, utterance: Utterance) -> None:
        """Whisper does not stream."""

    def recognize(self, utterance: Utterance) -> Match | None:
        reading = self._read(utterance)
        if not reading.text or reading.invention > _MAX_INVENTION_OF_COMMAND:
            return None
        match = self._grammar.match(reading.text) or self._grammar.match(
            without_courtesy(reading.text)
        )
        return match or self._nearest(reading)

    def transcribe(self, utterance: Utterance) -> str:
        reading = self._read(utterance)
        return "" if reading.invention > _MAX_INVENTION else reading.text

    def close(self) -> None:
        self._last = None

    def _read(self, utterance: Utterance) -> _Reading:
        last = self._last if self._last and self._last.utterance is utterance else None
        if last and last.frames == len(utterance.frames):
            return last
        self._last = None
        audio = utterance.audio()
        hearing = self._model.listen(audio)
        no_speech = hearing.no_speech()
        lead: Tokens = ()
        if utterance.lead:
            lead = find_phrase(hearing, utterance.lead, Beam(4, 8, -40)).tokens
        if last:  # most of the last transcript will stand, and can be checked in a single pass
            hearing.likelihoods([last.free.tokens], lead)
        free = transcribe(hearing, lead, limit=round(8 + 6 * utterance.seconds))
        text = _NOTES.sub("", hearing.vocabulary.text(free.tokens)).lstrip(" ,.!?-:").strip()
        contrast = _contrast(audio)
        doubt = -free.score / (len(free.tokens) + 1)
        invention = no_speech + doubt + float(np.interp(contrast, _FLAT_DB, _FLAT_PENALTY))
        self._last = _Reading(
            utterance, len(utterance.frames), hearing, lead, free, text, contrast, invention
        )
        return self._last

    def _nearest(self, reading: _Reading) -> Match | None:
        free = reading.free
        noisiness = float(np.interp(reading.contrast, _NOISY_DB, (1, 0)))
        floor = free.score - _MAX_SHORTFALL
        found = search(reading.hearing, self._polite.start, Beam(6, 10, floor), reading.lead)
        ranked = sorted(found, key=lambda said: -found[said].score - LETTER_BONUS * len(said))
        if not (candidates := ranked[:_CANDIDATES]):
            return None
        scores = self._model.imagine().likelihoods([found[said].tokens for said in candidates])
        priors = dict(zip(candidates, scores, strict=True))
        said = max(
            candidates,
            key=lambda s: found[s].score + LETTER_BONUS * len(s) - _PRIOR_WEIGHT * priors[s],
        )
        best, match = found[said], self._grammar.match_letters(said) or self._bare(said)
        evidence = best.score - priors[said]
        shortfall = free.score - best.score
        fits = shortfall <= _tolerance(evidence, free, noisiness) or (
            match is not None and evidence > _AMPLE_EVIDENCE and _fits_once_named(reading, match)
        )
        # A transcript that is doubtful, and hardly the likelier, is no proof of extra words.
        rivals = shortfall < _RIVALRY < -free.score and not negates(reading.text)
        if (
            match is None
            or evidence < _MIN_EVIDENCE
            or not (fits or sounds_the_same(without_courtesy(reading.text), match.sentence))
            or (not rivals and adds_meaning(reading.text, match.sentence))
            or (not noisiness and changes_number(reading.text, _with_teens_as_tens(match.sentence)))
            # The tokens of "20.5" have the letters of "twenty five".
            or re.search(r"\d\.\d", reading.hearing.vocabulary.text(best.tokens))
        ):
            return None
        return match

    def _bare(self, said: str) -> Match | None:
        polite = self._polite.match_letters(said)
        return polite and self._grammar.match(without_courtesy(polite.sentence))


def _with_courtesy(grammar: Grammar) -> Grammar:
    """Also takes "could you, um, ... please", so that those words need not be heard exactly."""
    opening, filler, closing = (
        Element.of(phrases, optional=True) for phrases in (OPENINGS, FILLERS, CLOSINGS)
    )
    return Grammar(
        rule._replace(elements=(opening, filler, *rule.elements, closing)) for rule in grammar.rules
    )


def _fits_once_named(reading: _Reading, match: Match) -> bool:
    """A name with no token of its own loses to common words, until it is in the prompt."""
    spell = reading.hearing.vocabulary.spell
    words = spoken(" ".join(match.slots.values())).split()
    missed = [word for word in words if word not in letters(reading.text)]
    if not (names := [word.title() for word in missed if len(spell(f" {word}")) > 1]):
        return False
    hearing = reading.hearing.prompted(spell(f" {' '.join(names)}."))
    [rival] = hearing.likelihoods([reading.free.tokens], reading.lead)
    sentence = Grammar([Rule("", (Element.of([match.sentence]),), "")])
    return bool(search(hearing, sentence.start, Beam(4, 10, rival - _RIVALRY), reading.lead))


def _with_teens_as_tens(sentence: str) -> str:
    """Both ways: "sixty" for "sixteen" is a mishearing, where the grammar has no sixty."""
    return f"{sentence} {sentence.replace('teen', 'ty')}"


def _tolerance(evidence: float, free: Decoded, noisiness: float) -> float:
    """How much worse than the free transcript a sentence may score.

    `evidence` is how much likelier the audio makes that sentence: a long one that is mostly there
    is hardly chance. Noise, and Whisper's doubt in its own transcript, allow for more.
    """
    return 2.2 + (0.055 + 0.06 * noisiness) * evidence + 0.7 * min(-free.score, 10)


def _contrast(audio: Samples) -> float:
    """Decibels between the loud frames and the quiet ones."""
    quiet, loud = np.percentile(decibels(audio.reshape(-1, FRAME)), [10, 95])
    return float(loud - quiet)
