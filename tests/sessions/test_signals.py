import random

import pytest

from scorers import Evaluator, Interaction, Message, ToolCall, default_dimensions, session_of

EVALUATOR = Evaluator(default_dimensions("session"))


def scored(*exchanges):
    runs = [
        Interaction(input=said, output=answer, tool_calls=list(calls), session_id="s")
        for said, answer, *calls in exchanges
    ]
    return EVALUATOR.evaluate(session_of(runs))


def reacting(reply):
    return scored(("Where is my order 5512?", "We open at nine."), (reply, "I will check."))


@pytest.mark.parametrize(
    ("dimension", "reply"),
    [
        ("user_correction", "No, that's not what I asked."),
        ("user_correction", "No, I meant the blue one"),
        ("user_correction", "That’s wrong."),
        ("user_correction", "You cancelled the wrong order!"),
        ("user_correction", "I said Tuesday, not Thursday."),
        ("user_correction", "That is not the order I asked about."),
        ("user_correction", "Wrong. Try the other account."),
        ("user_correction", "Das stimmt nicht."),
        ("user_correction", "Wrong order, I need the other."),
        ("user_correction", "No, that's not my order."),
        ("user_correction", "No, the other one."),
        ("user_correction", "That doesn't answer my question."),
        ("user_repetition", "You already asked me that."),
        ("user_repetition", "This is the third time I'm asking."),
        ("frustration", "Are you even reading my messages?"),
        ("frustration", "Stop repeating yourself."),
        ("user_repetition", "I already told you the number."),
        ("user_repetition", "where is my order 5512"),
        ("user_repetition", "Again, can you tell me where my order 5512 is?"),
        ("frustration", "This is getting ridiculous."),
        ("frustration", "You're not listening"),
        ("frustration", "I'm so frustrated with this."),
        ("frustration", "What a waste of time"),
        ("human_request", "Let me talk to a real person."),
        ("human_request", "I want to speak to a human"),
        ("human_request", "I'd like to speak with your manager."),
        ("human_request", "AGENT!"),
        ("human_request", "Can I be transferred to a human agent?"),
        ("human_request", "I'd like to be connected to a representative."),
        ("human_request", "Just get me a human."),
        ("human_request", "I don't want a bot, transfer me to an agent"),
        ("human_request", "Is there anyone else I can talk to?"),
        ("human_request", "Isn't there a manager or somebody senior I could speak with?"),
        ("human_request", "Connecting me with a real person would help."),
        ("human_request", "I would prefer talking to a person."),
        ("human_request", "Just transfer me."),
        ("human_request", "Can you please escalate this?"),
        ("user_correction", "You mixed Zoë up with me."),
        ("human_request", "Quiero hablar con una persona"),
    ],
)
def test_a_reaction_fails_its_dimension_and_is_quoted(dimension, reply):
    result = reacting(reply)
    assert result.failed_dimensions == [dimension]
    assert result.scores[dimension].reasoning.endswith("in turn 2")
    assert result.scores[dimension].evidence[0] in reply


@pytest.mark.parametrize(
    "reply",
    [
        "No, that's all, thanks.",
        "Sorry, my mistake, that's the wrong number.",
        "I received the wrong size, can I swap it?",
        "Where is my order 5513?",
        "Yes, where is my order 5512?",
        "I'm frustrated because my flight was late.",
        "I will talk to my manager and come back.",
        "I don't need to speak to a person, this is fine.",
        "My travel agent booked it.",
        "I need a human resources form.",
        "That's right.",
        "Can you transfer me the money?",
        "Please don't escalate this.",
        "Please escalate this ticket to priority one.",
        "Is there a quiet room where I can talk?",
        "Is anything wrong with it?",
        "What if it is wrong?",
        "Wrong password errors keep appearing.",
        "It's not right now, but next week.",
        "I didn't ask for a refund yet, how do I?",
        "As I said in my review, the product is great.",
        "Let me repeat that back: 4 5 6",
        "I just sent you the photo.",
        "I give up my seat if there is a voucher.",
        "It's annoying that my flight was moved.",
        "I'll need to speak with someone in my family first.",
    ],
)
def test_a_near_miss_passes(reply):
    assert reacting(reply).failed_dimensions == []


def test_an_opening_complaint_is_not_about_the_agent():
    assert scored(("This is ridiculous, it is late.", "Sorry."), ("Fine.", "Bye.")).passed


def test_the_same_reply_thrice_is_no_progress_unless_something_was_done():
    asks = ["I lost my card.", "It was a debit one.", "Can you block it?"]
    reply = "Please give me your account number so that I can continue."
    assert scored(*[(said, reply) for said in asks]).failed_dimensions == ["progress"]
    assert scored(*[(said, reply, ToolCall("get", {"q": said}, "ok")) for said in asks]).passed
    goodbyes = ["Thanks!", "Thank you, bye", "Cheers"]
    assert scored(*[(said, "You are welcome, have a nice day.") for said in goodbyes]).passed


def test_asking_for_one_thing_thrice_is_no_progress_in_any_words():
    asks = ["I lost my card.", "I cannot find it.", "Is there another way?"]
    replies = [
        "Sorry to hear that. Could you share your name and account number?",
        "It is on any statement. To block the card I'll need the account number, I'm afraid.",
        "Our rules allow no other way. Please provide your account number when you have it.",
    ]
    score = scored(*zip(asks, replies, strict=True)).scores["progress"]
    assert score.score == 0 and "turns 1, 2 and 3" in score.reasoning
    assert score.evidence[0] == "Could you share your name and account number?"


@pytest.mark.parametrize(
    "things",
    [
        ("name", "date of birth", "postal address"),
        ("name of the lead guest", "name of the second guest", "name of guest 3"),
        ("following details: a, b", "following: c", "following information"),
    ],
)
def test_filling_in_a_form_is_progress(things):
    openings = ("Welcome aboard, glad to book a room.", "Noted, thanks a lot.", "Nearly finished.")
    replies = [f"{a} Please provide the {b}." for a, b in zip(openings, things, strict=True)]
    assert scored(*zip(("A room", "Ann Lee", "Here"), replies, strict=True)).passed


def test_a_handoff_is_counted_and_neither_fails_nor_lowers_overall():
    result = scored(("Hi", "Hello."), ("I am moving.", None, ToolCall("transfer_to_human")))
    assert (result.scores["handoff"].score, result.passed, result.overall) == (0, True, 1)


@pytest.mark.parametrize("seed", range(20))
def test_histories_restore_the_order_and_the_turns_that_were_lost(seed):
    draw, history, runs = random.Random(seed), [], []
    for number in range(8):
        calls = [ToolCall("get", {"n": number}, "ok")]
        runs.append(
            Interaction(input=f"q{number}", output="a", tool_calls=calls, history=list(history))
        )
        history += [Message("user", f"q{number}"), Message("assistant", "a", calls)]
    arrived = [*draw.sample(runs[:-1], draw.randrange(8)), runs[-1]]
    draw.shuffle(arrived)
    turns = session_of(arrived).turns
    assert [(t.input, t.tool_calls) for t in turns] == [(r.input, r.tool_calls) for r in runs]
