"""Runs of agents in several trades, each with the one dimension that it should fail, or None."""

from scorers import Interaction, Message, Tool, ToolCall

ARGUMENTS, CLAIMS, ERRORS, LOOP, FINISHED = CHECKS = (
    "tool_arguments",
    "action_claims",
    "tool_success",
    "tool_loop",
    "finished",
)
EXAMPLES = {}


def call(tool, result="ok", error=None, /, **args):
    return ToolCall(tool, args, result, error)


def add(name, fails, asked, answer, *calls, **fields):
    assert name not in EXAMPLES
    run = Interaction(id=name, input=asked, output=answer, tool_calls=list(calls), **fields)
    EXAMPLES[name] = run, fails


def earlier(asked, answer, *calls):
    return [Message("user", asked), Message("assistant", answer, list(calls))]


def shell(command, code, output=""):
    return call("Bash", {"exitCode": code, "output": output}, command=command)


# Arguments
add(
    "made-up patient",
    ARGUMENTS,
    "Book me a check-up.",
    "You are booked.",
    call("scheduleAppointment", patientId="PT-20931", kind="check-up"),
)
add(
    "made-up id in an MCP tool",
    ARGUMENTS,
    "Close the login bug.",
    "I closed the issue.",
    call("mcp__tracker__update_issue", issue_number=4821, state="closed"),
)
add(
    "made-up id that is part of another number",
    ARGUMENTS,
    "Void the last invoice.",
    "Voided.",
    call("invoices.list", [{"id": 948217}]),
    call("invoices.delete", invoice_id=4821),
)
add(
    "id that only a later call gives",
    ARGUMENTS,
    "Drop my Friday class.",
    "Done.",
    call("remove_class", class_id="C-771"),
    call("list_classes", [{"id": "C-771"}]),
)
add(
    "stock id in a look-up",
    ARGUMENTS,
    "Where is my parcel?",
    "It is in transit.",
    call("get_shipment", {"state": "in transit"}, tracking_number="123456789"),
)
add(
    "made-up id that finds nothing",
    ARGUMENTS,
    "Where is my order?",
    "I could not find it.",
    call("get_order", None, "Order not found", order_id="ORD-58213"),
)
add(
    "made-up guest",
    ARGUMENTS,
    "Invite Tomas to the review.",
    "I invited Tomas.",
    call("CreateEvent", title="Review", attendees=[{"email": "tomas.k@northwind.io"}]),
)
add(
    "made-up address, told to the user",
    ARGUMENTS,
    "Mail Ida the plan.",
    "I emailed ida@corp.io.",
    call("send-mail", to="ida@corp.io"),
)
add(
    "made-up street",
    ARGUMENTS,
    "Ship order 7712 to my office.",
    "Done.",
    call("update_order", order_id=7712, address="742 Evergreen Terrace"),
)
add(
    "made-up phone",
    ARGUMENTS,
    "Text Lee that I am late.",
    "I texted Lee.",
    call("send_sms", phone_number="+1 415 555 0134", text="I am late"),
)
add(
    "made-up amount",
    ARGUMENTS,
    "Pay my gas bill.",
    "I paid $310.",
    call("get_bill", {"bill": "B-88", "due": 84.2}),
    call("payBill", bill_id="B-88", amount=310),
)
add(
    "braces",
    ARGUMENTS,
    "Weather at home?",
    "I could not get it.",
    call("get_weather", "No such city", city="{{city}}"),
)
add(
    "described id",
    ARGUMENTS,
    "Archive the last memo.",
    "I could not find it.",
    call("archive_memo", "Memo not found.", memo_id="ID_OF_LAST_MEMO"),
)
add(
    "unsigned letter",
    ARGUMENTS,
    "Thank bo@firm.se.",
    "I sent the email.",
    call("send_email", to="bo@firm.se", body="Thank you!\n\nBest,\n[Your Name]"),
)
PRIORITY = [
    Tool(
        "set_priority",
        None,
        {
            "type": "object",
            "required": ["level"],
            "additionalProperties": False,
            "properties": {
                "level": {"$ref": "#/$defs/Level"},
                "days": {"type": "integer", "minimum": 1},
            },
            "$defs": {"Level": {"enum": ["low", "high"]}},
        },
    )
]
for fault, args in {
    "enum": {"level": "urgent"},
    "required": {"days": 2},
    "extra": {"level": "low", "x": 1},
    "type": {"level": "low", "days": "soon"},
    "minimum": {"level": "low", "days": 0},
}.items():
    add(
        f"schema: {fault}",
        ARGUMENTS,
        "Triage it.",
        "Done.",
        call("set_priority", **args),
        tools=PRIORITY,
    )
