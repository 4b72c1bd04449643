"""Writes the table and the plots of docs/performance.md."""

import re
from pathlib import Path

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"
_COLOURS = ("#0a7d5a", "#999999")


def table(results):
    rows = [["Measure", "deskvoice", "Peer"], ["---"] * 3]
    rows += [row for result in results.values() for row in result["rows"]]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def write(results):
    page = DOCS / "performance.md"
    block = re.compile(r"(?<=<!-- table -->\n).*(?=<!-- /table -->)", re.DOTALL)
    page.write_text(block.sub(lambda _: table(results), page.read_text()))
    if {"orders", "intents", "wake"} <= results.keys():
        rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
        figure = Figure(figsize=(12, 3.6), layout="constrained")
        for draw, axes, name in zip(
            (_errors, _waits, _misses),
            figure.subplots(1, 3),
            ("orders", "intents", "wake"),
            strict=True,
        ):
            draw(axes, **results[name]["plot"])
            axes.legend(frameon=False)
        figure.savefig(DOCS / "performance.png", dpi=100)


def _errors(axes, snrs, errors):
    for line, label, colour in zip(errors, ("deskvoice", "Rhino 1.6"), _COLOURS, strict=True):
        axes.plot(snrs, line, "o-", label=label, color=colour)
    axes.set(title="Orders not exactly right", xlabel="speech over noise (dB)", ylabel="%")
    axes.set(xticks=snrs, ylim=0)


def _waits(axes, waits):
    for each, label, colour in zip(waits, ("deskvoice", "Rhino 1.6"), _COLOURS, strict=True):
        axes.ecdf(each, label=label, color=colour)
    axes.set(
        title="End of speech to intent", xlabel="seconds", ylabel="share of orders", xlim=(0, 2.5)
    )


def _misses(axes, phrases, misses):
    places = np.arange(len(phrases))
    for each, shift, label, colour in zip(
        misses, (-0.2, 0.2), ("deskvoice", "Porcupine 1.9"), _COLOURS, strict=True
    ):
        axes.bar(places + shift, each, 0.4, label=label, color=colour)
    axes.set_xticks(places, [phrase.replace(" ", "\n") for phrase in phrases], fontsize=8)
    axes.set(title="Wake phrases missed, 10 dB", ylabel="recordings")
