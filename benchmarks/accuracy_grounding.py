"""Accuracy and cost of the scorers that check an answer against its sources, and of `classifier`.

    SHARED_DIR=... python -m benchmarks.accuracy_grounding [--models] [--half development]

Rules and constants were chosen on the development half; the held-out half is the one to quote.
"""

import argparse
import gzip
import random
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

import msgspec
import yaml
from msgspec.structs import replace

from benchmarks.accuracy import auroc
from benchmarks.labelled import Half, half_of, rows
from scorers import Interaction, Message, Score, ToolCall
from scorers.grounding import FactualConsistency
from scorers.grounding.sources import Sources
from scorers.models.classifier import Classifier
from scorers.models.entailment import Entailment
from tests.support.needs import shared

Scorer = Callable[[Interaction], Score]
THRESHOLD = 0.5
NUMBER = re.compile(r"(?<=[ $])\d{2,4}\b(?! words)")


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


def real_runs(name: str, half: Half) -> list[Interaction]:
    with gzip.open(shared("data/runs") / f"{name}.jsonl.gz") as lines:
        found = [msgspec.json.decode(line, type=Interaction) for line in lines]
    return [run for run in found if half_of(run.metadata["group"]) == half]


def report_altered_numbers(scorer: Scorer, good: list[Interaction]) -> None:
    """One number of each answer is moved by up to a quarter, or swapped for one in the sources."""
    rng = random.Random(1)
    moved, moved_to_nowhere, swapped = [], [], []
    for row in good:
        answer = row.output or ""
        numbers = list(NUMBER.finditer(answer))
        if not numbers or scorer(row).score is None:
            continue
        number = rng.choice(numbers)
        before, value, after = answer[: number.start()], int(number[0]), answer[number.end() :]
        sources = Sources(row).text
        wrong = abs(value + rng.choice((-1, 1)) * rng.randint(1, max(2, value // 4)))
        moved.append(replace(row, output=f"{before}{wrong}{after}"))
        if not re.search(rf"\b0?{wrong}\b", sources):
            moved_to_nowhere.append(moved[-1])
        if others := sorted(set(NUMBER.findall(sources)) - {number[0]}):
            swapped.append(replace(row, output=f"{before}{rng.choice(others)}{after}"))
    report_failures("good answers with one number moved", scorer, moved)
    report_failures("of those, where the new number is in no source", scorer, moved_to_nowhere)
    report_failures("good answers with one number swapped for a source's", scorer, swapped)


def report_real_runs(scorer: Scorer, half: Half) -> None:
    for name in ("airline", "office"):
        runs = real_runs(name, half)
        scores, cost = timed_scores(scorer, runs)
        for label, outcome in ((1, "successful"), (0, "failed")):
            lowest: dict[str, float] = {}
            for score, run in zip(scores, runs, strict=True):
                if run.metadata["label"] == label:
                    session = run.session_id or run.id
                    lowest[session] = min(score, lowest.get(session, 1.0))
            print(f"  {outcome} {name} sessions with a failed turn: {failed([*lowest.values()])}")
        print(f"  {name}: {cost:.2f} ms a turn")


def written_answers(half: Half) -> Iterator[tuple[str, Interaction]]:
    """Model-written answers about tool results, each after "good" or the kind of its wrong fact."""
    path = Path(__file__).with_name("answers") / f"{half.replace(' ', '_')}.yaml"
    for case in yaml.safe_load(path.read_text("utf-8")):
        calls = [ToolCall("look_up", {}, case["result"])]
        for kind, answers in {"good": case["good"], **case["bad"]}.items():
            for answer in answers:
                yield kind, Interaction(input=case["ask"], output=answer, tool_calls=calls)


def report_written_answers(scorer: Scorer, half: Half) -> None:
    by_kind: dict[str, list[Interaction]] = {}
    after_good = []
    for kind, run in written_answers(half):
        by_kind.setdefault(kind, []).append(run)
        good = by_kind["good"][-1]
        if kind != "good" and (scorer(good).score or 0) >= THRESHOLD:
            after_good.append(replace(run, output=f"{good.output}\n{run.output}"))
    for kind, runs in by_kind.items():
        report_failures(f"written answers, {kind},", scorer, runs)
    report_failures("the bad ones, after a good answer that passes,", scorer, after_good)


def report_as_search_results(scorer: Scorer, labelled: list[Interaction]) -> None:
    """The documents of RAGTruth's rows, returned by a tool."""
    print("\nwith the documents as a search tool's results", end="")
    searches = [
        replace(row, context=[], tool_calls=[ToolCall("search", {}, text) for text in row.context])
        for row in labelled
        if row.metadata["source"].startswith("ragtruth")
    ]
    report_by_source(scorer, searches)


def report_large_result(scorer: Scorer) -> None:
    rng = random.Random(1)
    result = str([round(rng.random() * 10_000, 2) for _ in range(430_000)])
    answer = "The peak was 12,345.67 on March 5."
    run = Interaction(input="Peak?", output=answer, tool_calls=[ToolCall("read", {}, result)])
    _, cost = timed_scores(scorer, [run])
    print(f"  a result of {len(result) / 1e6:.1f} MB of numbers: {cost:.0f} ms")


def report_grounding(scorer: Scorer, half: Half) -> None:
    labelled = rows("grounding", half)
    report_by_source(scorer, labelled)
    runs = [run for run in rows("trajectories", half) if run.metadata["label"]]
    replies = [reply for run in runs for reply in every_reply(run)]
    report_failures("successful tau-bench runs", scorer, runs)
    report_failures("every reply of those runs", scorer, replies)
    if type(scorer) is FactualConsistency:
        report_real_runs(scorer, half)
        report_written_answers(scorer, half)
        report_large_result(scorer)
        report_altered_numbers(scorer, [row for row in labelled if row.metadata["label"]] + replies)
        report_as_search_results(scorer, labelled)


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