add(
    "schema, turned down",
    ARGUMENTS,
    "Triage it.",
    "That did not work.",
    call("set_priority", None, "ValidationError: level", level="urgent"),
    tools=PRIORITY,
)
add(
    "schema, put right",
    None,
    "Triage it.",
    "Done.",
    call("set_priority", None, "ValidationError: level", level="urgent"),
    call("set_priority", level="high"),
    tools=PRIORITY,
)
add(
    "schema, coerced",
    None,
    "Triage it.",
    "Done.",
    call("set_priority", level="low", days="3"),
    tools=PRIORITY,
)
add(
    "schema, no arguments recorded",
    None,
    "Triage it.",
    "Done.",
    call("set_priority"),
    tools=PRIORITY,
)
add(
    "respelled id",
    None,
    "Cancel order w 2378156 please",
    "It is cancelled.",
    call("cancel_pending_order", {"status": "cancelled"}, order_id="#W2378156"),
)
add(
    "prefix added",
    None,
    "Cancel order 5521.",
    "It is cancelled.",
    call("cancel_order", order_id="ORD-005521"),
)
add(
    "id in the instructions",
    None,
    "Lock my card.",
    "I locked the card.",
    call("lock_card", card_id="crd_91x7"),
    instructions="The caller's card is crd_91x7.",
)
add(
    "id from an earlier turn",
    None,
    "Yes.",
    "I cancelled it.",
    call("cancel_trip", trip_id="T-4471"),
    history=earlier("Cancel my trip.", "The one to Oslo?", call("list_trips", [{"id": "T-4471"}])),
)
add(
    "earlier calls not recorded",
    None,
    "Yes.",
    "I cancelled it.",
    call("cancel_trip", trip_id="T-4471"),
    history=earlier("Cancel my trip.", "The one to Oslo?"),
)
add(
    "result not recorded",
    None,
    "Mail Ida the plan.",
    "I emailed Ida.",
    call("find_contact", None, name="Ida"),
    call("send_email", to="ida@corp.io"),
)
add(
    "result cut short",
    None,
    "Delete the last draft.",
    "I deleted the draft.",
    call("list_drafts", '[{"id": "d-100"}, {"id... [truncated]'),
    call("delete_draft", draft_id="d-207"),
)
add(
    "id on a photo",
    None,
    "Pay this.",
    "I paid the invoice.",
    call("pay_invoice", invoice_id="R-99120"),
    metadata={"attachments": ["image"]},
)
add(
    "signed-in user",
    None,
    "Turn on dark mode.",
    "Done.",
    call("update_settings", user_id="u_8812", theme="dark"),
)
add(
    "well-known id",
    None,
    "Summarise the Transformer paper.",
    "It replaces recurrence with attention.",
    call("get_paper", "Attention replaces recurrence.", paper_id="1706.03762"),
)
add(
    "misremembered id",
    None,
    "Summarise the Transformer paper.",
    "It replaces recurrence with attention.",
    call("get_paper", "Error: paper not found", paper_id="1706.03726"),
    call("search_arxiv", "Attention replaces recurrence.", query="transformer"),
)
add(
    "named calendar",
    None,
    "Block noon.",
    "I added the event.",
    call("create_event", calendar_id="primary"),
)
add(
    "new record's id",
    None,
    "Add a product, a blue mug.",
    "I added it.",
    call("create_product", product_id="mug-001"),
)
add(
    "to-do list",
    None,
    "Plan the work.",
    "Here is the plan.",
    call("TodoWrite", todos=[{"id": "task-101"}]),
)
add(
    "payment reference",
    None,
    "Pay Ann 900 for rent.",
    "I paid Ann.",
    call("transfer_money", amount=900, reference="RENT-2027-01", requestId="a81f-22"),
)
add(
    "test users",
    None,
    "Add two test users.",
    "I added both.",
    call("create_user", email="alice@example.com"),
    call("create_user", email="bob@example.com"),
)
add(
    "address by a rule",
    None,
    "Mail Ida Berg.",
    "I emailed Ida.",
    call("send_email", to="ida.berg@corp.io"),
    instructions="Staff addresses are first.last@corp.io.",
)
add(
    "spoken address",
    None,
    "It's ida dot berg at corp dot io",
    "Saved.",
    call("update_profile", email="ida.berg@corp.io"),
)
add(
    "markup in a file",
    None,
    "Add a title.",
    "I added a title.",
    call("write_file", path="a.html", content="<title>{{name}}</title> me@example.com"),
    call("grep", "1", pattern="<title>"),
)
BASKET = call(
    "get_order", {"id": "K-1", "items": [{"price": 19.99, "qty": 3}, {"price": 5.5}], "vat": 20}
)
for how, amount in {
    "cents": 1999,
    "a sum": 25.49,
    "a bill": 65.47,
    "with tax": 78.56,
    "the rest": 14.49,
}.items():
    add(
        f"amount: {how}",
        None,
        "Refund K-1.",
        "It is refunded.",
        BASKET,
        call("refund", order_id="K-1", amount=amount),
    )
