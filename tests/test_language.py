import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.language.clauses import ClauseCutter
from agent.language.courtesy import is_no, is_yes, without_courtesy
from agent.language.durations import read_duration, say_duration
from agent.language.numbers import cardinal
from agent.language.words import spoken


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("A 12-oz Café", "a twelve ounce cafe"),
        ("What\u2019s 50%?", "whats fifty percent"),
        ("cafe\u0301", "cafe"),
        ("the 21st, at 7:05", "the twenty first at seven five"),
        ("-5 or 2.5 or .5 or 1,000", "minus five or two point five or point five or one thousand"),
        ("1/2", "one / two"),
        ("stop 停", "stop 停"),
    ],
)
def test_writing_becomes_speech(written, said):
    assert spoken(written) == said


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("an hour and a half", 5400),
        ("two and a half minutes", 150),
        ("a hundred and twenty minutes", 7200),
        ("half an hour", 1800),
        ("three quarters of an hour", 2700),
        ("1 1/2 hours", 5400),
        ("20.5 minutes", 1230),
        ("2 min 30 s", 150),
        ("1 hour, 5 minutes and 30 seconds", 3930),
    ],
)
def test_durations(text, seconds):
    assert read_duration(text) == seconds


@pytest.mark.parametrize(
    "text",
    ["", "five", "-5 minutes", "5 months", "5 minutes ago", "5 minutes 10 minutes", "5-10 minutes"],
)
def test_what_is_not_a_duration(text):
    with pytest.raises(ValueError):
        read_duration(text)


@given(st.integers(1, 999_999))
def test_a_duration_survives_being_said(seconds):
    assert read_duration(say_duration(seconds)) == seconds
    assert read_duration(f"{cardinal(seconds)} seconds") == seconds


@given(st.text(max_size=60) | st.from_regex(r"(\d{1,9}|[.,:/ -]|half|hours?|and|a|point){0,9}"))
def test_any_text_is_a_duration_or_a_value_error(text):
    try:
        assert read_duration(text) >= 0
    except ValueError as error:
        assert str(error)


def cut(pieces):
    cutter = ClauseCutter()
    return [clause for piece in pieces for clause in cutter.add(piece)] + cutter.finish()


def test_markup_is_not_read_and_titles_and_prices_stay_whole():
    assert cut("**Tip:** Dr. Who paid $3.50 at 7:00; it was -5°C.") == [
        "Tip:",
        "Dr. Who paid 3 dollars 50 at 7:00;",
        "it was minus 5 degrees Celsius.",
    ]


def test_the_first_clause_comes_before_the_sentence_ends():
    assert ClauseCutter().add("The sky looks blue because air ") == ["The sky looks blue"]


@given(st.lists(st.sampled_from(["cat", "and", "dog,", "ran.", "Mr.", "to", "7"]), max_size=60))
def test_cutting_keeps_every_word(words):
    assert " ".join(cut(" ".join(words))).split() == words


def test_courtesy_goes():
    assert without_courtesy("Could you, um, stop the timer please?") == "stop the timer"


@pytest.mark.parametrize("text", ["yes", "Yes, please.", "confirm", "OK", "yeah go ahead"])
def test_a_clear_yes(text):
    assert is_yes(text) and not is_no(text)


@pytest.mark.parametrize(
    "text", ["", "not okay", "don't do it", "yes, no", "yes?", "yes but later"]
)
def test_anything_else_is_no_yes(text):
    assert not is_yes(text)
