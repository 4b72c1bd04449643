"""Whether a transcript says more than the grammar sentence that it was matched to.

Speech-to-intent finds the nearest sentence, and "don't turn on the lamp" is very near one.
Words are compared by sound, so that mishearing them ("ice smoker") is not taken for adding any.
"""

import itertools
import re
from collections.abc import Iterator
from functools import cache, lru_cache

from piper.phonemize_espeak import EspeakPhonemizer
from rapidfuzz.distance import Levenshtein

from agent.grammar import Grammar, Match, Rule
from agent.language.courtesy import without_courtesy
from agent.language.words import letters, spoken

_NEGATIONS = {"no", "not", "never", "dont", "doesnt", "didnt", "cant", "wont", "without"}
# Sounds that the sentence cannot account for. Inside it, more are put down to mishearing.
_EXTRA_AT_AN_END, _EXTRA_INSIDE = 3, 5
_SOUNDS_PER_SLIP = 16
_LONGEST_INSERTION = 4  # words
_MAX_SENTENCES = 5000


def adds_meaning(transcript: str, sentence: str) -> bool:
    heard, meant = spoken(without_courtesy(transcript)).split(), spoken(sentence).split()
    if _NEGATIONS.intersection(heard).difference(meant):
        return True
    sounds, target = [_sounds(word) for word in heard], "".join(map(_sounds, meant))
    distance = Levenshtein.distance("".join(sounds), target)
    for start, stop in itertools.combinations(range(len(sounds) + 1), 2):
        at_an_end = start == 0 or stop == len(sounds)
        if at_an_end or stop - start <= _LONGEST_INSERTION:
            # Words are extra if the two sound more alike without them.
            rest = "".join(sounds[:start] + sounds[stop:])
            gain = distance - Levenshtein.distance(rest, target)
            if rest and gain >= (_EXTRA_AT_AN_END if at_an_end else _EXTRA_INSIDE):
                return True
    return False


def negates(transcript: str) -> bool:
    return bool(_NEGATIONS.intersection(spoken(transcript).split()))


def sounds_the_same(transcript: str, sentence: str) -> bool:
    """As "sweeteners" does for "sweetener" at the end of a long order, but not "van" for "fan"."""
    heard, meant = ("".join(map(_sounds, spoken(text).split())) for text in (transcript, sentence))
    return Levenshtein.distance(heard, meant) <= len(meant) // _SOUNDS_PER_SLIP


def changes_number(transcript: str, sentence: str) -> bool:
    """Whether the transcript has a number that the sentence lacks. "2" and "4" may be words."""
    numbers = re.findall(r"\d[\d.]*\d(?!\d|st|nd|rd|th)", transcript)
    return any(letters(number) not in letters(sentence) for number in numbers)


def nearest_sentence(grammar: Grammar, match: Match, transcript: str) -> str | None:
    """Of the sentences that mean `match`, the most like `transcript`."""
    rules = (rule for rule in grammar.rules if rule.intent == match.intent)
    sentences = itertools.chain.from_iterable(_sentences(rule, match.slots) for rule in rules)
    heard = letters(transcript)
    return min(sentences, key=lambda s: Levenshtein.distance(letters(s), heard), default=None)


def _sentences(rule: Rule, slots: dict[str, str]) -> Iterator[str]:
    if not slots.keys() <= rule.slots:
        return
    choices = []
    for element in rule.elements:
        filled = any(slot in slots for _, slot in element.options)
        phrases = [
            phrase
            for lexicon, slot in element.options
            if (slot in slots if filled else slot is None)
            for phrase, value in lexicon.entries()
            if slot is None or value.casefold() == slots[slot].casefold()
        ]
        choices.append(phrases + [""] * (element.optional and not filled))
    for phrases_said in itertools.islice(itertools.product(*choices), _MAX_SENTENCES):
        yield " ".join(filter(None, phrases_said))


@lru_cache(maxsize=4096)
def _sounds(word: str) -> str:
    phonemes = itertools.chain.from_iterable(_espeak().phonemize("en-us", word))
    return re.sub(r"[\u02c8\u02cc\u02d0 .]", "", "".join(phonemes))  # stress and length


@cache
def _espeak() -> EspeakPhonemizer:
    return EspeakPhonemizer()
