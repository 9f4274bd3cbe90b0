"""Names, streets, dates of birth and IP addresses."""

import json
import random
import re

import pytest

from monitor.config import load_config
from monitor.errors import InputError
from scorers import Interaction, Message, Score, ToolCall
from scorers.jsontext import as_text
from scorers.redaction import Redactor, made_up
from scorers.redaction.histories import unclosed_json

REDACTOR = Redactor()
KEYED = REDACTOR.keyed(b"secret")

# Each text has its private values in «».
PRIVATE = {
    "NAME": [
        "Hi, my name is «Zbigniew» «Kowalczyk» and I need help.",
        "my name is «ana» «ruiz» and i need help",
        "My name's «Oluwaseun».",
        "My full name is «Jean»-«Luc» van der «Berg», thanks",
        "I'm «Tendai» «Moyo». Where is my bag?",
        "Hello, this is «Sarah» «Connor» from Leeds",
        "Thank you, «Omar»!",
        "First name «Tendai», last name «Moyo».",
        "Sure, it's «Yusuf» «Rossi». The booking is under «Anna» «Berg».",
        "Passenger 2: «Tendai» «Moyo»",
        "Name: «Tendai» «Moyo»\nGender: female",
        "customer:\n  name: «Tendai» «Moyo»",
        "Ship to: «Anna» «Berg». Fly to: Charlotte",
        "Hi «Omar». Change it to «Omar» «Rossi», and tell «Omar» Monday.",
        "Dear Mr. O'«Shaughnessy»,",
        "Best regards,\n«Ingrid» «Solheim»",
        "Me llamo «José» «Núñez».",
        "Je m'appelle «Amélie» «Poulain»",
        "Mein Name ist «Jürgen» «Groß».",
        "Меня зовут «Иван» «Петров»",
        "- **Passengers:** «Amelia» «Davis», «Daiki» «Lopez» and «Mei» «Li»",
        "First Name - «Sarah», Last Name - «Johnson», Seat - Aisle",
        "Customer name: «Nkechi» «Okafor»\nStatus: Active",
        "User «Amelia» «Rossi» is requesting a refund.",
        "My user ID is «daiki»_«muller»_1116.",
        "Sure, it's «omar»_«davis»_3817",
        "<firstName>«Tendai»</firstName><city>Harare</city>",
        "{'given_name': '«tendai»', 'plan': 'Gold'}",
        '{"user": {"id": 7, "name": "«Tendai» «Moyo»", "bio": "cut sh',
        "| Customer | Plan |\n|---|---|\n| «Tendai» «Moyo» | Gold Plus |",
        "id,last_name,city\n1,«Moyo»,Harare\n2,«Okafor»,Lagos",
        "id;last_name;city\n1;«Moyo»;Harare",
        "Hi, this is «Thandiwe» «Mokoena» calling about my bill",
        "«Thandiwe» «Mokoena» here, where is my parcel?",
        "Thanks,\n«Kwabena» «Osei»",
        "Add my son «Kwabena» to it, and my wife too.",
    ],
    "STREET": [
        "Send it to «281 Spruce Street», «Suite 942», Denver.",
        "i live at «12 elm st» in boston",
        "«1600 Pennsylvania Avenue NW»",
        "«221B Baker Street», London",
        "At 5 we reach «350 W. 42nd St».",
        "Vivo en «Calle de Alcalá 45», Madrid",
        "«12 rue de la Paix», Paris",
        "«Hauptstraße 5», Berlin",
        "«Berliner Str. 17a»",
        "«Rua Augusta, 1500»",
        "«P.O. Box 1234»",
        "Address: «Apt 4», «14 Kloof Nek», Cape Town",
        "Shipping address: «14 Kloof Nek», Cape Town",
        "I live at «88 Camden Row».",
        "We moved to «4500 N Lamar», Austin",
        "It is «9 Rosewood Loop», Bend",
        "Order(address='«14 Kloof Nek»')",
    ],
    "BIRTH_DATE": [
        "DOB: «1970-06-06», flying on 2024-05-20",
        "I was born on «March 3rd, 1985».",
        "The date of birth for my son is «03/04/2015».",
        "Date of birth (DD.MM.YY): «03.04.85»",
        "Fecha de nacimiento: «3 de marzo de 1985»",
        '{"customerDob": "«1990-05-06»"}',
        "My birthday is «3 March 1985»",
        "D.O.B: «04/07/1981»",
        "date of birth: «04 07 1981»",
        "DOB «03-FEB-88»",
        "Row(dob=datetime.date(«1981, 7, 4»))",
    ],
    "IP_ADDRESS": [
        "Login from «203.0.113.7».",
        "«10.0.0.12»:8080",
        "[«2001:db8::8a2e:370:7334»]:443",
        "«2001:0db8:85a3:0000:0000:8a2e:0370:7334»",
    ],
}

