"""Retrieval from real manuals: Debian's, from the packages that `MANUALS` names."""

import gzip
import shutil
import time
from pathlib import Path

from agent.clock import RealClock
from benchmarks.harness import kit, milliseconds, share

MANUALS = {
    "debian-faq": "doc/debian/FAQ/debian-faq.en.txt.gz",
    "debian-reference-en": "debian-reference/debian-reference.en.pdf",
    "debian-policy": "doc/debian-policy/policy.txt.gz",
    "developers-reference": "developers-reference/developers-reference.pdf",
    "maint-guide": "doc/maint-guide/maint-guide.en.txt.gz",
    "installation-guide-amd64": "doc/installation-guide-amd64/en/install.en.txt.gz",
}
OFF_TOPIC = (
    *("How long do I boil an egg?", "Who wrote Pride and Prejudice?", "Why is the sky blue?"),
    *("How do I descale the kettle?", "What do pandas eat?", "How do I change a tyre?"),
    *("What is the warranty on the dishwasher?", "How do I bake bread?", "How far is the moon?"),
    *("When is the bin collected?", "How do I reset the boiler?", "What is a black hole?"),
    *("Which oil does the mower take?", "How do I prune roses?", "Tell me a joke."),
    *("How do I clean the oven?", "What is the capital of Peru?", "How do magnets work?"),
    *("How often should I water a cactus?", "What is the dose of the cough syrup?"),
)


def questions():
    """Each with two sets of phrases that mark a passage as answering it.

    The first was labelled before any search; the second, among passages that a search had found.
    """
    for line in Path(__file__).with_name("questions.tsv").read_text().splitlines():
        question, *labels = line.split("\t")
        yield question, labels[0].casefold().split("|"), [each.casefold() for each in labels[1:]]


def shelve(folder):
    folder.mkdir(exist_ok=True)
    for package, name in MANUALS.items():
        source = Path("/usr/share", name)
        content = source.read_bytes()
        target = folder / (package + (".pdf" if source.suffix == ".pdf" else ".txt"))
        target.write_bytes(gzip.decompress(content) if source.suffix == ".gz" else content)


def documents(_):
    engine = kit()
    with engine.start(RealClock(), None, scratch=False) as device:
        shelf = device.world.documents
        shelve(shelf.folder)
        start = time.perf_counter()
        shelf.refresh().join()
        indexing, passages = time.perf_counter() - start, shelf.summary()[1]
        strict, found = [], []
        for question, first, second in questions():
            text = " ".join(hit.passage.text for hit in shelf.search(question)).casefold()
            strict.append(any(phrase in text for phrase in first))
            found.append(any(phrase in text for phrase in first + second))
        invented = [bool(shelf.search(each)) for each in OFF_TOPIC]
        while shelf.summary()[1] < 10_000:
            for file in list(shelf.folder.iterdir())[: len(MANUALS) // 2]:
                shutil.copy(file, file.with_stem(f"{file.stem}-{time.monotonic_ns()}"))
            shelf.refresh().join()
        waits = []
        for question, *_ in questions():
            start = time.perf_counter()
            shelf.search(question)
            waits.append(time.perf_counter() - start)
        rows = [
            ["Documents: the labelled passage in the top three", share(sum(strict), len(strict))],
            ["Documents: or another that answers it", share(sum(found), len(found))],
            ["Documents: found though off the topic", share(sum(invented), len(invented))],
            [f"Documents: retrieval from {shelf.summary()[1]:,} passages", milliseconds(waits)],
            [f"Documents: indexing {passages:,} passages", f"{indexing:.0f} s"],
        ]
    return {"rows": [[*row, ""] for row in rows]}
