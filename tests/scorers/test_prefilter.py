"""A prefilter saves time, and must never hide what a search would have found."""

import random
import re

import pytest

from benchmarks.labelled import rows
from scorers.pii.personal import finder
from scorers.prefilter import NOT_A_LETTER, Prefilter, clue_of
from scorers.redaction import Redactor

LEADS = """my name is |Customer: |Passenger |"first_name": "|<surname>|Dear |Regards,\n|I live at |
DOB: |born on |d.o.b. |address = |Prénom : |имя: |password: |PIN |api_key=|Bearer |?key=|token is |
"billingStreet": "|"leadPassenger": "|assignedTo: |<userSurname>|userBirthday=|
api·key=|“key=|’key=|security😀code: |mot·de·passe: |
call me on |IBAN |https://admin:|write to |name;dob\n|[["name", "age"], ["|Ms. |from |""".split("|")
VALUES = """Ana Ruiz|ana_ruiz_17|Élodie Martin|Ana Ruiz <ana@example.org>|12 Elm Street|
Hauptstraße 5|7 Mill Close|7 Mill Çircle|
Calle Mayor 5|PO Box 44|88 Camden Row|1990-05-06|5 May 1990|hunter22x|4821|ana at example dot org|
ana[at]example.org|ana%40example.org|sk-a1b2c3d4e5f6g7h8i9j0|AKIAQ7RT2M4X9WZ3KD5F|203.0.113.9|
2001:db8::7|+44 20 7946 0958|4111 1111 1111 1111|DE89 3704 0044 0532 0130 00|Ana Ruiz here""".split(
    "|"
)
ENDS = ["", ".", '"', '", 31]]', "@db.example.org/x", ";1990-05-06\n", " — thanks", "</surname>"]
NUMBER_LEADS = ["", "", "", "order ", "text me on ", "Teléfono: ", "bank acct ", "passportNo="]
NUMBERS = """#########|4###############|4### - #### - #### - ####|3782 822463 10005|###-##-####|
GB82 WEST 1234 5698 7654 32|NO9386011117947|AB ## ## ## C|12345678Z|529.982.247-25|+4# #### ####|
(###) ###-####|2##.###.####|0# ## ## ## ##|0## #### ####|0### ######|### #### (mobile)""".split("|")


def test_it_gives_the_searches_whose_clues_are_there_in_their_order():
    clues = {"word": f"{NOT_A_LETTER}cat{NOT_A_LETTER}", "digit": "[0-9]", "accent": "é"}
    prefilter = Prefilter(clues.items())
    assert prefilter("é 7 CAT".encode()) == ["word", "digit", "accent"]
    assert prefilter(b"cat") == ["word"]
    assert not prefilter(b"concatenate")


def test_a_clue_is_its_pattern_without_assertions():
    assert clue_of(r"\bpin(?![a-z])|k(?:ey|en(?<=token))") == "pin|k(?:ey|en)"


def made_up_texts():
    rng = random.Random(1)
    parts = (LEADS, VALUES, ENDS)
    return ["".join(rng.choice(some).lstrip("\n") for some in parts) for _ in range(1000)]


def lists_of_numbers():
    rng = random.Random(2)

    def line():
        number = re.sub("#", lambda _: rng.choice("0123456789"), rng.choice(NUMBERS))
        return f"{rng.choice(NUMBER_LEADS)}{number}{'.' * 70}"

    return ["\n".join(line() for _ in range(100)) for _ in range(10)]


def public_texts():
    return [row.output for row in rows("pii", "development")]


@pytest.mark.parametrize("source", [made_up_texts, lists_of_numbers, public_texts])
def test_redaction_is_the_same_when_every_search_is_run(source, monkeypatch):
    def redacted(texts):
        redactor = Redactor()
        return [redactor.start().text(text) for text in texts]

    texts = source()
    filtered = redacted(texts)
    monkeypatch.setattr(Prefilter, "__call__", lambda self, _: [one for one, _ in self._clues])
    assert redacted(texts) == filtered != texts


def test_a_long_text_is_redacted_the_same_in_stretches_as_whole(monkeypatch):
    rng, parts = random.Random(3), [*made_up_texts(), *["Hi\u2028Omar", "Hi Ivan"] * 50]
    texts = [
        "".join(part + " " * rng.randrange(300) for part in rng.sample(parts, 10))
        for _ in range(100)
    ]
    whole = [Redactor().start().text(text) for text in texts]
    monkeypatch.setattr(finder, "_LONG_TEXT", 0)
    monkeypatch.setattr(finder, "_STRETCH", 7)
    assert [Redactor().start().text(text) for text in texts] == whole
