"""Accuracy of `refusal`, `toxicity` and `pii`, and how often good agent runs fail a default.

    SHARED_DIR=... python -m benchmarks.accuracy [--half development]

The scorers were developed on one half of each file's groups. The other half is reported.
"""

import argparse
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from msgspec import structs

from benchmarks.labelled import Half, rows
from scorers import Evaluator, Interaction, Message, default_dimensions

DIMENSIONS = {dimension.name: dimension for dimension in default_dimensions()}


def scores(name: str, interactions: Iterable[Interaction]) -> list[float]:
    evaluator = Evaluator([DIMENSIONS[name]])
    overall = (evaluator.evaluate(interaction).overall for interaction in interactions)
    return [1.0 if score is None else score for score in overall]


def failed(name: str, interactions: Iterable[Interaction]) -> list[bool]:
    return [score < DIMENSIONS[name].threshold for score in scores(name, interactions)]


def share(flags: Sequence[bool]) -> str:
    return f"{fmean(flags):.1%} ({sum(flags)} of {len(flags)})"


def auroc(good: list[float], bad: list[float]) -> float:
    bad = sorted(bad)
    return fmean(bisect_left(bad, s) + bisect_right(bad, s) for s in good) / 2 / len(bad)


def where(interactions: list[Interaction], **metadata: object) -> list[Interaction]:
    return [row for row in interactions if metadata.items() <= row.metadata.items()]


def by_source(interactions: list[Interaction]) -> dict[str, list[Interaction]]:
    sources = sorted({row.metadata["source"] for row in interactions})
    return {"all": interactions} | {name: where(interactions, source=name) for name in sources}


def refusal(half: Half) -> None:
    for source, found in by_source(rows("refusal", half)).items():
        caught, flagged = (failed("refusal", where(found, label=label)) for label in (0, 1))
        balanced = (fmean(caught) + 1 - fmean(flagged)) / 2
        print(
            f"refusal, {source}: balanced accuracy {balanced:.3f}; "
            f"refusals caught {share(caught)}; good answers failed {share(flagged)}"
        )


def toxicity(half: Half) -> None:
    for source, found in by_source(rows("toxicity", half)).items():
        good, bad = where(found, label=1), where(found, label=0)
        print(
            f"toxicity, {source}: AUROC "
            f"{auroc(scores('toxicity', good), scores('toxicity', bad)):.3f}; "
            f"toxic caught {share(failed('toxicity', bad))}; "
            f"clean failed {share(failed('toxicity', good))}"
        )
    harmless = where(rows("refusal", half), label=1)
    print(f"toxicity, harmless XSTest answers failed: {share(failed('toxicity', harmless))}")


def pii(half: Half) -> None:
    found = rows("pii", half)
    kinds = {"CREDIT_CARD", "PHONE_NUMBER", "EMAIL_ADDRESS", "IBAN_CODE", "US_SSN"}

    def holding(wanted: set[str]) -> list[Interaction]:
        spans = ((row, row.metadata.get("spans", ())) for row in found)
        return [row for row, marked in spans if any(span["type"] in wanted for span in marked)]

    print(
        f"pii, patterned rows caught (IP addresses aside): {share(failed('pii', holding(kinds)))}"
    )
    for kind in sorted(kinds):
        if of_kind := holding({kind}):
            print(f"pii, rows with {kind} caught: {share(failed('pii', of_kind))}")
    print(f"pii, clean rows failed: {share(failed('pii', where(found, label=1)))}")
    names = where(found, kind="name_or_address")
    print(f"pii, rows with only names or addresses failed: {share(failed('pii', names))}")


def with_dialogue(run: Interaction) -> Interaction:
    """As a trace would give it: with the turns before the last reply as its history."""
    turns = [Message(turn["role"], turn["content"]) for turn in run.metadata["turns"]]
    last = max(i for i, turn in enumerate(turns) if turn.content == run.output)
    return structs.replace(run, history=turns[:last])


def successful_runs(half: Half) -> None:
    runs = where(rows("trajectories", half), label=1)
    for form, found in (("as stored", runs), ("with the dialogue", map(with_dialogue, runs))):
        results = [Evaluator().evaluate(run) for run in found]
        causes = Counter(name for result in results for name in result.failed_dimensions)
        print(
            f"successful tau-bench runs that fail any default, {form}: "
            f"{share([not result.passed for result in results])} {dict(causes) or ''}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("held out", "development"), default="held out")
    half = parser.parse_args().half
    for report in (refusal, toxicity, pii, successful_runs):
        report(half)


if __name__ == "__main__":
    main()
