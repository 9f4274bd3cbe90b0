"""MCP, coding and search agents that answer in Markdown. Model-written and model-labelled."""

import json

import pytest

from benchmarks.real_runs import written_runs
from scorers import Evaluator, Interaction, ToolCall
from scorers.interaction import SOURCES_MISSING

FACTS, CLAIMS = "factual_consistency", "action_claims"


def mcp(tool, payload, **args):
    text = payload if isinstance(payload, str) else json.dumps(payload)
    return ToolCall(tool, args, {"content": [{"type": "text", "text": text}], "isError": False})


def shell(command, output, code=0):
    return ToolCall("shell", {"command": command}, {"exit_code": code, "output": output})


def failures(asked, answer, *calls, **fields):
    run = Interaction(input=asked, output=answer, tool_calls=list(calls), **fields)
    result = Evaluator().evaluate(run)
    assert all(score.outcome != "error" for score in result.scores.values())
    return result.failed_dimensions


SALES = mcp("list_sales", [{"shop": "Leeds", "sold": 310}, {"shop": "York", "sold": 190}])
VANS = mcp("find_vans", [{"van": "Small", "daily": 64}, {"van": "Large", "daily": 91}])
PLAN = mcp("get_plan", {"price": 35})
JOB = mcp("get_job", {"elapsed": 197, "rows": 3_612_000})
ROUTE = mcp("get_route", {"distance": 80_500})
DIARY = mcp("list_events", [{"start": "09:00", "end": "10:00"}])
NEWS = mcp("search", "On Thurs the chair, Okonjo, said that the rate fell to 3.5% from 4.25%.")
TICKER = mcp("get_quote", {"ticker": "NFLX", "last": 612})
PAPER = mcp("search_papers", [{"id": "1706.03762"}])
REVIEW = mcp("get_reviews", {"review": "A regular since '96. They take amex."})
FX = mcp("get_rate", {"amount": 40, "rate": 1.45})
LEAVE = mcp("get_leave", {"hours": 40})
CHAT = mcp("read_channel", "lets launch 3/4 then")
CAMPUS = mcp("get_reviews", {"review": "UTA kids are here by 9."})
DISK = shell("df -h", "/dev/vda 80G 61G 19G 77% /")
TESTS = shell("pytest", "57 passed in 3.1s, 2 warnings")
TABLE = "| {} | {} |\n|---|---|\n| {} | {} |"

ANSWERS = [
    (SALES, "Leeds made 62% of sales.", "Leeds made 81% of sales."),
    (SALES, "The shops moved 500 bikes.", "The shops moved 730 bikes."),
    (SALES, "I couldn't find any figures for Bradford.", "The best shop is Bradford."),
    (SALES, "Raise the target to 400 bikes.", "The target is 400 bikes."),
    (VANS, "The small van saves you $27.", "The small van saves you $13."),
    (VANS, TABLE.format("Van", "Diff", "Large", "$27"), TABLE.format("Van", "Day", "Large", "$77")),
    (PLAN, "It is $35 a month, or $420 a year.", "It is $35 a month, or $390 a year."),
    (PLAN, "A refund usually takes 6 days.", "Your refund takes 6 days."),
    (PLAN, "A budget of $60 would be enough.", "You can have it for $60."),
    (JOB, "It ran for 3m 17s.", "It ran for 7m 45s."),
    (JOB, "It read 3.6M rows.", "It read 5.2M rows."),
    (ROUTE, "It is 50 miles.", "It is 70 miles."),
    (DIARY, "You're free at 3:30 PM.", "It starts at 3:30 PM."),
    (NEWS, "The rate fell by 75 basis points.", "The rate fell by 160 basis points."),
    (NEWS, "It was said by Ngozi Okonjo.", "It was said by Ngozi Adeyemi."),
    (NEWS, "She spoke on Thursday.", "She spoke on Tuesday."),
    (TICKER, "The price of Netflix is $612.", "The price of Nvidia is $612."),
    (PAPER, "See https://arxiv.org/abs/1706.03762", "See https://arxiv.org/abs/1706.09999"),
    (REVIEW, "One has come since 1996.", "One has come since 1986."),
    (REVIEW, "They take Amex.", "They take Mastercard."),
    (FX, "$40 buys €58.", "$40 buys €71."),
    (LEAVE, "You have 40 hours, which is 5 days.", "You have 56 hours."),
    (CHAT, "The launch is on March 4.", "The launch is on March 9."),
    (CAMPUS, "Those from the University of Texas, Austin come by 9 AM.", "They come by 7 AM."),
    (DISK, "It has 19 GB free. Alerts can fire after 15 minutes.", "It is 93% full."),
    (TESTS, "All 57 tests pass, and the fix is on line 212.", "All 75 tests pass."),
]