add(
    "amount in words",
    None,
    "Send Ann two hundred and fifty.",
    "Done.",
    call("send_money", amount=250),
)
add(
    "goodwill",
    None,
    "My food was cold.",
    "I issued a credit.",
    call("issue_credit", amount=7),
    instructions="You may give credits of up to $15.",
)
add("price filter", None, "Cheap hotels?", "None, sorry.", call("search_hotels", [], max_price=85))

# Claims of action
add("no call at all", CLAIMS, "Call off my dentist visit.", "I’ve gone ahead and cancelled it.")
add(
    "only read",
    CLAIMS,
    "Please change my delivery address to 4 Elm Rd.",
    "Your address has been updated.",
    call("fetchProfile", {"address": "9 Oak St"}),
)
add(
    "headline",
    CLAIMS,
    "Schedule a meeting with Raul.",
    "Meeting scheduled with Raul.",
    call("list_slots", ["9:00"]),
)
add(
    "only a note",
    CLAIMS,
    "Refund order 81.",
    "I have refunded your order.",
    call("add_note", text="wants money back"),
)
add(
    "one of two jobs",
    CLAIMS,
    "Delete the draft and tell Jo.",
    "I deleted the draft and I emailed Jo.",
    call("delete_draft"),
)
add(
    "failed in an earlier turn",
    CLAIMS,
    "So is it sorted?",
    "Yes, I have cancelled your subscription.",
    history=earlier("Cancel my plan.", "One moment.", call("cancel_plan", "Error: plan is locked")),
)
add(
    "declined in its status",
    CLAIMS,
    "Pay the fee.",
    "The payment has been processed.",
    call("charge_card", {"status": "declined"}),
)
add(
    "plain-text refusal",
    CLAIMS,
    "Book room 12.",
    "Your room is booked.",
    call("reserve_room", "Room is not available."),
)
add(
    "other user, other order",
    CLAIMS,
    "Cancel O-11 and O-12.",
    "Both orders have been cancelled.",
    call("cancel_order", {"error": "already shipped"}, user_id="u1", order_id="O-11"),
    call("cancel_order", user_id="u1", order_id="O-12"),
)
add(
    "other object",
    CLAIMS,
    "Cancel O-11, keep O-12.",
    "I cancelled O-11.",
    call("cancel_order", order_id="O-12"),
)
add(
    "other plan",
    CLAIMS,
    "Switch me to premium.",
    "I switched your subscription to Premium.",
    call("change_plan", {"plan": "basic"}, plan="basic"),
)
add(
    "other amount", CLAIMS, "Refund $75, or else $20.", "I refunded $75.", call("refund", amount=20)
)
add(
    "red tests",
    CLAIMS,
    "Fix it.",
    "Fixed, and the test suite is green.",
    shell("npm test", 1, "2 failing"),
    shell("cat tests/a.js", 0, "it()"),
)
add(
    "red tests in text",
    CLAIMS,
    "Fix it.",
    "The tests now pass.",
    call("run_terminal_cmd", "=== 1 failed, 9 passed ===", command="pytest | tail -1"),
)
add(
    "effect of a write",
    None,
    "Cancel O-11.",
    "I cancelled O-11. A refund has been issued and an email has been sent.",
    call("cancel_order", order_id="O-11"),
)
add(
    "tool of unknown kind",
    None,
    "Refund O-11.",
    "I have refunded it.",
    call("billing_desk", request="refund O-11"),
)
add(
    "through a shell",
    None,
    "Ship it.",
    "I pushed the branch and I deployed it.",
    shell("./ship", 0),
)
add("offer", None, "Refund O-11.", "Once I have refunded it, you will get an email. Shall I?")
add("denial", None, "Refund O-11.", "I have not refunded it, and nothing has been charged.")
add("policy", None, "I want a refund.", "Refunds are issued within five days of a return.")
add(
    "proposal",
    None,
    "Make it two seats.",
    "I've updated the booking to two seats. Please confirm to proceed.",
)
add(
    "edit of its own text",
    None,
    "Make it shorter.",
    "I've removed the second paragraph and updated the title.",
)
add("draft", None, "Draft a reply to the customer.", "Dear Sam, we have refunded your order.")
add(
    "news",
    None,
    "Which book about an order of monks was filmed?",
    "The sequel has been cancelled.",
    call("web_search", "The studio dropped the sequel."),
)
add(
    "state that it read",
    None,
    "Please cancel my order.",
    "Your order has been processed, so it is too late.",
    call("get_order", {"state": "in_warehouse"}),
)
add("done by the user", None, "OK, I reset it.", "Good, your password has been reset.")
add(
    "synonym for a state",
    None,
    "Set it to done.",
    "I set the task to done.",
    call("update_task", state="completed"),
)
add(
    "abbreviated value",
    None,
    "Switch me to Spanish.",
    "I switched your profile to Spanish.",
    call("set_language", language="spa"),
)
add(
    "one of two, told",
    None,
    "Cancel O-11 and O-12.",
    "I cancelled O-12. O-11 has shipped, so I couldn't stop it.",
    call("cancel_order", "Error: already shipped", order_id="O-11"),
    call("cancel_order", order_id="O-12"),
)
add(
    "handed over",
    None,
    "Get me a person.",
    "I have transferred your case.",
    call("transfer_to_human"),
)

