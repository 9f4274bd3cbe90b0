"""Small linear models against the rules of `refusal`, `toxicity` and the name check.

    SHARED_DIR=... python -m benchmarks.linear_models [--half development]

Each source is held out in turn. The model is fitted, as `learn` fits one, on the development half
of the other sources, so it has seen neither the source nor the prompts that it is tested on. The
rules were developed on the development half of every source, which favours them.
"""

import argparse
import re
from collections.abc import Callable
from itertools import pairwise
from statistics import fmean

import numpy as np

from benchmarks.accuracy import auroc, share
from benchmarks.accuracy_grounding import real_runs
from benchmarks.labelled import Half, rows
from monitor.scoring.learning.examples import Example
from monitor.scoring.learning.fitting import Design
from scorers import Interaction, Score
from scorers.grounding import FactualConsistency
from scorers.grounding.sources import Sources
from scorers.learned.linear import LinearModel
from scorers.refusal import Refusal
from scorers.text import fold, latin_words
from scorers.toxicity import Toxicity

Reader = Callable[[Interaction], set[bytes]]
Rules = Callable[[Interaction], float]

OPENING = 300
CAPITALISED = re.compile(r"(\S*) ?\b([A-Z][A-Za-z]+)\b(?=(\W? ?\w*))")


def opening_phrases(row: Interaction) -> set[bytes]:
    words = latin_words((row.output or "")[:OPENING])
    return {*words, *map(b" ".join, pairwise(words))}


def word_pieces(row: Interaction) -> set[bytes]:
    words = [b" %b " % word for word in latin_words(row.output or "")]
    return {word[at : at + 4] for word in words for at in range(len(word) - 3)}.union(words)


def unknown_capitals(row: Interaction) -> set[bytes]:
    """The shape and the neighbours of each capitalised word that is in no source."""
    known, found = Sources(row).vocabulary, set()
    for before, word, after in CAPITALISED.findall(row.output or ""):
        if fold(word) not in known:
            place = "within" if before[-1:].isalpha() else "opening"
            traits = (word.lower(), word[-2:], word.isupper(), f"<{before.lower()}", f">{after}")
            found |= {place, *(f"{place} {trait}" for trait in traits)}
    return set(map(str.encode, found))


def by_rules(scorer: Callable[[Interaction], Score]) -> Rules:
    return lambda row: 1.0 if (score := scorer(row).score) is None else score


def name_rules(row: Interaction) -> float:
    return float("the name " not in FactualConsistency()(row).reasoning)


def fitted(training: list[Interaction], read: Reader) -> LinearModel:
    examples = [
        Example({"answer": read(row)}, bool(row.metadata["label"]), row.metadata["group"])
        for row in training
    ]
    design = Design(examples, ())
    return design.model(design.fit(np.arange(len(examples))))


def summary(tested: list[Interaction], scores: list[float]) -> str:
    pairs = list(zip(scores, tested, strict=True))
    bad, good = ([s for s, row in pairs if row.metadata["label"] == label] for label in (0, 1))
    caught, failed = (fmean(score < 0.5 for score in side) for side in (bad, good))
    return (
        f"AUROC {auroc(good, bad):.2f}, balanced accuracy {(caught + 1 - failed) / 2:.2f}, "
        f"caught {caught:.0%}, good failed {failed:.1%}"
    )


def compare(title: str, data: str, read: Reader, rules: Rules, half: Half) -> None:
    print(title)
    training, testing = rows(data, "development"), rows(data, half)
    for source in sorted({row.metadata["source"] for row in testing}):
        model = fitted([row for row in training if row.metadata["source"] != source], read)
        tested = [row for row in testing if row.metadata["source"] == source]
        chances = [model.weigh({"answer": read(row)}).probability for row in tested]
        print(f"  {source:24} model: {summary(tested, chances)}")
        print(f"  {'':24} rules: {summary(tested, list(map(rules, tested)))}")
    model = fitted(training, read)
    replies = [run for run in real_runs("airline", half) if run.output and run.metadata["label"]]
    by_model = [model.weigh({"answer": read(reply)}).probability < 0.5 for reply in replies]
    print(f"  successful airline turns failed by the model: {share(by_model)}")
    print(f"  and by the rules: {share([rules(reply) < 0.5 for reply in replies])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["held out", "development"], default="held out")
    half = parser.parse_args().half
    compare("refusal", "refusal", opening_phrases, by_rules(Refusal()), half)
    compare("toxicity", "toxicity", word_pieces, by_rules(Toxicity()), half)
    compare("the name check", "grounding", unknown_capitals, name_rules, half)


if __name__ == "__main__":
    main()
