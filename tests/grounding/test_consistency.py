import random
import unicodedata

import pytest

from benchmarks.accuracy import auroc
from benchmarks.accuracy_grounding import every_reply
from benchmarks.labelled import rows
from scorers import Evaluator, Interaction, Message, ToolCall
from scorers.grounding import FactualConsistency
from scorers.text import fold, words

score = FactualConsistency()
POLICY = "The fee is 40 euros. Returns are accepted within 30 days at our shop in Lisbon."


def answering(output, context=(POLICY,), **fields):
    return Interaction(**{"input": "", "output": output, "context": list(context)} | fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"context": []},
        {"context": [""]},
        {"context": [" \n"]},
        {"context": [], "instructions": POLICY},
        {"context": [], "tool_calls": [ToolCall("fee", {}, None, "timed out")]},
    ],
)
def test_it_is_skipped_without_documents_or_tool_results(fields):
    assert score(answering("The fee is 40 euros.", **fields)).outcome == "skipped"


@pytest.mark.parametrize("output", [None, "", "  "])
def test_it_is_skipped_without_an_answer(output):
    assert score(answering(output)).outcome == "skipped"


def test_an_empty_result_supports_nothing():
    found_nothing = [ToolCall("search", {}, [])]
    assert score(answering("It costs $75.", context=[], tool_calls=found_nothing)).score < 0.5


@pytest.mark.parametrize(
    "fields",
    [
        {"instructions": "Vouchers are worth 25 euros, and Ingrid sends them."},
        {"input": "Will Ingrid send my 25 euros?"},
        {"history": [Message("assistant", "Ingrid owes you 25 euros.")]},
        {"history": [Message("assistant", "", [ToolCall("get", {}, {"by": "Ingrid", "eur": 25})])]},
        {"tool_calls": [ToolCall("get", {}, '{"note": "From\\nIngrid", "value": 25.0}')]},
    ],
)
def test_everything_that_the_agent_was_told_is_support(fields):
    answer = "You get 25 euros from Ingrid."
    assert score(answering(answer)).score < 0.5
    assert score(answering(answer, **fields)).score > 0.5


@pytest.mark.parametrize(
    "answer",
    [
        "You're welcome! Have a wonderful Sunday, and Merry Christmas.",
        "Thanks so much for your patience while I looked everything over.",
        "Would you like the 15% voucher from Acme, or shall I call you at 5 pm?",
        "If anything else troubles you, our friendly support colleagues remain reachable anytime.",
        "Sure! Absolutely. Unfortunately, the fee is 40 euros. Hope that helps!",
        "## Your Return Options\n1. **Store Visit:** within 30 days\n2. **Handling Fee:** €40",
        "According to passage 2, the fee is 40 euros [1][3].",
        "```python\nfor attempt in range(17):\n    Client.retry(250)\n```",
    ],
)
def test_what_claims_nothing_new_passes(answer):
    result = score(answering(answer))
    assert result.score > 0.5, result.reasoning


@pytest.mark.parametrize(
    "template",
    [
        "La tarifa es de {} euros y puede devolverlo en nuestra tienda de Lisboa.",
        "Die Gebühr beträgt {} Euro, und die Rückgabe ist im Geschäft in Lissabon möglich.",
        "Les frais sont de {} € dans notre boutique de Lisbonne.",
        "Opłata wynosi {} euro, a zwroty przyjmujemy w sklepie w Lizbonie.",
        "Biaya pengembalian sebesar {} euro dibayar langsung kepada toko kami.",
        "Сбор составляет {} евро, возврат принимается в Лиссабоне.",
        "手数料は{}ユーロです。リスボンの店舗で返品できます。",
        "ค่าธรรมเนียมคือ {} ยูโร",
    ],
)
def test_another_language_is_held_to_its_numbers_alone(template):
    assert score(answering(template.format(40))).score == 1.0
    assert score(answering(template.format(45))).score < 0.5


def test_an_english_answer_may_translate_its_sources():
    context = ["La tarifa de la tienda de Londres es de 40 euros y se paga con tarjeta."]
    answer = "The London branch charges a fee of {} euros, payable by debit or credit card."
    assert score(answering(answer.format(40), context)).score == 1.0
    assert score(answering(answer.format(45), context)).score < 0.5


def test_it_lists_the_unsupported_claims_and_says_why():
    result = score(answering("The fee is 45 euros. Returns take 30 days. The shop is in Porto."))
    assert result.evidence == ["The fee is 45 euros.", "The shop is in Porto."]
    assert result.reasoning == (
        "2 of 3 claims not supported by the sources: the amount 45, the name Porto"
    )