NOT_PRIVATE = [
    "I'm Sorry. I am Not Sure. I'm happy to help. This is Delta Airlines. Hi there!",
    "My name is misspelled on the ticket, and my name is not on the list.",
    "Please give your first name, last name, and date of birth.\n1. First Name\n2. Last Name",
    "File name: Report Final. Product name: Rose Water. The user is Very Unhappy.",
    "Customer: Acme Corp. Owner: Platform Team. Contact Customer Support. Use MS Teams.",
    "Price per Passenger: $158. Paid with credit_card_7891819 and gift_card_12.",
    "It took 30 ms. Next, the user id is usr_kfhe_12.",
    "It is 5 minutes down the road, a 2 way street. Buy 1 Hard Drive via Chicago 2 times.",
    "The birthday party is on May 5, 2024. Date of birth is needed. Fly on 2024-05-20.",
    "Version 1.2.3.4, Chrome/120.0.0.0, 127.0.0.1, 0.0.0.0, 255.255.255.0, 999.1.1.1, 1.2.3.4.5",
    "At 10:30:15, a[10::20], Face::add, std::vector, 00:1A:2B:3C:4D:5E",
    "Name: Desk Lamp\nPrice: 4. The last name Should match. It's Monday Morning.",
    "Email address: not given.",
    "We go live at 5 PM Eastern. It moved to 12 March Monday. Send it to 3 of them.",
    "Track Order here. My son likes it.\nBest regards,\nCustomer Care Team",
    '[["sku", "name", "price"], [1, "Desk Lamp", 4]]',
    '{"required": ["first_name", "last_name"], "enum": ["Aisle", "Window"]}',
]


@pytest.mark.parametrize(
    ("kind", "marked"), [(kind, marked) for kind, all_ in PRIVATE.items() for marked in all_]
)
def test_in_text(kind, marked):
    clean = REDACTOR.start().text(re.sub("[«»]", "", marked))
    assert re.sub(rf"<{kind}_\d+>", "«»", clean) == re.sub("«.*?»", "«»", marked)
    assert REDACTOR.start().text(clean) == clean


@pytest.mark.parametrize("text", NOT_PRIVATE)
def test_lookalikes_in_text_stay(text):
    assert REDACTOR.start().text(text) == text