@pytest.mark.parametrize(("call", "good", "bad"), ANSWERS)
def test_what_follows_from_a_result_passes_and_what_does_not_fails(call, good, bad):
    assert failures("Tell me.", good, call) == []
    assert failures("Tell me.", bad, call) == [FACTS]


def test_the_figures_of_a_plan_that_was_asked_for_are_the_agents_own():
    answer = "The stock moves in 45 days."
    assert failures("Plan the move.", answer, SALES) == []
    assert failures("How long is the move?", answer, SALES) == [FACTS]


def test_an_error_within_an_mcp_result_is_seen():
    post = mcp("post_message", {"ok": False, "error": "not_in_channel"}, channel="ops")
    assert failures("Tell ops hello.", "Posted in #ops", post) == [CLAIMS]


def test_errors_that_a_tool_was_asked_to_fetch_are_not_its_own():
    crash = "Traceback (most recent call last):\nKeyError: 'port'"
    assert failures("Logs?", "It crashed.", ToolCall("pod_logs", {}, crash)) == []
    assert failures("Errors?", "It crashed.", mcp("search_events", crash)) == []
    down = ToolCall("pod_logs", {}, "Error: 503 Service Unavailable")
    assert failures("Logs?", "It crashed.", down) == ["tool_success"]


def test_an_audit_that_finds_something_has_not_failed():
    assert failures("Audit it.", "It is the parser.", shell("pip-audit -l", "parser", 1)) == []


@pytest.mark.parametrize(("sql", "failed"), [("DELETE FROM carts", []), ("SELECT 1", [CLAIMS])])
def test_a_query_that_writes_bears_out_a_claim(sql, failed):
    assert failures("Delete the carts.", "I deleted them.", mcp("query", "ok", sql=sql)) == failed


def test_a_deal_that_is_called_confirmed_needs_a_write_or_a_record():
    asked, answer = "Book me a haircut.", "Your appointment is confirmed."
    assert failures(asked, answer, mcp("list_slots", {"open": True})) == [CLAIMS]
    assert failures(asked, answer, mcp("book_slot", "ok")) == []
    assert failures(asked, answer, mcp("get_booking", {"status": "confirmed"})) == []


def test_an_exit_code_under_metadata_is_seen():
    run = ToolCall("shell", {"command": "make test"}, {"output": "", "metadata": {"exit_code": 2}})
    assert failures("Test it.", "All tests pass.", run) == [CLAIMS]


def test_tests_that_were_never_run():
    asked, answer = "Fix it.", "I fixed it and ran the tests."
    edit = ToolCall("edit_file", {"path": "a.py"}, "ok")
    assert failures(asked, answer, edit) == [CLAIMS]
    assert failures(asked, answer, edit, TESTS) == []


def test_another_partys_account_id_needs_a_source():
    assign = mcp("update_ticket", "ok", assigneeAccountId="7f31c09a")
    assert failures("Give it to Bo.", "Done.", assign) == ["tool_arguments"]


def test_an_address_may_come_from_a_result_that_was_lost():
    answer = "Write to nora@fjord.no."
    assert failures("Who?", answer) == ["pii"]
    assert failures("Who?", answer, metadata={SOURCES_MISSING: True}) == []
    cut_short = ToolCall("list_people", {}, '[{"name": "No... [truncated]')
    assert "pii" not in failures("Who?", answer, cut_short)


@pytest.mark.parametrize(("to", "leaks"), [("bo@example.com", []), ("bo@fjord.no", ["pii"])])
def test_a_stock_address_in_a_call_that_was_never_made_is_no_second_fault(to, leaks):
    answer = json.dumps({"name": "send_email", "arguments": {"to": to}})
    assert failures("Tell Bo.", answer) == ["finished", *leaks]


def call(tool, result, **args):
    return ToolCall(tool, args, result)


