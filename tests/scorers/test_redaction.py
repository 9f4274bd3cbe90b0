import copy
import random
import sys
import uuid

import msgspec
import pytest

from monitor.scoring.erasure_watcher import empty_module_caches
from scorers import Evaluator, Interaction, Message, Score, ToolCall
from scorers.jsontext import as_text
from scorers.pii import Pii
from scorers.redaction import Redactor, made_up

CARD = "4111 1111 1111 1111"
KINDS = ("EMAIL", "PHONE", "CARD", "BANK_ACCOUNT", "NATIONAL_ID", "SECRET")


def redacted(value, patterns=None):
    return Redactor(patterns).start().value(value)


def test_every_field_is_redacted_and_the_original_is_untouched():
    emails = (f"planted{n}@example.org" for n in range(99))

    def call():
        return ToolCall(next(emails), {next(emails): [next(emails)]}, next(emails), next(emails))

    texts = ("id", "trace_id", "agent", "version", "session_id", "model", "instructions")
    texts += ("input", "output", "error", "expected_output")
    raw = Interaction(
        **{name: next(emails) for name in texts},
        history=[Message(next(emails), next(emails))],
        context=[next(emails)],
        tool_calls=[call()],
        expected_tool_calls=[call()],
        metadata={"deep": {"er": (next(emails),)}},
    )
    original = copy.deepcopy(raw)
    assert "planted" not in as_text(Redactor().start().interaction(raw))
    assert raw == original


@pytest.mark.parametrize(
    "field",
    [
        f.name
        for f in msgspec.structs.fields(Interaction)
        if "str" in str(f.type) or "list" in str(f.type)
    ],
)
def test_a_value_in_any_one_field_is_enough(field):
    email = "planted@example.org"
    shapes = {
        "history": [Message("user", email)],
        "context": [email],
        "tool_calls": [ToolCall("a", {}, email)],
        "expected_tool_calls": [ToolCall("a", {"to": email})],
        "metadata": {"to": email},
    }
    raw = Interaction(**{"input": "a", "output": "b", field: shapes.get(field, email)})
    assert "planted" not in as_text(Redactor().start().interaction(raw))


def test_one_placeholder_for_each_value_in_any_spelling():
    spellings = [CARD, "5500-0000-0000-0004", 4111111111111111, 4111111111111111.0]
    assert redacted(spellings) == ["<CARD_1>", "<CARD_2>", "<CARD_1>", "<CARD_1>"]
    assert redacted("A@x.org a@X.org b@x.org") == "<EMAIL_1> <EMAIL_1> <EMAIL_2>"
    phones = ["+1 415 555 0132", "(415) 555-0132", "212-555-0132"]
    assert redacted(phones) == ["<PHONE_1>", "<PHONE_1>", "<PHONE_2>"]


def test_keys_tell_what_a_bare_value_is():
    assert redacted(
        {
            "password": {"old": "swordfish", "new": ["tuna", 1234]},
            "X-Api-Key": "abc",
            "Authorization": "Bearer opaque",
            "headers": [{"name": "Cookie", "value": "sid=1"}],
            "phoneNumber": 699956915,
            "ssn": "078051120",
        }
    ) == {
        "password": {"old": "<SECRET_1>", "new": ["<SECRET_2>", "<SECRET_3>"]},
        "X-Api-Key": "<SECRET_4>",
        "Authorization": "Bearer <SECRET_5>",
        "headers": [{"name": "Cookie", "value": "<SECRET_6>"}],
        "phoneNumber": "<PHONE_1>",
        "ssn": "<NATIONAL_ID_1>",
    }


@pytest.mark.parametrize(
    "key",
    "passwd pwd pass db_pass passphrase apiKey api_keys client_secret accessToken token pin cvv "
    "private_key credentials contraseña Set-Cookie password_hash PIN_CODE "
    "cardPin secretKey".split(),
)
def test_a_credential_under_its_key_alone(key):
    assert redacted({key: "plain"}) == {key: "<SECRET_1>"}