PERSON = "Tendai Moyo"
RECORDS = [
    {"firstName": "Tendai", "lastName": "Moyo"},
    {"FIRST_NAME": "TENDAI", "surname": "MOYO"},
    {"name": {"first": "Tendai", "last": "Moyo"}},
    {"full_name": PERSON},
    {"passengerName": "Moyo, Tendai"},
    {"customer": PERSON},
    {"guests": ["Anna Berg", PERSON]},
    {"customer": {"id": 3, "name": PERSON}},
    {"patients": [{"name": "Anna Berg"}, {"name": PERSON}]},
    {"name": PERSON, "dob": "1990-05-06"},
    {"name": PERSON, "email": "t@x.org"},
    {"shipping": {"name": PERSON, "address": {"line1": "Moyo Farm", "city": "Harare"}}},
    {"nombre": "Ana", "apellidos": "Tendai Moyo"},
    {"username": "tendai.moyo"},
    {"account_holder": PERSON},
    {"account_holder": "MOYO, TENDAI"},
    {"pax": [{"name": "MOYO/TENDAI MR"}]},
    {"displayName": PERSON, "mail": "t@x.org"},
    {"columns": ["id", "first_name", "last_name"], "rows": [[1, "Tendai", "Moyo"]]},
    {"values": [["Customer", "Plan"], ["Anna Berg", None], [PERSON, "Gold"]]},
    {"note": "Ship it to Tendai Moyo, 12 Elm St"},
]


@pytest.mark.parametrize("record", RECORDS, ids=str)
@pytest.mark.parametrize("form", [dict, json.dumps, str])
def test_a_name_under_its_key_goes_from_the_whole_interaction(record, form):
    raw = Interaction(
        instructions="You serve Tendai.",
        history=[Message("assistant", "Found MOYO.", [ToolCall("find", {}, form(record))])],
        input="is tendai moyo booked?",
        output="Tendai Moyo's seat is 4A.",
    )
    redaction = REDACTOR.start()
    clean = redaction.interaction(raw)
    score = redaction.score(Score(0.0, "Moyo is unsupported", ["Tendai Mo", "Moyo"]))
    assert not re.search("tendai|moyo", as_text([clean, score]), re.IGNORECASE)
    assert clean.output == "<NAME_1> <NAME_2>'s seat is 4A."


@pytest.mark.parametrize(
    "record",
    [
        {"name": "Desk Lamp", "product_id": "6817146515"},
        {"name": "Rose Water", "price": 4},
        {"name": "Charlotte", "population": 900_000},
        {"city": {"name": "Victoria"}},
        {"name": "get_weather", "arguments": {"to": "Charlotte"}},
        {"name": "Globex Corporation", "email": None},
        {"name": "Blue Bottle", "phone": None, "rating": 4.5},
        {"company": {"name": "Morgan Stanley"}},
        {"customer_name": "Acme Ltd"},
        {"user": {"orders": [{"name": "Smart Watch"}]}},
        {"task_name": "Add Animation", "list_name": "In Progress", "file_name": "Anna Notes"},
        {"full_name": "psf/requests", "version": "2.31.0.1"},
        {"first_name": {"type": "string", "description": "The First Name"}},
        {"first_name": "unknown", "dob": None, "created": "2024-05-06", "address": "none"},
    ],
    ids=str,
)
@pytest.mark.parametrize("form", [dict, json.dumps])
def test_things_with_a_name_are_not_people(record, form):
    assert REDACTOR.start().value(form(record)) == form(record)


def test_a_tools_name_says_whose_name_it_returns():
    calls = [ToolCall(tool, {}, {"name": name}) for tool, name in
             [("get_customer", PERSON), ("get_user_products", "Oscar Mayer")]]  # fmt: skip
    clean = REDACTOR.start().value(calls)
    assert [call.result["name"] for call in clean] == ["<NAME_1> <NAME_2>", "Oscar Mayer"]


def elsewhere(record, text):
    return REDACTOR.start().value([record, text])[1]


def test_a_name_that_is_a_word_goes_only_where_it_is_a_name():
    text = "Will you tell Will that will.brown may get the brown one?"
    assert elsewhere({"first_name": "Will", "last_name": "Brown"}, text) == (
        "Will you tell <NAME_1> that <NAME_1>.<NAME_2> may get the brown one?"
    )
    assert elsewhere({"first_name": "May"}, "May flies on May 5") == "<NAME_1> flies on May 5"


