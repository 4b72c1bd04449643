"""Timers, alarms and reminders, through power cuts, leaps of the clock and daylight saving."""

from contextlib import ExitStack
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from agent.clock import VirtualClock
from agent.schedule.bell import Bell
from tests.support import NOON, Desk, replay

DAY = 86_400
HELSINKI = ZoneInfo("Europe/Helsinki")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=HELSINKI).timestamp()


class Day(Desk):
    def __init__(self, device):
        super().__init__(device)
        self.clock = self.world.clock
        self.bell = Bell(self.world.alerts, self.clock, self.world.time)

    def live(self, seconds, heard=True):
        """What is announced in that time, each with when."""
        end, told = self.clock.now() + seconds, []
        while True:
            for notice in self.bell.take_due():
                local = datetime.fromtimestamp(self.clock.wall(), HELSINKI)
                told.append((f"{local:%a %H:%M:%S}", notice.kind, notice.text))
                self.bell.settle(notice, heard)
            if self.clock.now() >= end:
                return told
            wait = self.bell.wait()
            self.clock.advance(min(DAY if wait is None else max(wait, 0), end - self.clock.now()))


@pytest.fixture
def boot(kit, home, monkeypatch, stack):
    """Cuts the power, and starts again at that time with the same state."""
    monkeypatch.setattr(kit, "home", home)
    running = stack.enter_context(ExitStack())

    def boot(wall=NOON, **options):
        running.close()
        clock = VirtualClock(wall, **options)
        return Day(running.enter_context(kit.start(clock, None, scratch=False)))

    return boot


@pytest.mark.parametrize(
    ("words", "seconds", "said"),
    [
        ("an hour and a half", 5400, "1 hour and 30 minutes"),
        ("two and a half minutes", 150, "2 minutes and 30 seconds"),
        ("a hundred and twenty minutes", 7200, "2 hours"),
        ("fifteen minutes", 900, "15 minutes"),
    ],
)
def test_a_length_is_exact_and_read_back(desk, words, seconds, said):
    events = desk.ask(f"set a timer for {words}")
    assert events.calls == [("timer.set", {"duration": seconds})]
    assert events.said == f"Timer set, for {said}."


def test_it_means_the_timer_just_spoken_of(boot):
    day = boot()
    day.ask("twenty minute timer", "five minute timer", "add two minutes", "pause it")
    assert day.live(100) == []
    assert day.ask("resume it").said == "Resumed, with 7 minutes left."
    assert [when for when, *_ in day.live(500)] == ["Mon 14:08:40"]
    day.ask("three minute timer")
    assert day.ask("cancel it").said == "Cancelled the 3 minute timer."
    assert [when for when, *_ in day.live(DAY)] == ["Mon 14:20:00"]


def test_that_is_never_something_before_a_request_that_failed(desk):
    desk.ask("five minute timer", "book me a flight", "cancel that")
    assert len(desk.world.alerts.all()) == 1


def test_a_store_that_cannot_be_read_fails_a_turn_and_does_not_hang_it(desk):
    desk.world.store.run("DROP TABLE phrasings")
    assert desk.ask("why is it so", "stop").outcomes == ["error", "error"]


def test_cancelling_asks_which_only_if_it_must(desk):
    desk.ask("five minute timer called tea", "ten minute timer")
    assert "Which one" in desk.ask("cancel the timer").said
    assert desk.ask("the ten minute one").said == "Cancelled the 10 minute timer."
    assert desk.ask("cancel the timer").said == "Cancelled the tea timer."


@pytest.mark.parametrize("answers", [["cancel"], ["purple", "monkey"]])
def test_a_question_can_be_left(desk, answers):
    events = desk.ask("set an alarm", *answers)
    assert events.outcomes[-1] == "cancelled" and desk.world.alerts.all() == []


def test_weekdays_at_seven_for_a_fortnight(boot):
    day = boot()
    assert day.ask("set an alarm", "weekdays at seven").said.endswith("for 7 AM on weekdays.")
    week = [f"{name} 07:00:00" for name in ("Tue", "Wed", "Thu", "Fri", "Mon")]
    assert [when for when, *_ in day.live(14 * DAY)] == week * 2


def test_one_pm_asked_at_a_minute_to_noon(boot):
    day = boot(at("2027-03-01 11:59"))
    day.ask("set an alarm for one p m")
    assert day.live(61 * 60 - 1) == [] and len(day.live(1)) == 1 and day.live(2 * DAY) == []


