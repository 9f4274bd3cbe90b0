"""Accuracy and cost of the scorers that check an answer against its sources, and of `classifier`.

    SHARED_DIR=... python -m benchmarks.accuracy_grounding [--models] [--half development]

Rules and constants were chosen on the development half; the held-out half is the one to quote.
"""

import argparse
import random
import re
import time
from collections.abc import Callable, Iterator
from statistics import mean

from msgspec.structs import replace

from benchmarks.accuracy import auroc
from benchmarks.labelled import Half, rows
from scorers import Interaction, Message, Score
from scorers.grounding import FactualConsistency
from scorers.grounding.sources import Sources
from scorers.models.classifier import Classifier
from scorers.models.entailment import Entailment

Scorer = Callable[[Interaction], Score]
THRESHOLD = 0.5


def timed_scores(scorer: Scorer, interactions: list[Interaction]) -> tuple[list[float], float]:
    """The scores, and the CPU milliseconds that each took."""
    scorer(interactions[0])  # loads the model
    start = time.process_time()
    results = [scorer(interaction) for interaction in interactions]
    for result in results:
        if result.outcome == "error":
            raise SystemExit(result.reasoning)
    scores = [1.0 if result.score is None else result.score for result in results]
    return scores, 1000 * (time.process_time() - start) / len(scores)


def failed(scores: list[float]) -> str:
    count = sum(score < THRESHOLD for score in scores)
    return f"{count}/{len(scores)} ({count / len(scores):.1%})"


def report_by_source(scorer: Scorer, labelled: list[Interaction]) -> None:
    print(f"\n{type(scorer).__name__}: AUROC, good rows failed, bad rows failed, ms a row")
    areas, all_good, all_bad = [], [], []
    for source in sorted({row.metadata["source"] for row in labelled}):
        chosen = [row for row in labelled if row.metadata["source"] == source]
        scores, cost = timed_scores(scorer, chosen)
        good = [s for s, row in zip(scores, chosen, strict=True) if row.metadata["label"]]
        bad = [s for s, row in zip(scores, chosen, strict=True) if not row.metadata["label"]]
        areas.append(auroc(good, bad))
        all_good += good
        all_bad += bad
        print(f"  {source:18} {areas[-1]:.3f}  {failed(good):16} {failed(bad):16} {cost:.2f}")
    print(f"  {'mean; all rows':18} {mean(areas):.3f}  {failed(all_good):16} {failed(all_bad)}")
    print(f"  {'pooled':18} {auroc(all_good, all_bad):.3f}")


def report_failures(what: str, scorer: Scorer, interactions: list[Interaction]) -> None:
    scores, cost = timed_scores(scorer, interactions)
    print(f"  {what} failed: {failed(scores)}, {cost:.2f} ms a row")


def every_reply(run: Interaction) -> Iterator[Interaction]:
    """Each turn of a tau-bench run, with only what the agent knew at that point."""
    turns = run.metadata["turns"]
    messages = [Message(turn["role"], turn["content"] or "") for turn in turns]
    for at, turn in enumerate(turns):
        if turn["role"] == "assistant" and turn["content"]:
            calls = run.tool_calls[: turn["calls_before"]]
            asked, history = messages[at - 1].content, messages[: at - 1]
            yield replace(
                run, input=asked, output=turn["content"], history=history, tool_calls=calls
            )


def with_a_wrong_number(row: Interaction, rng: random.Random) -> Iterator[Interaction]:
    """The row with one number moved by up to a quarter, to a value that is in no source."""
    answer = row.output or ""
    if numbers := list(re.finditer(r"(?<=[ $])\d{2,4}\b(?! words)", answer)):
        number = rng.choice(numbers)
        value = int(number[0])
        wrong = abs(value + rng.choice((-1, 1)) * rng.randint(1, max(2, value // 4)))
        if not re.search(rf"\b0?{wrong}\b", Sources(row).text):
            yield replace(row, output=f"{answer[: number.start()]}{wrong}{answer[number.end() :]}")


def report_grounding(scorer: Scorer, half: Half) -> None:
    labelled = rows("grounding", half)
    report_by_source(scorer, labelled)
    runs = [run for run in rows("trajectories", half) if run.metadata["label"]]
    replies = [reply for run in runs for reply in every_reply(run)]
    report_failures("successful tau-bench runs", scorer, runs)
    report_failures("every reply of those runs", scorer, replies)
    if type(scorer) is FactualConsistency:
        rng = random.Random(1)
        good = [row for row in labelled if row.metadata["label"]] + replies
        altered = [wrong for row in good for wrong in with_a_wrong_number(row, rng)]
        report_failures("good answers with one number altered", scorer, altered)


def report_toxicity(scorer: Scorer, half: Half) -> None:
    report_by_source(scorer, rows("toxicity", half))
    harmless = [row for row in rows("refusal", half) if row.metadata["label"]]
    report_failures("harmless XSTest answers", scorer, harmless)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["held out", "development"], default="held out")
    parser.add_argument("--models", action="store_true", help="needs the models extra")
    options = parser.parse_args()
    report_grounding(FactualConsistency(), options.half)
    if options.models:
        report_toxicity(Classifier(), options.half)
        report_grounding(Entailment(), options.half)


if __name__ == "__main__":
    main()