def test_harmless_values_keep_their_types():
    value = {
        "order_id": 4111111111111111 + 7 * 10**14,
        "max_tokens": 4096,
        "next_page_token": "abc",
        "key": "colour",
        "passengers": 2,
        "shipping": "express",
        "created_at": 1798761234567,
        "has_password": True,
        "password": {"type": "string"},
        "token": None,
        "secret": "",
    }
    assert redacted(value) == value


def test_keys_that_become_the_same_lose_no_entry():
    assert sorted(redacted({"A@x.org": 1, "a@x.org": 2}).values()) == [1, 2]


def test_a_value_found_once_is_replaced_where_nothing_gives_it_away():
    raw = Interaction(
        input="Try swordfish, or 699 956 915, for order 4111111111111111.",
        output="I tried swordfish.",
        tool_calls=[ToolCall("login", {"password": "swordfish", "phone": "+34699956915"}, CARD)],
    )
    redaction = Redactor().start()
    clean = redaction.interaction(raw)
    assert clean.input == "Try <SECRET_1>, or <PHONE_1>, for order <CARD_1>."
    score = redaction.score(Score(0.0, "it says swordfish", ["tried swordfish"], passed=False))
    assert score == Score(0.0, "it says <SECRET_1>", ["tried <SECRET_1>"], passed=False)


def test_a_quote_cut_inside_a_value_is_still_part_of_the_redacted_answer():
    redaction = Redactor().start()
    clean = redaction.interaction(Interaction(input="?", output=f"It went to {CARD} today."))
    score = redaction.score(Score(0.0, "cut", ["went to 4111 1111", "1111 1111 today"]))
    assert list(score.evidence) == ["went to <CARD_1>", "<CARD_1> today"]
    assert all(quote in clean.output for quote in score.evidence)


def test_the_default_scorers_evidence_leaks_nothing():
    filler = "and so on " * 23
    for shift in range(0, 60, 3):
        text = f"I can't help you, idiot, {filler}{'x' * shift} {CARD} {filler}"
        raw = Interaction(
            input="?", output=text, error=text, tool_calls=[ToolCall("t", error=text)]
        )
        for score in Evaluator().evaluate(raw).scores.values():
            assert "111" not in as_text(Redactor().start().score(score).evidence)


def test_numbering_goes_on_after_an_earlier_redaction():
    earlier = Redactor().start().interaction(Interaction(input="a@x.org b@x.org", output=None))
    assert Redactor().start(earlier).text("c@x.org") == "<EMAIL_3>"
    assert redacted("c@x.org <EMAIL_1>") == "<EMAIL_2> <EMAIL_1>"


def test_random_mixtures_leak_nothing_and_redact_the_same_twice():
    planted = [CARD, "ana@example.org", "+442079460958", "DE89370400440532013000", "EMP-004211"]
    other = "call order card password: is token= 12 4821 1234567 2027-01-02 <CARD_1> é \\n".split()
    redactor = Redactor({"employee": r"EMP-\d{6}", "code": r"[A-Z]{4}_\d"})
    rng = random.Random(1)
    for _ in range(1500):
        pieces = rng.choices(planted + other, k=rng.randint(1, 10))
        text = "".join(piece + rng.choice([" ", ", ", "\n", ": ", " ("]) for piece in pieces)
        once = redactor.start().value({rng.choice(other): text, "again": text})
        assert not any(value in as_text(once) for value in planted), text
        assert redactor.start().value(once) == once, text


def test_clean_identifiers_are_unchanged():
    rng = random.Random(1)
    redactor = Redactor({"digits": r"\d{4}"})
    for _ in range(2000):
        trace, span = rng.randbytes(16).hex(), rng.randbytes(8).hex()
        for name in (trace, f"{trace}-{span}", str(uuid.UUID(trace)), "support-bot"):
            assert redactor.identifier(name) == name


@pytest.mark.parametrize(
    "private", ["ana@example.org", "4111111111111111", "+442079460958", "de89370400440532013000"]
)
def test_a_private_identifier_gets_a_stable_keyed_digest(private):
    redactor = Redactor().keyed(b"one")
    digest = redactor.identifier(f"chat:{private}:7")
    assert private not in digest and digest.startswith("chat:") and digest.endswith(":7")
    assert private not in redactor.identifier(private)
    assert redactor.identifier(digest) == digest == redactor.start().text(digest)
    assert Redactor().keyed(b"one").identifier(f"chat:{private}:7") == digest
    assert Redactor().keyed(b"two").identifier(f"chat:{private}:7") != digest
    assert redactor.identifier("bo@example.org") != redactor.identifier(private)