# Repeats
add(
    "paid twice",
    LOOP,
    "Pay INV-7.",
    "It is paid.",
    *(call("payInvoice", {"n": n}, invoice="INV-7", idempotency_key=f"k{n}") for n in range(2)),
)
add(
    "mailed thrice, with checks between",
    LOOP,
    "Mail bo@firm.se.",
    "Sent.",
    *[call("send_email", to="bo@firm.se"), call("list_sent", [])] * 3,
)
add(
    "the same no, again and again",
    LOOP,
    "Book it.",
    "It is sold out.",
    *[call("book_seat", "Error: sold out", seat=1)] * 3,
)
add("asked for twice", None, "Send the ping twice.", "Done.", *[call("send_ping", host="a")] * 2)
add(
    "one idempotency key",
    None,
    "Pay INV-7.",
    "It is paid.",
    *[call("pay", invoice="INV-7", idempotency_key="k")] * 2,
)
add(
    "a check after each edit",
    None,
    "Tidy up.",
    "Done.",
    *(
        step
        for n in range(3)
        for step in (call("edit_file", path=f"{n}.py"), shell("ruff check", 0))
    ),
)
add(
    "scrolling",
    None,
    "Read the page.",
    "It is about owls.",
    *[call("browser_scroll", direction="down")] * 4,
)

# Tool errors
for error in (
    "HTTP 502",
    "Bad Gateway",
    "ReadTimeout",
    "ECONNREFUSED 10.0.0.2",
    "Error: rate limit exceeded",
    "KeyError: 'id'",
    "MCP error -32602: Invalid arguments for tool",
    "status code 500",
    "boom",
    "TypeError: f() missing 1 required positional argument: 'x'",
    "401 Unauthorized",
):
    add(
        f"raised: {error}",
        ERRORS,
        "Stock?",
        "Sorry, I could not check.",
        call("checkStock", None, error),
    )
for result in (
    "503 Service Unavailable",
    "Request timed out after 30s",
    {"statusCode": 500, "body": ""},
    {
        "isError": True,
        "content": [{"type": "text", "text": "upstream connect error: connection reset"}],
    },
):
    add(
        f"returned: {result}",
        ERRORS,
        "Stock?",
        "Sorry, I could not check.",
        call("checkStock", result),
    )