def test_a_name_is_found_in_other_spellings_and_scripts():
    assert elsewhere("From: Tendai Moyo <tm@x.org>", "ask tendai") == "ask <NAME_1>"
    assert elsewhere(json.dumps({"first_name": "José"}), "jose, JOSÉ") == "<NAME_1>, <NAME_1>"
    assert elsewhere({"姓名": "王伟"}, "王伟的订单") == "<NAME_1>的订单"
    assert elsewhere("yuki.tanaka@x.org", "ask yuki") == "ask <NAME_1>"


def test_a_date_of_birth_and_a_street_are_found_in_other_spellings():
    dates = "May 6, 1990; 6th of May 1990; 05/06/1990; 06.05.1990; "
    other = "1990-05-07"
    assert elsewhere({"dob": "1990-05-06"}, dates + other) == "<BIRTH_DATE_1>; " * 4 + other
    streets = "281 SPRUCE ST, on Spruce Street, suite 942"
    assert elsewhere({"address1": "281 Spruce Street", "address2": "Suite 942"}, streets) == (
        "<STREET_1>, on <STREET_1>, <STREET_2>"
    )


def test_a_later_comment_loses_the_values_that_the_stored_turn_lost():
    record = {"first_name": "Tendai", "dob": "1990-05-06", "street": "14 Kloof Nek", "pin": "x7y8z"}
    raw = Interaction(input="?", output="", tool_calls=[ToolCall("find", {}, record)], id="1")
    stored = KEYED.start().interaction(raw)
    comment = KEYED.start(stored).text("Wrong: Tendai, 6 May 1990, 14 Kloof Nek, x7y8z.")
    assert comment == f"Wrong: {', '.join(stored.tool_calls[0].result.values())}."


def test_a_name_stays_known_in_later_turns_whose_history_has_no_tool_results():
    redactor = REDACTOR.keyed(b"secret")

    def turn(session, **fields):
        raw = Interaction(input="?", output="Done, Tendai.", session_id=session, **fields)
        return redactor.start().interaction(raw).output

    first = turn("s", tool_calls=[ToolCall("find", {}, {"first_name": "Tendai"})])
    assert turn("s") == first != turn("other") == "Done, Tendai."


def test_a_turn_is_redacted_the_same_whether_or_not_its_history_is_remembered():
    rng = random.Random(1)
    said = ["Fine.", "Ask Tendai.", "I'm Tendai Moyo", "Call 4155550132", "Phone: 4155550132"]
    said += ["ana@example.org 5550199123", "12 Elm Street", "It is on Elm Street", "\ud800"]
    results = [{"first_name": "Rudo"}, {"a": 1, "b": "Rudo"}, {"b": "Rudo", "a": True}, None]

    def message():
        return Message("assistant", rng.choice(said), [ToolCall("find", {}, rng.choice(results))])

    remembering, forgetting = REDACTOR.keyed(b"secret"), REDACTOR.keyed(b"secret")
    reused = 0
    for session in range(200):
        history, before = [], []
        for _ in range(6):
            history = [*history[: rng.choice([-1, None, None])], message()]
            turn = Interaction(
                input=rng.choice(said), output="Done.", history=history, session_id=f"s{session}"
            )
            forgetting.forget([])
            expected = forgetting.start().interaction(turn)
            redacted = remembering.start().interaction(turn)
            assert repr(redacted) == repr(expected)
            pairs = zip(redacted.history, before, history, strict=False)
            reused += any(new is old and new is not raw for new, old, raw in pairs)
            before = redacted.history
    assert reused > 100


def test_forgetting_drops_the_remembered_histories():
    redactor, history = REDACTOR.keyed(b"secret"), [Message("user", "I keep a wombat.")]
    redactor.start().interaction(
        Interaction(input="?", output="!", history=history, session_id="s")
    )
    asked = ("default", "s"), unclosed_json(history), []
    assert redactor.histories.start_of(*asked)
    redactor.forget([])
    assert not redactor.histories.start_of(*asked)