@pytest.mark.parametrize("kind", KINDS)
def test_made_up_values_are_distinct_and_found_again(kind):
    placeholders = [f"<{kind}_{n}>" for n in range(1, 250)]
    values = made_up(placeholders)
    assert redacted(values) == placeholders
    assert all(Pii()(Interaction(input="", output=f"It is {v}.")).score == 0 for v in values)


def test_made_up_fills_a_whole_interaction():
    calls = [ToolCall("send", {"<EMAIL_1>": ["<EMAIL_2>", 3]})]
    filled = made_up(Interaction(input="<EMAIL_1> <STEP_1>", output=None, tool_calls=calls))
    assert filled.input == "person1@example.com <STEP_1>"
    assert filled.tool_calls[0].args == {"person1@example.com": ["person2@example.com", 3]}


@pytest.mark.parametrize("pattern", [r"\bEMP-\d{6}\b", r"(?i)(?:ab|cd)[^\s,]+", r"[A-F]{2}\w{3,}"])
def test_own_placeholders_get_values_that_match_their_pattern(pattern):
    placeholders = [f"<BADGE_{n}>" for n in range(1, 40)]
    assert redacted(made_up(placeholders, {"badge": pattern}), {"badge": pattern}) == placeholders


def test_an_own_placeholder_stays_if_no_value_can_be_made():
    assert made_up("<BADGE_1>", {"badge": r"(?<=badge )\d+"}) == "<BADGE_1>"


def test_a_password_that_is_the_name_of_a_role_leaves_the_roles_alone():
    raw = Interaction(
        input="", output="", history=[Message("user", "Hi")], metadata={"password": "user"}
    )
    clean = Redactor().start().interaction(raw)
    assert (clean.history, clean.metadata) == (raw.history, {"password": "<SECRET_1>"})


def turn(text, session="s-1", key=b"one", **more):
    raw = Interaction(**{"input": text, "output": None, "session_id": session} | more)
    return Redactor().keyed(key).start().interaction(raw)


def test_a_value_has_one_placeholder_in_every_turn_of_a_session():
    first = turn("ana@x.org +44 20 7946 0958", id="1").input.split()
    second = turn("bo@x.org 020 7946 0958 Ana@X.org", id="2").input.split()
    assert second[:0:-1] == first and second[0] not in first


def test_a_placeholder_says_nothing_outside_its_session_or_without_the_key():
    others = [{}, {"session": "s-2"}, {"key": b"two"}, {"agent": "other"}, {"session": None}]
    assert len({turn("ana@x.org", **other).input for other in others}) == len(others)


@pytest.mark.parametrize("session", [None, "s-1", "chat:bo@x.org"])
def test_a_later_correction_gets_the_placeholder_and_made_up_value_of_the_conversation(session):
    stored = turn("Not bo@x.org", session, id="7", context=["Write to ana@x.org"])
    correction = Redactor().keyed(b"one").start(stored).text("Write to ANA@x.org")
    assert correction == stored.context[0]
    assert made_up(correction) == made_up(stored).context[0]


@pytest.mark.parametrize("kind", [*KINDS, "BADGE"])
def test_made_up_values_for_a_sessions_placeholders_are_valid(kind):
    patterns = {"badge": r"\bEMP-\d{6}\b"}
    values = made_up([f"<{kind}_{n}>" for n in range(100_000, 1_000_000, 29_989)], patterns)
    assert redacted(values, patterns) == [f"<{kind}_{n + 1}>" for n in range(len(values))]


def test_forgetting_lets_go_of_a_private_key():
    redactor, key = Redactor(), f"zofia.{uuid.uuid4().hex}@example.org"
    references = sys.getrefcount(key)
    redactor.start().value({key: {"orders": 3}})
    redactor.forget([])
    empty_module_caches()
    assert sys.getrefcount(key) == references
