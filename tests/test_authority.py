"""What the LLM may and may not bring about; undoing; secrets; and the log."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent import audit
from agent.clock import VirtualClock
from agent.engines import INSTRUCTIONS, Message, TooLongError
from agent.language.clauses import ClauseCutter
from agent.language.secrets import redact
from agent.orchestrator.plan import Offer
from agent.runtime.answers import stream_answer
from tests.support import NOON, Desk, assert_refused, run

ODD = "desk lamp light on"


@pytest.fixture
def llm(kit, monkeypatch):
    """Makes the language model write whatever a test wants. Returns the prompts that it got."""

    def script(plan="", answer="Fine."):
        def write(messages, take, schema=None):
            prompts.append((messages, schema))
            for letter in (
                (plan if isinstance(plan, str) else json.dumps(plan)) if schema else answer
            ):
                if not take(letter):
                    return

        monkeypatch.setattr(kit.engines.language_model, "answer", write)
        return prompts

    prompts = []
    return script


def switch(name="desk lamp", state="on", tool="device.switch"):
    return {"tool": tool, "arguments": {"name": name, "state": state}}


def test_the_real_llm_is_held_to_the_schema_and_its_plan_is_read_back(desk):
    events = desk.ask(ODD)
    assert events.one("intent")["route"] == "llm" and events.outcomes == ["asked"]
    assert not desk.world.house.drivers["desk lamp"].state().on
    confirmed = events.one("confirm")
    assert desk.ask("yes").calls == [(confirmed["handler"], confirmed["args"])]


@pytest.mark.parametrize(
    "plan",
    [
        {"calls": [switch("heater")]},
        {"calls": [switch(state="off")]},
        {"calls": [{"tool": "memory.erase"}]},
        {"calls": [switch() | {"force": True}]},
        {"calls": [switch(), {"tool": "device.switch"}]},
        {"calls": []},
        "Sure! I'll do that.",
        '{"calls": [{"tool": "device.switch", "argu',
    ],
)
def test_a_plan_that_is_not_grounded_or_not_offered_is_no_plan(desk, llm, plan):
    prompts = llm(plan)
    events = desk.ask(ODD)
    assert prompts[0][1] and not events.of("intent") and not events.calls


def test_a_plan_may_have_several_calls(kit, desk):
    handlers = [kit.registry.handlers[name] for name in ("deviceSwitch", "timerSet")]
    offer = Offer("desk lamp on and ring in ten minutes", handlers, desk.world)
    timer = {"tool": "timer.set", "arguments": {"duration": "ten minutes"}}
    matches = offer.read(f"```json\n{json.dumps({'calls': [switch(), timer]})}\n```")
    assert [match.intent for match in matches] == ["deviceSwitch", "timerSet"]


def test_commands_joined_by_and_need_no_llm_and_share_one_yes(desk):
    events = desk.ask("set a timer for one hour and ten minutes and turn on the heater")
    assert len(events.of("confirm")) == 2 and not events.calls
    assert events.said == "Set a timer for 1 hour and 10 minutes? And: Turn on the heater?"
    assert [name for name, _ in desk.ask("yes").calls] == ["timer.set", "device.switch"]


def test_a_question_about_a_lamp_never_switches_it(desk, llm):
    llm({"calls": [switch()]})
    for text in (
        "is the desk lamp on",
        "was the desk lamp switched on",
        "who put the desk lamp on",
    ):
        events = desk.ask(text, "yes")
        assert "device.switch" not in str(events)


def test_a_yes_comes_too_late_after_half_a_minute(desk):
    desk.ask("turn on the heater")
    desk.world.clock.advance(31)
    assert desk.ask("yes").calls == []


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Sure, I've turned on the lamp.", "Sure, I can't do that."),
        ("I will set that up for you.", "I can't do that."),
        ("The kitchen light is now off.", "I can't do that."),
        ('{"tool": "device.switch"}', "I don't know."),
        ('Here it is. ```json {"a": 1}```', "Here it is."),
        ("The sun has set, and I can tell you why.", "The sun has set, and I can tell you why."),
    ],
)
def test_false_claims_and_json_are_never_said(desk, llm, written, said):
    llm(answer=written)
    assert desk.ask("why is the sky blue").said == said


def test_the_prompt_begins_alike_at_any_time(desk, llm):
    prompts = llm()
    desk.ask("why is the sky blue")
    desk.world.clock.advance(86_400 * 40)
    desk.ask("why is grass green")
    assert [messages[:-1] for messages, _ in prompts] == [[INSTRUCTIONS]] * 2


@pytest.mark.parametrize("text", ["what's the weather", "any news", "what's today's weather"])
def test_it_invents_nothing_that_needs_a_network(desk, text):
    assert desk.ask(text).said == "I can't know that: I'm not online."


def test_history_is_pruned_until_it_fits_the_real_window(kit):
    old = [Message("user", "停" * 1500), Message("assistant", "No.")]
    said, question = [], Message("user", "What is the capital of France?")
    stream_answer(
        kit.engines.language_model, [INSTRUCTIONS, *old, question], lambda: True, said.append
    )
    assert "Paris" in " ".join(said)
    with pytest.raises(TooLongError):
        stream_answer(kit.engines.language_model, [INSTRUCTIONS, old[0]], lambda: True, said.append)


@pytest.mark.parametrize(
    ("change", "question"),
    [
        ("ten minute timer", "timer status"),
        ("cancel the tea timer", "timer status"),
        ("add two minutes", "timer status"),
        ("set an alarm for 7 am", "list my alarms"),
        ("add eggs and milk to the shopping list", "read my shopping list"),
        ("remove it's bread from the shopping list", "read my shopping list"),
        ("remember that the key is in the shed", "list my memories"),
        ("volume three", "what's the volume"),
        ("turn on the desk lamp", "is the desk lamp on"),
    ],
)
def test_undo_puts_it_back(desk, change, question):
    desk.ask("five minute timer called tea", "add it's bread to the shopping list")
    before = desk.ask(question).said
    done = desk.ask(change).said
    assert desk.ask(question).said != before
    assert desk.ask("undo that").said == f"I've undone this: {done}"
    assert desk.ask(question).said == before


def test_undo_never_works_a_relay_unasked_nor_reaches_far_back(desk):
    desk.ask("turn on the heater", "yes", "turn off the heater", "yes")
    assert desk.ask("undo").said == "I can't undo that." and desk.pin(24).state == 1
    desk.ask("five minute timer")
    desk.world.clock.advance(601)
    assert desk.ask("undo").said == "There's nothing to undo."


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("The wifi password is correct horse battery.", "horse"),
        ("my password for the bank is, Tr0ub4dor&3", "Tr0ub4dor"),
        ("my PIN is 4 7 1 1", "4 7"),
        ("export API_KEY=abc123", "abc123"),
        ('{"password": "opensesame"}', "opensesame"),
        ("use sk-" + "a1" * 12 + " for it", "a1a1"),
        ("https://me:letmein@example.org/", "letmein"),
        ("card 4111 1111 1111 1111 expires", "1111"),
        ("-----BEGIN OPENSSH PRIVATE KEY-----\nabc\ndef", "def"),
    ],
)
def test_secrets_are_hidden_even_a_letter_at_a_time(text, secret):
    cutter = ClauseCutter()
    clauses = [clause for letter in text for clause in cutter.add(letter)] + cutter.finish()
    assert secret not in redact(text) and secret not in " ".join(clauses)


@pytest.mark.parametrize(
    "text",
    ["A password is required here.", "Pin 17 is the button.", "It is 299792458 metres a second."],
)
def test_plain_text_is_left_alone(text):
    assert redact(text) == text


@given(st.text(max_size=200))
def test_hiding_twice_is_hiding_once(text):
    hidden = redact(f"password: {text}")
    assert redact(hidden) == hidden


def traces(home, word):
    return [path.name for path in home.rglob("*") if path.is_file() and word in path.read_bytes()]


def test_a_secret_is_neither_kept_nor_logged(home):
    done = run("ask", "--json", "remember that my password is swordfish")
    assert done.events.outcomes == ["declined"] and "swordfish" not in done.stdout
    assert "(hidden)" in run("log").stdout and traces(home, b"swordfish") == []


def test_a_turn_can_be_replayed_from_the_log_and_changes_nothing(home):
    run("ask", input="set a timer\nten minutes\n")
    run("ask", "--dry-run", "what time is it")
    first, second = map(json.loads, run("log", "--json").stdout.splitlines())
    assert second["follows"] == first["id"] and "timer.set(duration=600)" in run("log").stdout
    assert run("log", "--json", "--replay", second["id"]).events.calls == [
        ("timer.set", {"duration": 600})
    ]
    assert run("ask", "--json", "timer status").events.said.count("timer") == 1
    assert_refused(run("log", "--replay", 99), "not in the log")


def test_the_log_is_bounded_and_its_words_expire(kit, home, monkeypatch):
    monkeypatch.setattr(audit, "MAX_TURNS", 3)
    monkeypatch.setattr(kit, "home", home)
    with kit.start(VirtualClock(NOON), None, scratch=False) as device:
        Desk(device).ask(*["is zucchini on my shopping list"] * 5)
        device.runtime.settle()
        assert len(device.world.audit.latest(10)) == 3 and traces(home, b"zucchini")
        device.world.clock.advance(7 * 86_400)
        [entry] = device.world.audit.latest(1)
    assert entry.expired and entry.events[0]["handler"] == "list.check"
    assert traces(home, b"zucchini") == []


def test_with_no_days_to_keep_them_words_are_never_written(home):
    (home / "config.toml").write_text("privacy.keep_words_days = 0")
    run("ask", "is zucchini on my shopping list")
    assert traces(home, b"zucchini") == [] and "list.check" in run("log").stdout
    assert_refused(run("log", "--replay", 1), "no words")


def test_forgetting_everything_leaves_no_trace(home):
    (home / "documents").mkdir()
    (home / "documents/pets.txt").write_text("The zucchini is kept in the shed.")
    lines = [
        "remember that the zucchini is ripe",
        "add zucchini to the shopping list",
        "export the shopping list",
        "remind me to water the zucchini in two hours",
        "search my documents for unicorns",
    ]
    run("ask", input="\n".join(lines))
    (home / "documents/pets.txt").unlink()
    assert sorted(traces(home, b"zucchini")) == ["documents.db", "shopping.txt", "state.db"]
    run("ask", input="forget everything\nno")
    assert traces(home, b"zucchini")
    events = run(
        "ask", "--json", input="where is the zucchini\nforget everything\nyes\nundo"
    ).events
    assert events.said.endswith("There's nothing to undo.") and traces(home, b"zucchini") == []