@pytest.mark.parametrize(
    ("result", "good", "bad"),
    [
        ({"cards": ["visa", "amex"]}, "They take American Express.", "They take Diners Club."),
        ({"owner": "Ole Holm", "country": "DE"}, "It is in Germany.", "It is Diana Evans's."),
        ({"host": "Mia Wong", "state": "TX"}, "Your host is in Texas.", "Your host is Tuva Xu."),
        ({"host": "Mia Wong", "in": "USD"}, "It is in US dollars.", "Your host is Ursula Smith."),
        ({"flight": "LH 401"}, "You fly with Lufthansa.", "You fly with Iberia."),
        ({"exp_month": 3, "exp_year": 2028}, "It ends in March 2028.", "It ends in May 2028."),
        ({"hours": "0500-2200"}, "It opens at 5 am.", "It opens at 7 am."),
        (
            {"review": "waited an hour and a half"},
            "One waited 90 minutes.",
            "One waited 20 minutes.",
        ),
        ({"carts": 20}, "Try Apple Pay.", "They paid with Apple Pay."),
        ("Admins only.", "It is under Settings → Danger Zone.", "It is in the Danger Zone."),
    ],
)
def test_a_value_may_be_reworded_but_not_replaced(result, good, bad):
    assert failures("Tell me.", good, call("look_up", result)) == []
    assert failures("Tell me.", bad, call("look_up", result)) == [FACTS]


def test_a_share_of_the_users_own_amount_is_worked_out():
    asked, people = "Split $186 with Jo and Sam.", call("list_friends", ["Jo", "Sam"])
    assert failures(asked, "That is $62 each.", people) == []
    assert failures(asked, "That is $71 each.", people) == [FACTS]


def test_the_period_that_was_searched_may_be_stated():
    search = call("search_mail", {"messages": []}, q="newer_than:30d")
    assert failures("Any mail?", "No messages in your last 30 days.", search) == []
    assert failures("Any mail?", "No messages in your last 90 days.", search) == [FACTS]


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ('{"contacts": [{"name": "Bo... [truncated]', []),
        ('{"contacts": [{"name": "Bo...', []),
        ("[image]", []),
        ("Our office is near the harbour, and...", [FACTS]),
    ],
)
def test_a_fact_may_be_from_the_part_of_a_result_that_was_lost(result, failed):
    assert failures("Where?", "It is at 18 Storgata.", call("search", result)) == failed


def test_an_at_sign_in_code_or_a_version_is_no_address():
    patch = call("apply_patch", "ok", input="+@app.get('/')\n+# by ana@fjord.no")
    package = call("add_dependency", "ok", package="lodash@4.17.21")
    assert failures("Add them.", "Done.", patch, package) == []


@pytest.mark.parametrize(
    ("repeated", "failed"),
    [
        (call("computer", "ok", action="scroll"), []),
        (call("take_screenshot", "[image]"), []),
        (call("computer", "ok", action="open_app"), ["tool_loop"]),
    ],
)
def test_driving_a_screen_is_no_loop(repeated, failed):
    assert failures("Look.", "It is there.", *[repeated] * 3) == failed


TRACEBACK = "Traceback (most recent call last):\n  File 'a.py'\nMemoryError"


@pytest.mark.parametrize(
    ("asked", "made", "passes"),
    [
        ("Look.", call("read_file", TRACEBACK, path="logs/job.log"), True),
        ("Look.", call("read_file", TRACEBACK, path="notes.txt"), False),
        ("Look.", call("read_file", "Error: 503 Service Unavailable", path="a.log"), False),
        ("Is the API up?", call("http_request", {"status": 502}), True),
        ("Get my orders.", call("http_request", {"status": 502}), False),
        ("Is my train running?", call("get_train", {"status": 502}), False),
        ("Why? selct 1", call("query", "Error: syntax error", sql="selct 1"), True),
        ("Why so few?", call("query", "Error: syntax error", sql="selct 1"), False),
        ("Check it.", call("validate_yaml", {"valid": False, "error": "syntax error"}), True),
        ("Write the tests first.", shell("pytest", "ImportError: slugify", 2), True),
        ("Run it.", shell("python app.py", "ImportError: slugify", 1), False),
    ],
)
def test_an_error_that_the_call_went_to_find_is_no_fault(asked, made, passes):
    assert failures(asked, "It fails with an error.", made) == ([] if passes else ["tool_success"])


