"""Dates, times, sums, units and places, from words."""

from datetime import date, datetime, time, timedelta
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.language.arithmetic import UnworkableError, evaluate, read_expression, say_number
from agent.language.dates import read_date, say_date
from agent.language.moments import read_moment, say_time
from agent.language.numbers import cardinal
from agent.language.places import find_place

MONDAY = date(2027, 3, 1)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("the day after tomorrow", "2027-03-03"),
        ("Monday", "2027-03-01"),
        ("next Monday", "2027-03-08"),
        ("last Friday", "2027-02-26"),
        ("in two weeks", "2027-03-15"),
        ("a hundred days ago", "2026-11-21"),
        ("the twenty fifth of December", "2027-12-25"),
        ("February 29th", "2028-02-29"),
        ("Jan 3, 1999", "1999-01-03"),
        ("the 31st", "2027-03-31"),
        ("the last Monday of this month", "2027-03-29"),
        ("Easter", "2027-03-28"),
        ("Valentine\u2019s Day", "2028-02-14"),
    ],
)
def test_dates(text, day):
    assert read_date(text, MONDAY).isoformat() == day


@pytest.mark.parametrize("text", ["", "May", "February 30th", "3/4", "in 99999 years", "my day"])
def test_no_date(text):
    with pytest.raises(ValueError):
        read_date(text, MONDAY)


@pytest.mark.parametrize(
    ("text", "clock", "either", "ahead", "days"),
    [
        ("seven", "07:00", True, None, ()),
        ("07:00", "07:00", False, None, ()),
        ("seven oh five p.m.", "19:05", False, None, ()),
        ("430am", "04:30", False, None, ()),
        ("twelve thirty a m", "00:30", False, None, ()),
        ("quarter to one in the afternoon", "12:45", False, None, ()),
        ("tomorrow at noon", "12:00", False, 1, ()),
        ("midnight tonight", "00:00", False, 1, ()),
        ("on the 5th at 5", "05:00", True, 4, ()),
        ("every morning at six o'clock", "06:00", False, None, tuple(range(7))),
        ("8 pm on Mondays and Fridays", "20:00", False, None, (0, 4)),
    ],
)
def test_moments(text, clock, either, ahead, days):
    day = None if ahead is None else MONDAY + timedelta(ahead)
    assert read_moment(text, MONDAY) == (time.fromisoformat(clock), either, day, days)


@pytest.mark.parametrize(
    "text", ["tomorrow", "25:00", "13 am", "7:75", "seven or eight", "7 upstairs"]
)
def test_no_moment(text):
    with pytest.raises(ValueError):
        read_moment(text, MONDAY)


@given(st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1)))
def test_what_it_says_of_a_time_or_date_it_can_read(moment):
    assert read_moment(say_time(moment), MONDAY).time == time(moment.hour, moment.minute)
    assert read_date(say_date(moment.date(), year=True).partition(", ")[2], MONDAY) == moment.date()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("two plus three times four", "14"),
        ("0.1 + 0.2", "0.3"),
        ("a hundred and twenty divided by seven", "about 17.14285714"),
        ("subtract 36 from five", "-31"),
        ("five minus negative two", "7"),
        ("15% of 1,200", "180"),
        ("80 plus ten percent", "88"),
        ("two and a half times 3 million", "7,500,000"),
        ("one third of twelve", "4"),
        ("the square root of 144", "12"),
        ("two to the tenth power", "1,024"),
        ("2+3)*(4", "20"),
        ("3² \u00d7 ½", "4.5"),
        ("20 factorial", "about 2.4329 times 10 to the power of 18"),
    ],
)
def test_sums(text, said):
    assert say_number(evaluate(read_expression(text))) == said


@pytest.mark.parametrize("text", ["1/0", "9^9^9", "square root of -1", "9999 factorial"])
def test_sums_with_no_answer(text):
    with pytest.raises(UnworkableError):
        evaluate(read_expression(text))


@pytest.mark.parametrize(
    "text", ["__import__('os')", "2 apples plus 3", "2 3", "(" * 250, "7 // 2"]
)
def test_no_sum(text):
    with pytest.raises(ValueError):
        read_expression(text)


@given(st.integers(0, 999_999), st.sampled_from("+-*/"), st.integers(1, 999_999))
def test_spoken_sums_are_exact(a, sign, b):
    word = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}[sign]
    expected = {"+": a + b, "-": a - b, "*": a * b, "/": Fraction(a, b)}[sign]
    assert evaluate(read_expression(f"{cardinal(a)} {word} {cardinal(b)}")) == expected


WORDS = "1 23 0.5 one half of the at pm to past plus - ( ) ^ % root next monday may 4th ago days ٣"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join) | st.text(max_size=20))
def test_readers_raise_nothing_but_value_errors(text):
    for read in (read_expression, lambda t: read_date(t, MONDAY), lambda t: read_moment(t, MONDAY)):
        try:
            assert read(text)
        except ValueError:
            continue


@pytest.mark.parametrize(
    ("text", "zone"),
    [
        ("Paris", "Europe/Paris"),
        ("Paris, Texas", "America/Chicago"),
        ("sao paulo", "America/Sao_Paulo"),
        ("New York", "America/New_York"),
        ("India", "Asia/Kolkata"),
        ("Pacific Standard Time", "America/Los_Angeles"),
    ],
)
def test_places(text, zone):
    assert find_place(text).zone == zone


def test_a_country_with_several_zones_says_which_city_it_means():
    assert find_place("Australia").name == "Sydney, Australia"