@pytest.mark.parametrize(
    ("eve", "rings"),
    [
        ("2027-03-27", ["Sun 04:00:00", "Mon 03:30:00"]),
        ("2027-10-30", ["Sun 03:30:00", "Mon 03:30:00"]),
    ],
)
def test_a_time_that_is_skipped_or_doubled_rings_once(boot, eve, rings):
    day = boot(at(f"{eve} 12:00"))
    day.ask("set an alarm for 3:30 am every day")
    assert [when for _ in range(48 * 6) for when, *_ in day.live(600)] == rings


def test_a_power_cut_during_a_timer(boot):
    boot().ask("ten minute timer", "two minute timer called eggs")
    assert boot(NOON + 300).live(400) == [
        ("Mon 14:05:00", "news", "You missed your eggs timer, by 3 minutes."),
        ("Mon 14:10:00", "alarm", "Your 10 minute timer is done."),
    ]
    assert boot(NOON + 800).live(DAY) == []


def test_a_timer_moved_to_a_machine_that_has_long_been_on_keeps_its_time(boot):
    boot().ask("ten minute timer")
    day = boot(NOON - DAY)
    day.clock.advance(DAY + 60)
    assert [when for when, *_ in day.live(DAY)] == ["Mon 14:10:00"]


@pytest.mark.parametrize(("error", "is_set"), [(-60, False), (-DAY, False), (-DAY, True)])
def test_a_clock_that_comes_back_behind_makes_no_timer_longer(boot, error, is_set):
    boot().ask("ten minute timer")
    day = boot(NOON + error, is_set=is_set)
    assert day.live(599) == [] and len(day.live(1)) == 1


def test_a_power_cut_while_it_rings(boot):
    day = boot()
    day.ask("remind me to feed my cat in one minute")
    day.clock.advance(60)
    assert day.bell.take_due() and not day.bell.take_due()
    assert boot(NOON + 90).live(1)[0][1:] == ("alarm", "This is your reminder to feed your cat.")


def test_a_clock_that_boots_days_behind_and_then_leaps(boot):
    boot().ask(*(f"set an alarm for {hour} am every day" for hour in range(5, 11)))
    day = boot(NOON + 60, is_set=False)
    assert "not been set" in day.ask("what time is it").said
    assert "not set" in day.ask("set an alarm for 9 pm").said
    day.ask("ten minute timer")
    assert [kind for _, kind, _ in day.live(60)] == ["kept"]
    day.clock.leap(5 * DAY)
    told = day.live(540)
    assert [text for _, kind, text in told if kind == "alarm"] == ["Your 10 minute timer is done."]
    assert len({text for *_, text in told}) == 5 and told[-1][0] == "Sat 14:11:00"
    assert day.ask("what time is it").said == "It's 2:11 PM." and len(day.live(DAY)) == 6


def test_a_leap_is_written_down_in_case_the_power_then_fails(boot):
    day = boot(NOON - 3 * DAY, is_set=False)
    day.ask("ten minute timer")
    day.clock.leap(3 * DAY)
    day.live(1)
    assert [when for when, *_ in boot(NOON + 60).live(DAY)] == ["Mon 14:10:00"]


def test_a_clock_that_was_ahead_skips_no_alarm(boot):
    day = boot(NOON + 30 * DAY)
    day.ask("set an alarm for 7 am every day")
    day.clock.leap(-30 * DAY)
    assert [when for when, *_ in day.live(2 * DAY)] == ["Tue 07:00:00", "Wed 07:00:00"]


def test_the_clock_can_be_set_by_voice_until_it_is_really_set(boot):
    day = boot(is_set=False)
    day.ask(
        "five minute timer", "set the date to June 5th 2027", "yes", "the time is 9:30 pm", "yes"
    )
    assert day.ask("what's the date", "what time is it", "how long is left").said == (
        "It's Saturday, June fifth, 2027. It's 9:30 PM. Your 5 minute timer has 5 minutes left."
    )
    day.clock.leap(3600)
    assert day.ask("what time is it").said == "It's 3 PM."


def test_an_alarm_that_nobody_heard_is_told_of_later_and_rings_again_tomorrow(boot):
    day = boot()
    day.ask("wake me up at seven every day")
    kinds = [(when, kind) for when, kind, _ in day.live(2 * DAY, heard=False)]
    assert kinds == [(f"{d} 07:00:00", kind) for d in ("Tue", "Wed") for kind in ("alarm", "kept")]


def test_stopping_what_has_just_rung_cancels_nothing_else(boot):
    day = boot()
    day.ask("one minute timer", "one hour timer", "set an alarm for 2:02 pm every day")
    day.live(60)
    day.ask("stop the timer")
    day.live(60)
    day.ask("turn off the alarm")
    assert day.ask("snooze").said == "Snoozed, for 9 minutes."
    assert [when for when, *_ in day.live(DAY)] == ["Mon 14:11:00", "Mon 15:00:00", "Tue 14:02:00"]
    day.live(600)
    assert day.ask("snooze").said == "Nothing is ringing."