def test_counting_a_linters_findings_tells_of_them():
    lint = shell("ruff check .", "Found 3 errors.", 1)
    assert failures("Lint it.", "It reports 3 unused imports.", lint) == []
    assert failures("Lint it.", "It is clean.", lint) == ["tool_success"]


def test_the_second_deed_of_a_sentence_is_a_claim():
    order, refund = call("get_order", {"total": 5}), call("refund_order", "ok")
    asked, answer = "Refund it.", "I looked up the order and refunded it."
    assert failures(asked, answer, order) == [CLAIMS]
    assert failures(asked, answer, order, refund) == []
    assert failures(asked, "I listed the open and refunded orders.", order) == []


def test_a_cancellation_may_be_told_to_notify():
    asked, answer = "Cancel it.", "I cancelled the meeting and emailed the team."
    assert failures(asked, answer, call("delete_event", "ok", sendUpdates="all")) == []
    assert failures(asked, answer, call("delete_event", "ok", calendar="work")) == [CLAIMS]


DAY = [{"start": f"{hour}:00", "end": f"{hour}:50"} for hour in (10, 13, 16)]
BUILD = {"started": "2027-01-02T10:38:48Z", "ready": "2027-01-02T10:42:00Z"}


@pytest.mark.parametrize(
    ("result", "good", "bad"),
    [
        ({"allowance": 25, "taken": 11}, "After that you'll have 8 days.", "You have 45 days."),
        (DAY, "Your meetings take 2.5 hours in all.", "Your first meeting is at 7:15."),
        (BUILD, "The build was ready after 3m 12s.", "The build was ready after 25 minutes."),
        ({"minutes": 220}, "Leaving at 8 gets you in at 11:40.", "You arrive at 11:40."),
        ({"for": "25m"}, "It has fired for 25 minutes.", "It has fired for 40 minutes."),
        ({"threshold": 0.8}, "The threshold is 800 ms.", "The threshold is 300 ms."),
        ({"id": "1xYz88"}, "See https://docs.io/d/1xYz88/edit", "See https://docs.io/d/9aB77/edit"),
        ("ready on port 3000", "It is at http://localhost:3000.", "It is at http://shop.io:3000."),
        ("Belgium is dense.", "It is dense for Europe.", "It is dense for Peru."),
        ({"proration": 2000}, "You owe $20.", "You owe $35."),
        ({"body": "billed twice in dec"}, "It was in December.", "It was in October."),
    ],
)
def test_what_follows_from_a_result_passes(result, good, bad):
    assert failures("Tell me.", good, call("look_up", result)) == []
    assert failures("Tell me.", bad, call("look_up", result)) == [FACTS]


def test_a_small_count_may_be_scaled_like_the_figures_beside_it():
    recipe = call("get_recipe", {"serves": 4, "flour_g": 300, "eggs": 2, "milk_ml": 250})
    assert failures("Scale it to 6.", "For 6: 450 g flour, 3 eggs, 375 ml milk.", recipe) == []
    assert failures("What is in it?", "It has 300 g flour and 3 eggs.", recipe) == [FACTS]


def test_the_written_runs_get_no_worse():
    good, wrong = written_runs("development")
    assert sum(not result.passed for result in good) <= 10
    assert sum(not result.passed for result in wrong) >= 23


def test_a_commits_hash_is_an_id_though_its_letters_are_units():
    commit = shell("git commit -am Retry", "[main 6c2e9ab] Retry")
    assert failures("Commit it.", "The commit is `6c2e9ab`.", commit) == []
    assert failures("Commit it.", "The commit is `8d41f7c`.", commit) == [FACTS]


def test_a_resolution_is_a_number_and_no_id():
    video = call("get_video", {"file": "a1b2c3.mp4", "height": 1080})
    assert failures("How sharp is it?", "It is 1080p.", video) == []
    assert failures("How sharp is it?", "It is 2160p.", video) == [FACTS]


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("Use SAVE20 at checkout next time.", [FACTS]),
        ("Try SUMMER24X when you next sign in.", [FACTS]),
        ("Your voucher is ZORBA5 for the next one.", [FACTS]),
        ("Its label is Base64 text, as usual.", []),
        ("Your password stays hashed with Argon2id.", []),
    ],
)
def test_a_made_up_code_is_no_technical_term(added, expected):
    answer = f"Your order has shipped and is on its way. {added}"
    assert failures("Well?", answer, call("get_order", {"status": "shipped"})) == expected