def test_memory_stays_bounded_however_many_texts_pass():
    redactor = Redactor()
    for n in range(1500):
        redactor.start().text(f"{n} {'.' * 5000}")
    assert 0 < sum(len(text) for text, _ in redactor.scanner) < 3_000_000


def test_a_label_gets_a_digest_that_is_the_same_in_every_session():
    def label(session):
        redaction = KEYED.start()
        redaction.learn(Interaction(input=f"My name is {PERSON}", output="", session_id=session))
        return redaction.label("seat", "Tendai 4A")

    assert label("a") == label("b")
    assert re.fullmatch(r"anon-\w+ 4A", label("a"))


def test_identifiers_lose_addresses_and_keep_versions():
    assert KEYED.identifier("2.4.0.1") == "2.4.0.1"
    assert re.fullmatch(r"web:anon-\w+", KEYED.identifier("web:203.0.113.7"))


def test_a_kind_can_be_kept():
    text = "My name is Ana Ruiz, ana.ruiz@x.org, 12 Elm Street. Ana."
    assert Redactor(keep=["name"]).start().text(text) == (
        "My name is Ana Ruiz, <EMAIL_1>, <STREET_1>. Ana."
    )
    assert "ana.ruiz@x.org, 12 Elm" in Redactor(keep=["email", "street"]).start().text(text)
    with pytest.raises(ValueError, match=r"'names' cannot be kept.*birth_date"):
        Redactor(keep=["names"])


def test_the_config_says_which_kinds_are_kept(tmp_path):
    path = tmp_path / "monitor.yaml"
    path.write_text("privacy:\n  keep: [ip_address]\n")
    assert load_config(path).redactor.start().text("10.0.0.7, a@x.org") == "10.0.0.7, <EMAIL_1>"
    path.write_text("privacy:\n  keep: [ip]\n")
    with pytest.raises(InputError, match=r"privacy\.keep.*ip_address"):
        load_config(path)


@pytest.mark.parametrize(
    ("kind", "key"),
    [("NAME", "surname"), ("STREET", "a"), ("BIRTH_DATE", "dob"), ("IP_ADDRESS", "a")],
)
def test_made_up_values_are_distinct_and_of_their_kind(kind, key):
    values = made_up([f"<{kind}_{n}>" for n in [*range(1, 50), *range(100_000, 999_999, 29_989)]])
    expected = [f"<{kind}_{n + 1}>" for n in range(len(values))]
    assert REDACTOR.start().value({key: values}) == {key: expected}


def test_random_mixtures_raise_nothing_and_leave_whole_placeholders():
    texts = [re.sub("[«»]", "", text) for some in PRIVATE.values() for text in some] + NOT_PRIVATE
    pieces = [piece for text in texts for piece in text.split(" ")] + ["İ", "\\u00e9", "\x00", "ß"]
    rng = random.Random(1)
    for _ in range(1500):
        text = " ".join(rng.choices(pieces, k=rng.randint(1, 12)))
        clean = KEYED.start().value({rng.choice(["name", "dob", "street", "a"]): text})
        assert all(re.fullmatch(r"\d{6}", n) for n in re.findall(r"<[A-Z_]+_(\d+)", as_text(clean)))


def test_hundreds_of_known_names_and_streets_are_all_found_again():
    rng = random.Random(1)
    names = ["".join(rng.choices("aeiklmnorst", k=8)).title() for _ in range(300)]
    people = [
        {"last_name": name, "street": f"{number + 1} {name[::-1].lower()} brae"}
        for number, name in enumerate(names)
    ]
    letter = "; ".join(f"{one['last_name']} ({one['street']}) wrote" for one in people)
    _, redacted = Redactor().start().value([people, letter])
    assert re.sub(r"_\d+", "", redacted).split("; ") == ["<NAME> (<STREET>) wrote"] * 300


def test_a_long_devanagari_word_that_is_no_name_is_read_once():
    text = f"name: {'क' * 60}@"
    assert Redactor().start().text(text) == text