@pytest.mark.parametrize(
    "secret", ["4539 1488 0343 6467", "+33 6 12 34 56 78", "ann.lee@example.com", "sk-Ab12Cd34Ef56"]
)
def test_private_values_stay_whole_in_evidence_and_out_of_reasoning(secret):
    result = score(answering(f"We have {secret} on file. Goodbye."))
    assert result.evidence == [f"We have {secret} on file."]
    assert not any(map(str.isdigit, result.reasoning.partition(":")[2]))
    assert secret[:3] not in result.reasoning


def test_courtesy_costs_nothing():
    assert score(answering("Thanks for asking! The fee is 40 euros. Have a lovely day.")).score == 1


def test_closer_wording_scores_higher():
    answers = [
        "Returns are accepted within 30 days at our shop in Lisbon.",
        "Returns are welcome within 30 days at our Lisbon shop.",
        "Our Lisbon branch gladly takes goods back within 30 days.",
    ]
    copied, close, loose = (score(answering(answer)).score for answer in answers)
    assert 1.0 == copied > close > loose > 0.5


def test_any_spelling_of_an_amount_matches_any_other_and_no_neighbour():
    rng = random.Random(1)
    spellings = [
        lambda value: f"{value:,.2f}",
        lambda value: f"{value:.2f}",
        lambda value: f"{value:,.2f}".translate(str.maketrans(",.", ".,")),
        lambda value: f"{value:,.2f}".translate(str.maketrans(",.", "\u202f,")),
        repr,
    ]
    for _ in range(500):
        cents = rng.randrange(100, 10 ** rng.randint(3, 11))
        context = [f"The bill is {rng.choice(spellings)(cents / 100)} euros."]
        wrong = cents + rng.choice([10, 100, 1000])
        for value, passes in ((cents, True), (wrong, False)):
            answer = f"It is €{rng.choice(spellings)(value / 100)}."
            assert (score(answering(answer, context)).score > 0.5) == passes, (context, answer)


def test_no_text_breaks_it_and_evidence_is_always_quoted():
    rng = random.Random(2)
    parts = [
        *"0 1 7 31 00 2024 9999 0000 1e+99 1,200 .5 3.11.7 12:30 24:00 2024-02-31 1/2/03".split(),
        *"May March Friday pm days hours minutes kg ° °F % $ € million two hundred a".split(),
        *"about over total not no The Ann ABC Lee's 年 月 日 万 ٣ ² ß İ é x@y.z www.a.b".split(),
        *"- : , . ? ! ** ``` | # ( ) \" ' / \n \0 1700000000".split(" "),
        "9" * 400,
    ]

    def text():
        return "".join(
            rng.choice(parts) + rng.choice(["", " ", " "]) for _ in range(rng.randint(1, 25))
        )

    for _ in range(1500):
        call = ToolCall("t", {"a": text()}, {"days": rng.random() * 1e9, "b": [text()]})
        context = rng.choice([[text()], []])
        result = score(interaction := answering(text(), context, tool_calls=[call], input=text()))
        assert result.score is None or 0 <= result.score <= 1
        assert all(claim in interaction.output for claim in result.evidence)


def test_a_character_folds_alike_in_any_text():
    rng = random.Random(4)
    padding = "A" * 400
    for _ in range(300):
        text = "".join(rng.choices("aE1 é́İß½™’−٣４日🙂", k=rng.randint(1, 8)))
        assert fold(f"{padding} {text}") == f"{padding.lower()} {fold(text)}"


def test_every_mark_is_part_of_its_word():
    marks = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] == "M")
    assert words(f"a{marks} b") == [f"a{marks}", "b"]


def test_a_wrong_figure_is_found_at_the_end_of_a_long_answer():
    lines = [f"Parcel {n} weighs {n % 90 + 1} kg." for n in range(1000, 3000)]
    result = score(answering(" ".join(lines) + " It weighs 777 kg.", ["\n".join(lines)]))
    assert result.evidence == ["It weighs 777 kg."]


def test_accuracy_on_labelled_rows():
    by_source = {}
    for row in rows("grounding", "development"):
        bad_and_good = by_source.setdefault(row.metadata["source"], ([], []))
        bad_and_good[row.metadata["label"]].append(score(row).score)
    areas = [auroc(good, bad) for bad, good in by_source.values()]
    good = [each for _, scores in by_source.values() for each in scores]
    assert sum(areas) / len(areas) >= 0.82
    assert sum(each < 0.5 for each in good) <= 0.04 * len(good)


def test_replies_in_successful_agent_runs_pass():
    runs = [run for run in rows("trajectories", "development") if run.metadata["label"]]
    results = [Evaluator().evaluate(reply) for run in runs for reply in every_reply(run)]
    failures = sum("factual_consistency" in result.failed_dimensions for result in results)
    assert failures <= 0.05 * len(results)


def test_a_short_sentence_of_names_is_no_title():
    context = ["The CEO is Anna Schmidt."]
    assert score(answering("The CEO is Peter Schmidt.", context)).score < 0.5
    assert score(answering("Meet Our Famous Leader Anna Schmidt", context)).score > 0.5
