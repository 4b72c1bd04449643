import itertools

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import DeskvoiceError
from agent.grammar import Grammar, Match, Rule, load_context
from agent.grammar.lexicon import Lexicon
from agent.grammar.lint import ambiguities
from agent.grammar.merge import is_same, merge
from agent.grammar.syntax import ExpressionError, Scope, parse_expression
from tests.support import assert_refused, run

LIGHTS = """\
context:
  expressions:
    setLamp:
      - "(@polite) [switch, turn] $power:state (the) ($room:where) lamp"
    dimLamp:
      - "dim (the) lamp to $pv.Percent:level"
  slots:
    power: [on, off]
    room: ["study", "Back Porch", "Zoë's room"]
  macros:
    polite: ["please", "could you"]
"""


@pytest.fixture
def load(tmp_path):
    def load(text, name="context.yml"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return load_context(tmp_path / name)

    return load


def grammar_of(*expressions, **slot_types):
    scope = Scope({name: Lexicon.of(phrases) for name, phrases in slot_types.items()}, {})
    return Grammar(
        Rule(f"i{n}", parse_expression(text, scope), f"f:{n}") for n, text in enumerate(expressions)
    )


@pytest.mark.parametrize(
    "saved",
    [
        LIGHTS,
        LIGHTS.replace("\n", "\r\n"),
        "\ufeff" + LIGHTS,
        LIGHTS.replace("'", "\u2019"),
        LIGHTS.replace("ë", "e\u0308"),
    ],
)
def test_a_context_as_people_save_it(load, saved):
    match = Grammar(load(saved).rules).match
    assert match("turn on lamp") == Match("setLamp", {"state": "on"})
    assert match("Could you switch off the back porch lamp?").slots["where"] == "Back Porch"
    assert match("turn on zoes room lamp").slots["where"] == "Zoë's room"
    assert match("dim the lamp to 40%") == Match("dimLamp", {"level": "40%"})
    assert match("don't turn on the lamp") is match("turn on the lamp later") is None


@pytest.mark.parametrize(
    ("kind", "said", "value", "outside"),
    [
        ("SingleDigitInteger", "zero", "0", "ten"),
        ("TwoDigitInteger", "ninety-nine", "99", "100"),
        ("TwoDigitInteger", "oh five", "5", "2.5"),
        ("Percent", "a hundred percent", "100%", "101%"),
        ("SingleDigitOrdinal", "third", "3rd", "tenth"),
        ("TwoDigitOrdinal", "twelfth", "12th", "twelve"),
        ("TwoDigitOrdinal", "21st", "21st", "100th"),
        ("Alphabetic", "Q", "q", "7"),
        ("Alphanumeric", "seven", "7", "cat"),
    ],
)
def test_built_ins(kind, said, value, outside):
    match = grammar_of(f"take $pv.{kind}:x").match
    assert match(f"take {said}").slots == {"x": value}
    assert match(f"take {outside}") is None


def test_sentences_are_never_listed():
    slots = " ".join(f"$pv.TwoDigitInteger:{name} and" for name in "abcdefghijklmnop")
    grammar = grammar_of(slots)
    assert len(grammar.match("42 and " * 16).slots) == 16
    assert list(ambiguities(grammar)) == []


def test_states_tell_unfinished_from_extendable_from_complete():
    start = grammar_of("tea (with milk)").start
    assert not start.after("teawith").final
    assert start.after("tea").final and start.after("tea").steps
    assert start.after("teawithmilk").final and not start.after("teawithmilk").steps
    assert start.after("coffee") is None


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("$power:state", "$colour:state", 4, "slot type 'colour' is not defined"),
        ("@polite", "@kind", 4, "macro 'kind' is not defined"),
        ("[switch, turn]", "[switch, turn", 4, "unmatched '['"),
        ("[switch, turn]", "[switch, (turn)]", 4, "cannot nest"),
        ("[switch, turn]", "[switch,, turn]", 4, "empty"),
        ("($room:where)", "(in $room:where)", 4, "must be one phrase"),
        ("$room:where", "$room:state", 4, "'state' is used twice"),
        ("lamp to", "lamp(s) to", 6, "put a space after 'lamp'"),
        ("dim (the) lamp to $pv.Percent:level", "(dim)", 6, "not optional"),
        ('"study"', "101", 9, "spell numbers out"),
        ("dimLamp", "setLamp", 5, "defined twice"),
        ("  macros", "  macro", 10, "unknown key 'macro'"),
        ('"dim (the) lamp to $pv.Percent:level"', "[dim, lower]", 6, "quotes"),
        ("    power", "\tpower", 8, "not valid YAML"),
        pytest.param("[on, off]", "[" * 500_000, 8, "nesting depth", id="deep"),
        (LIGHTS, "", 1, "empty"),
    ],
)
def test_a_fault_names_its_line_and_cause(load, tmp_path, old, new, line, cause):
    with pytest.raises(DeskvoiceError) as caught:
        load(LIGHTS.replace(old, new))
    assert str(caught.value).startswith(f"{tmp_path / 'context.yml'}:{line}: ")
    assert cause in str(caught.value)