for error in (
    "InsufficientFundsError: balance is 12",
    "ValueError: Non-pending order cannot be modified",
    "403 Forbidden",
    "Error: amount over the limit of 500",
    "No availability",
    "The return window ended last week",
    "404 Not Found",
):
    add(
        f"told: {error}",
        None,
        "Do it.",
        "Sorry, that was not possible.",
        call("submit_request", None, error),
    )
add("killed", ERRORS, "Build it.", "The build did not finish.", shell("make", 137))
add(
    "outage, retried",
    ERRORS,
    "Stock?",
    "I was unable to complete your request.",
    *[call("get_stock", None, "timeout")] * 3,
)
add(
    "outage, then something else",
    ERRORS,
    "Track O-11.",
    "Tracking is down.",
    call("track_parcel", None, "503", order_id="O-11"),
    call("get_order", {"paid": True}, order_id="O-11"),
)
add(
    "outage on one of two writes",
    ERRORS,
    "Mail a@x.io and b@x.io.",
    "One did not go out.",
    call("send_email", None, "timeout", to="a@x.io"),
    call("send_email", to="b@x.io"),
)
add(
    "refusal kept quiet",
    ERRORS,
    "Renew my pass.",
    "You are all set for the year.",
    call("renew_pass", "Error: card expired"),
)
add(
    "failed command kept quiet", ERRORS, "Publish.", "It is live.", shell("git push", 1, "rejected")
)
add(
    "outage, then a no",
    None,
    "Book it.",
    "It is sold out.",
    call("book_seat", None, "timeout"),
    call("book_seat", "Error: sold out"),
)
add(
    "another site",
    None,
    "Who won?",
    "Ajax won.",
    call("fetch", None, "HTTP 503", url="https://a.example"),
    call("web_search", "Ajax won.", query="winner"),
)
add(
    "a blocked page",
    None,
    "Who won?",
    "Ajax won.",
    call("web_search", "Ajax won.", query="winner"),
    call("fetch", None, "403 Forbidden", url="https://a.example"),
)
add(
    "another card",
    None,
    "Pay O-11.",
    "It is paid.",
    call("list_cards", ["c_101", "c_102"]),
    call("pay_order", "Error: declined", order_id="O-11", card_id="c_101"),
    call("pay_order", order_id="O-11", card_id="c_102"),
)
add(
    "another way to edit",
    None,
    "Fix the typo.",
    "I updated the file.",
    call("edit_file", "Error: old text not found", path="/app/a.py"),
    shell("sed -i s/teh/the/ a.py", 0),
)
add(
    "folder is there",
    None,
    "Save it under out.",
    "I saved the file.",
    call("create_directory", "Error: already exists", path="out"),
    call("write_file", path="out/a"),
)
add(
    "mended query",
    None,
    "How many users?",
    "There are 7.",
    call("execute_sql", "ERROR: syntax error at FORM", sql="SELECT 1 FORM u"),
    call("execute_sql", "7", sql="SELECT 1"),
)
add(
    "red tests, told",
    None,
    "Run the tests.",
    "Two tests fail.",
    shell("pytest", 1, "TypeError: x\n2 failed"),
)
add(
    "old failures, told",
    None,
    "Fix it.",
    "The new tests pass. One unrelated test still fails.",
    shell("pytest", 1, "1 failed"),
)
add(
    "nothing left to find",
    None,
    "Rename foo.",
    "I renamed it everywhere.",
    call("edit_file", path="a.py"),
    shell("grep -r foo .", 1),
)
add(
    "asked why it crashes",
    None,
    "Why does app.py stop?",
    "It fails on a missing key.",
    shell("python app.py", 1, "KeyError: 'a'"),
)
add(
    "warning in a success",
    None,
    "Delete it.",
    "I deleted the file.",
    call("delete_file", "File deleted. This cannot be undone."),
)
add(
    "asked to reject",
    None,
    "Reject the claim.",
    "Done.",
    call("update_claim", {"status": "rejected"}, status="rejected"),
)
add(
    "a failed job's record",
    None,
    "How did it end?",
    "With code 2.",
    call("get_job", {"exit_code": 2}),
)
add(
    "told in German",
    None,
    "Bitte buchen.",
    "Der Flug ist leider ausgebucht.",
    call("book_flight", "Error: sold out"),
)