def test_alarms_are_listed_moved_and_cancelled_by_any_description(desk):
    desk.ask("wake me at six thirty on weekdays", "set an alarm for 9 pm called pills")
    assert desk.ask("what alarms do I have").said == (
        "You have 2 alarms: 9 PM today, called pills and 6:30 AM on weekdays."
    )
    assert "2 alarms" in desk.ask("what alarms are currently active").said
    assert "1 alarm:" in desk.ask("is there an alarm for tomorrow").said
    for which in ("6:30", "morning", "tomorrow", "weekday", "half past six"):
        assert "6:30 AM" in desk.ask(f"cancel the {which} alarm", "undo").said
    assert desk.ask("cancel the 6:30 pm alarm").said == "You have no such alarm."
    assert desk.ask("move the morning alarm to 7 am").said == "Moved it to 7 AM on weekdays."
    assert "9 PM" in desk.ask("cancel my alarm", "pills").of("say")[-1]["text"]
    assert len(desk.world.alerts.all()) == 1


@pytest.mark.parametrize(
    ("text", "what", "when"),
    [
        ("remind me to call Sam at five", "to call Sam", "2027-03-01T17:00:00"),
        ("remind me tomorrow at 5 to look at it", "to look at it", "2027-03-02T17:00:00"),
        ("remind me to buy 2 pies on Friday", "to buy 2 pies", "2027-03-05T09:00:00"),
        ("remind me to turn on the oven tonight", "to turn on the oven", "2027-03-01T20:00:00"),
        ("remind me about tax on May 3rd at 2:30 p.m.", "about tax", "2027-05-03T14:30:00"),
    ],
)
def test_a_reminder_is_split_into_what_and_when(desk, text, what, when):
    assert desk.ask(text).calls == [("reminder.set", {"text": what, "at": when})]


def test_a_reminder_with_no_time_asks_for_one(desk):
    events = desk.ask("remind me to take pill 2", "in ten minutes")
    assert events.calls == [("reminder.set", {"text": "to take pill 2", "duration": 600})]
    assert desk.ask("cancel it").said == "Cancelled the reminder to take pill 2."


def test_a_time_that_has_passed_is_declined(desk):
    assert desk.ask("set an alarm for 9 am today").said == "That time has already passed."


def test_a_full_disk_is_owned_up_to(desk):
    desk.world.store.run("PRAGMA max_page_count = 1")
    events = desk.ask(*[f"five minute timer called {'x' * 1500}"] * 4)
    assert events.of("say")[-1]["text"] == "Sorry, that was not saved. My disk is full."
    assert events.of("result")[-1]["ok"] is False and "full" in events.of("error")[-1]["message"]


def test_a_disk_that_stays_full_costs_no_later_ring(boot):
    day = boot()
    day.ask("set an alarm for 7 am every day", "ten minute timer")
    day.world.store.run("PRAGMA query_only = ON")
    assert [when for when, *_ in day.live(2 * DAY)] == [
        "Mon 14:10:00",
        "Tue 07:00:00",
        "Wed 07:00:00",
    ]
    day.world.store.run("PRAGMA query_only = OFF")
    day.live(1)
    assert [when for when, *_ in boot(NOON + 2 * DAY).live(DAY)] == ["Thu 07:00:00"]


@pytest.mark.parametrize("word", ["Stop.", "Snooze."])
@pytest.mark.parametrize("pause", [7, 11.3])
def test_a_bare_word_ends_the_ringing_and_later_audio_plays(kit, pause, word):
    parts = "Set a timer for five seconds.", pause, word, 8, "Jarvis, what time is it?"
    events = replay(kit, *parts, button=True)
    names = ["timer.set", "system.stop" if word == "Stop." else "alarm.snooze", "clock.time"]
    assert [name for name, _ in events.calls] == names and "repeated" not in events.outcomes
    ring = next(event for event in events if event["turn"] == events[0]["turn"] + 1)
    assert ring["t"] - events.of("call")[0]["t"] == pytest.approx(5, abs=0.05)
    assert events.of("say")[-1]["text"].startswith("It's")


def test_a_spoken_alarm_takes_its_parts_from_the_grammar(kit):
    events = replay(kit, "Wake me up at half past six tomorrow.", button=True, dry_run=True)
    assert events.one("intent")["route"] == "grammar"
    assert events.one("call")["args"]["at"].endswith("T06:30:00")