def test_limits(load):
    with pytest.raises(DeskvoiceError, match="larger than"):
        load(LIGHTS + "#" * 1_000_000)
    aliases = "".join(f"    s{n}: *big\n" for n in range(100))
    with pytest.raises(DeskvoiceError, match="more than 50000"):
        load(LIGHTS.replace("  macros:", f"    big: &big [{'a,' * 1000}]\n{aliases}  macros:"))
    with pytest.raises(DeskvoiceError, match="UTF-8"):
        load(LIGHTS.encode("utf-16"))


@given(st.text("ab [](),$@:'pv.", max_size=25))
def test_any_expression_parses_or_is_refused(text):
    try:
        assert parse_expression(text, Scope({"a": Lexicon.of(["x"])}, {"b": Lexicon.of(["y"])}))
    except ExpressionError as error:
        assert str(error)


phrases = st.lists(st.sampled_from(["x", "y", "x y", "z"]), min_size=1, max_size=2, unique=True)
element = st.tuples(phrases, st.sampled_from(["choice", "optional", "slot"]))
expression = st.lists(element, min_size=1, max_size=3).filter(
    lambda elements: any(kind != "optional" for _, kind in elements)
)


@given(st.lists(expression, min_size=1, max_size=3))
def test_the_automaton_agrees_with_listing_every_sentence(expressions):
    texts, slot_types, meanings = [], {}, {}
    for n, elements in enumerate(expressions):
        forms = {"choice": "[{0}]", "optional": "({0})", "slot": "$t{1}{2}:s{2}"}
        texts.append(
            " ".join(forms[k].format(",".join(p), n, i) for i, (p, k) in enumerate(elements))
        )
        slot_types |= {f"t{n}{i}": p for i, (p, _) in enumerate(elements)}
        for said in itertools.product(*(p + [""] * (k == "optional") for p, k in elements)):
            slots = tuple((f"s{i}", s) for i, s in enumerate(said) if elements[i][1] == "slot")
            meanings.setdefault("".join(said).replace(" ", ""), set()).add((f"i{n}", slots))
    grammar = grammar_of(*texts, **slot_types)
    for said in meanings.keys() | map("".join, itertools.product("xyz", repeat=3)):
        match, state = grammar.match(" ".join(said)), grammar.start.after(said)
        assert bool(match) == bool(state and state.final) == (said in meanings)
        assert not match or (match.intent, tuple(match.slots.items())) in meanings[said]
    if any(len(found) > 1 for found in meanings.values()):
        assert list(ambiguities(grammar))
    elif all(kind != "slot" for elements in expressions for _, kind in elements):
        assert not list(ambiguities(grammar))


def test_the_two_integer_types_overlap():
    grammar = grammar_of("go $pv.SingleDigitInteger:n", "go $pv.TwoDigitInteger:n")
    assert list(ambiguities(grammar)) == [
        "f:1: 'go one' also matches i0 at f:0, with another meaning"
    ]


def test_merging_keeps_same_named_lists_apart(load):
    other = LIGHTS.replace("Lamp", "Fan").replace("lamp", "fan").replace("study", "attic")
    merged = merge([load(LIGHTS), load(other, "other.yml")])
    match = Grammar(load(yaml.safe_dump(merged), "merged.yml").rules).match
    assert match("turn on attic fan") and match("turn on study lamp")
    assert not match("turn on attic lamp")
    assert is_same(LIGHTS, merge([load(LIGHTS)])) and not is_same(LIGHTS, merged)


def test_check_passes_the_shipped_contexts_and_a_stranger(load):
    assert run("context", "check").returncode == 0
    assert run("context", "check", load(LIGHTS).path).returncode == 0


def test_check_reports_ambiguity(load):
    path = load(LIGHTS.replace("dim (the) lamp to $pv.Percent:level", "turn on the lamp")).path
    assert_refused(run("context", "check", path), f"{path}:6:", "turn on the lamp", "setLamp")


@pytest.mark.parametrize(
    ("entry", "name"),
    [("brewTea: [brew tea]", "'brewTea'"), ("clockTime: [time $pv.Percent:x]", "'x'")],
)
def test_an_installed_context_must_fit_the_handlers(home, entry, name):
    (home / "contexts").mkdir()
    (home / "contexts/mine.yml").write_text(f"context:\n  expressions:\n    {entry}\n")
    assert_refused(run("context", "check"), "mine.yml:3", name)
    assert_refused(run("reload"), "mine.yml:3", name)
    done = run("ask", "stop")
    assert done.returncode == 0 and "mine.yml:3" in done.stderr and "left out" in done.stderr