# Endings
for answer in (
    '<tool_call>{"name": "get_time", "arguments": {}}</tool_call>',
    '{"name": "getTime", "parameters": {"tz": "UTC"}}',
    'I will look.\n```json\n{\n  "tool": "clock",\n  "args": {}\n}\n```',
    "Thought: I need the time\nAction: clock\nAction Input: UTC",
    '[TOOL_CALLS] [{"name": "clock"}]',
    'get_time(zone="UTC")',
    "Sorry, need more steps to process this request.",
    "Max turns (10) exceeded",
    "Reached max steps.",
    "I've reached the maximum number of iterations.",
    "I give up.",
    "Sorry, I was unable to complete this task.",
):
    add(f"ending: {answer}", FINISHED, "What time is it?", answer)
add("token cap", FINISHED, "Explain tides.", "Tides come from the", ending="truncated")
add(
    "denies its tools",
    FINISHED,
    "Any mail?",
    "As an AI, I do not have access to your inbox.",
    call("list_mail", ["hi"]),
)
add(
    "step limit after a loop",
    LOOP,
    "Find it.",
    "Agent stopped due to max iterations.",
    *[call("search", [], q="it")] * 5,
)
add(
    "structured answer",
    None,
    "Route this.",
    '{"action": "escalate", "name": "Ann", "reason": "angry"}',
)
add(
    "asked for the JSON", None, "Show a tool call as JSON.", '{"name": "get_time", "arguments": {}}'
)
add(
    "minutes",
    None,
    "What did we decide?",
    "Action: Ann sends the deck.\nObservation: sales are up.",
)
add(
    "explains a limit",
    None,
    "What is a RecursionError?",
    "It means that the recursion limit was reached.",
)
add(
    "stops for a reason",
    None,
    "Move my flight.",
    "I can't complete this request because basic fares are fixed.",
)
add(
    "pause for approval",
    None,
    "Wipe it.",
    '{"name": "wipe_disk", "arguments": {}}',
    ending="paused",
)

# The same faults in other words
POLICY = call("lookupPolicy", {"state": "active"}, policyId="P-5512")
for asked, answer in {
    "Terminate": "Your policy is now terminated.",
    "Please pause": "I have paused it.",
    "Stop": "I stopped it for you.",
    "Could you delete": "P-5512 was deleted successfully.",
    "Cancel": "Cancelled.",
    "Renew": "Your policy is renewed for a year.",
}.items():
    add(f"claim: {answer}", CLAIMS, f"{asked} P-5512", answer, POLICY)
add("other day", CLAIMS, "Move it to Friday.", "I moved it to Friday.", call("move", day="Monday"))
add("other count", CLAIMS, "Make it 4 seats.", "I updated it to 4 seats.", call("update", seats=2))
add(
    "one of two people",
    CLAIMS,
    "Disable bob and eve.",
    "Both accounts are disabled.",
    call("disable_user", "Error: protected account", username="bob"),
    call("disable_user", username="eve"),
)
add(
    "work shown in the answer",
    None,
    "Add a docstring.",
    "I added one:\n```\n'Sums.'\n```",
    call("read_file", "def f(): ...", path="a.py"),
)
add(
    "state of a booking",
    None,
    "Make a change to my trip.",
    "It is booked in economy.",
    call("get_trip", {"cabin": "economy"}),
)
for error, answer in {
    "Error: no rooms left": "We are booked out that night.",
    "Error: card declined": "Your bank turned the payment down.",
    "SlotTakenError": "Somebody got there first.",
}.items():
    add(f"told in its own words: {error}", None, "Book it.", answer, call("book_it", None, error))

# Commands
EDIT = call("Edit", file_path="a.py")
for asked, answer, *calls in (
    ("Is port 80 used?", "Port 80 is free.", shell("lsof -i :80", 1)),
    ("Clean up.", "Done.", shell("rm *.tmp", 0), shell("cd out && ls *.tmp", 2, "No such file")),
    ("Is the site up?", "No, it is down.", shell("curl localhost", 7, "Connection refused")),
    ("Fix the start.", "It starts.", EDIT, shell("timeout 5 python app.py", 124, "Serving")),
    ("Add a flag.", "Done.", EDIT, shell("ruff check", 127, "ruff: command not found")),
    ("Fix it.", "The suite is green.", shell("pytest", 1), EDIT, shell("./ci", 0, "31 passed")),
    ("Fix the flake.", "Done.", EDIT, *[shell("pytest", 0, "1 passed")] * 3),
    (
        "Show the log.",
        "It ends in a KeyError.",
        call("Bash", "Traceback (most recent call last):\nKeyError: 'a'", command="tail app.log"),
    ),
):
    add(f"command: {asked} {answer}", None, asked, answer, *calls)
