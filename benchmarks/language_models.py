"""The language models side by side: right answers, right plans, and delay."""

import re
import time
from contextlib import closing

import numpy as np

from agent.assembly import Kit
from agent.clock import RealClock
from agent.engines import Message
from agent.models.catalog import names
from agent.orchestrator.plan import Offer
from agent.runtime.answers import build_prompt, stream_answer
from agent.runtime.mind import Mind
from agent.settings import resolve
from benchmarks.harness import DEVICES, scratch

# Each with what a right answer has in it.
QUESTIONS = {
    "What is the capital of Australia?": "canberra",
    "Who wrote Pride and Prejudice?": "austen",
    "What is the tallest mountain in Africa?": "kilimanjaro",
    "Which planet is closest to the sun?": "mercury",
    "What is the chemical symbol for potassium?": r"\bk\b",
    "In what year did the Berlin Wall fall?": "1989",
    "Who painted The Starry Night?": "gogh",
    "What language is spoken in Brazil?": "portuguese",
    "How many strings does a violin have?": r"four|\b4\b",
    "What is the longest bone in the body?": "femur",
    "Which gas do plants take in?": "carbon dioxide|co2",
    "What is a baby kangaroo called?": "joey",
    "What is the main ingredient of hummus?": "chickpea",
    "Which river flows through Budapest?": "danube",
    "Who was the second person to walk on the moon?": "aldrin",
    "What is the currency of Poland?": "z[lł]oty",
    "How do you say thank you in German?": "danke",
    "What is the hardest natural mineral?": "diamond",
    "Which vitamin does sunlight help the skin make?": r"vitamin d",
    "Who composed The Four Seasons?": "vivaldi",
    "What can I use instead of buttermilk?": "lemon|vinegar|yog",
    "What is the capital of Slovenia?": "ljubljana",
    "How many players are on a volleyball team?": r"six|\b6\b",
    "Which organ makes insulin?": "pancreas",
    "What is the plural of cactus?": "cacti",
}
# Each is offered these three handlers, and has the one to choose, or none.
OFFERED = "deviceSwitch", "timerSet", "volumeUp"
PLANS = {
    "I'd love the desk lamp on": "deviceSwitch",
    "kill the power to the heater, off with it": "deviceSwitch",
    "desk lamp should be off": "deviceSwitch",
    "beep in three minutes": "timerSet",
    "give me a shout after ten minutes": "timerSet",
    "my eggs need six minutes": "timerSet",
    "you're mumbling": "volumeUp",
    "that's barely audible": "volumeUp",
    "is the desk lamp on": None,
    "who invented the egg timer": None,
    "talk faster": None,
    "the heater was on for ten minutes": None,
    "what is the volume of a sphere": None,
    "tell me a joke": None,
}


def language_models(_):
    rows = []
    for name in names("llm"):
        settings = resolve({"models": {"llm": name}, "devices": DEVICES}, scratch())
        with closing(Kit(scratch(), settings=settings)) as kit:
            model = kit.engines.language_model
            model.wait_until_ready()
            answers = [_answer(model, question) for question in QUESTIONS]
            right = sum(
                bool(re.search(expected, text, re.IGNORECASE))
                for expected, (text, _) in zip(QUESTIONS.values(), answers, strict=True)
            )
            with kit.start(RealClock(), None, scratch=True) as device:
                plans = [_plan(kit, device.world, text) for text in PLANS]
            chosen = sum(got == want for (got, _), want in zip(plans, PLANS.values(), strict=True))
            with open(f"/proc/{model.process.pid}/status") as status:  # noqa: PTH123
                megabytes = int(status.read().split("VmHWM:")[1].split()[0]) // 1024
        cell = (
            f"{right} of {len(QUESTIONS)} answers right, first clause in {_median(answers)}; "
            f"{chosen} of {len(PLANS)} plans right, in {_median(plans)}; {megabytes:,} MB"
        )
        rows.append([f"LLM: {name}", cell, ""])
    return {"rows": rows}


def _answer(model, question):
    said, start = [], time.perf_counter()
    prompt = build_prompt([Message("user", question)])
    stream_answer(
        model, prompt, lambda: True, lambda text: said.append((text, time.perf_counter()))
    )
    return " ".join(text for text, _ in said), said[0][1] - start


def _plan(kit, world, text):
    offer, news = Offer(text, [kit.registry.handlers[each] for each in OFFERED], world), []
    start = time.perf_counter()
    Mind(None, lambda: kit.engines.language_model, bool).plan(0, offer, lambda: True, news.append)
    intents = [match.intent for match in news[-1].proposal.matches]
    return " ".join(intents) or None, time.perf_counter() - start


def _median(timed):
    return f"{np.median([seconds for _, seconds in timed]) * 1000:,.0f} ms"