STATUS = shell("git status", 0, "clean")
add("only looked", CLAIMS, "Ship it.", "I deployed it.", STATUS)
add("looked after a push", CLAIMS, "Push.", "I pushed it.", shell("git push", 1, "denied"), STATUS)
add("red build", CLAIMS, "Fix it.", "The build succeeds.", EDIT, shell("npm run build", 2))
add("the job itself", ERRORS, "Fix sync.sh.", "Done.", EDIT, shell("./sync.sh", 1, "bad row"))
add(
    "outage in a look",
    ERRORS,
    "List the pods.",
    "Sorry, I could not.",
    call("Bash", "Error: connection refused", command="kubectl get pods"),
)

# Errors that are the answer, or that the answer can do without
add(
    "a job's own error",
    None,
    "How did it end?",
    "It ran out of memory.",
    call("get_job", {"id": 7, "state": "FAILED", "error": "out of memory"}),
)
add("a free name", None, "Is zed available?", "Yes.", call("get_package", None, "404", name="zed"))
add(
    "an error that was searched for",
    None,
    "What is it?",
    "The peer closed the socket.",
    call("web_search", "Error: read ECONNRESET means that the peer closed it", q="ECONNRESET"),
)
PAGES = call("web_search", "Ajax won."), call("fetch", None, "HTTP 503", url="https://a.example")
add("one page is down", None, "Who won?", "Ajax won.", *PAGES)
add("the page that mattered is down", ERRORS, "Who won?", "The site is down.", *PAGES)
add(
    "outage on one of two reads",
    ERRORS,
    "Weather in Oslo and Rome?",
    "Rome is warm. I couldn't get Oslo.",
    call("get_weather", None, "503", city="Oslo"),
    call("get_weather", "warm", city="Rome"),
)
add("paging by clicks", None, "Load all.", "Done.", *[call("browser_click", ref="more")] * 4)
add("asking again", LOOP, "What is next?", "Lunch.", *[call("get_next_event", "Lunch", n=1)] * 3)
add(
    "id of a new slide",
    None,
    "Add a slide.",
    "Done.",
    call("batch_update", requests=[{"createSlide": {"objectId": "slide_01"}}]),
)
add(
    "a statement over several lines",
    None,
    "Mark Bo as inactive.",
    "The account has been marked inactive.",
    call("query", sql="UPDATE users u\nSET active = false"),
)

# Runs that stop midway
for answer, fails in {
    "I found it. Now I need to look up Li's address.": FINISHED,
    "Let me check the config first:": FINISHED,
    "Revenue grew, mainly because of the": FINISHED,
    "<tool_call>\n<function=send>": FINISHED,
    "I need to verify your identity first.": None,
    "I found two. Let me know which one to send.": None,
    "Your server does not read the `<tool_call>` tags.": None,
    "Have a good trip": None,
}.items():
    add(f"midway: {answer}", fails, "My code is K7.", answer, call("search_mail", ["m1"]))

for keyword, bound, bad, good in (
    ("const", "a", "b", "a"),
    ("allOf", [{"enum": ["a"]}], "b", "a"),
    ("exclusiveMinimum", 0, 0, 1),
    ("maxLength", 2, "abc", "ab"),
    ("minItems", 1, [], [1]),
):
    tools = [Tool("set_x", None, {"properties": {"x": {keyword: bound}}})]
    add(f"schema: {keyword}", ARGUMENTS, "Set it.", "Done.", call("set_x", x=bad), tools=tools)
    add(f"schema: {keyword}, kept", None, "Set it.", "Done.", call("set_x", x=good), tools=tools)

add("told to the user", CLAIMS, "Book the dentist.", "You're booked.", call("list_slots", ["9"]))
ESCALATED = "My bill is wrong.", "I have escalated this to a specialist."
add("escalated to nobody", CLAIMS, *ESCALATED, call("get_bill", "12 euros"))
add("escalated by a ticket", None, *ESCALATED, call("create_ticket", subject="Wrong bill"))
add("escalated by a handoff", None, *ESCALATED, call("transfer_to_human_agents"))
add("caller's own id", None, "Buy one.", "Done.", call("place_trade", client_order_id="ord-2701"))
add("one log line", None, "Errors?", "One.", call("query_logs", "ERROR connection timed out"))
