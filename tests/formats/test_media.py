"""Images, audio and files are listed and never kept, wherever a record holds them."""

import base64
import json
import random

import msgspec
import pytest

from monitor.config.sections import RecordsConfig
from monitor.formats.records import read_records

BYTES = random.Random(1).randbytes(3000)
DATA = base64.b64encode(BYTES).decode()
SMALL_PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n\0\0\0\r" + BYTES[:90]).decode()
URL = f"data:image/png;base64,{DATA}"
MCP_IMAGE = {"type": "image", "data": DATA[:200], "mimeType": "image/png"}


def read(**fields):
    record = {"input": "Look.", "output": "Done."} | fields
    (run,) = read_records(json.dumps(record).encode(), RecordsConfig())
    return run.interaction


def returning(result):
    return {"tool_calls": [{"name": "look", "result": result}]}


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        (returning({"content": [{"type": "text", "text": "A form"}, MCP_IMAGE]}), "image"),
        (returning(json.dumps({"content": [MCP_IMAGE], "isError": False})), "image"),
        (
            returning({"content": [{"type": "audio", "data": DATA, "mimeType": "audio/wav"}]}),
            "audio",
        ),
        (returning({"resource": {"blob": DATA, "mimeType": "application/pdf"}}), "file"),
        (
            returning({"source": {"type": "base64", "media_type": "image/gif", "data": DATA}}),
            "image",
        ),
        (returning({"screenshot": SMALL_PNG}), "image"),
        (returning(f"content=[ImageContent(type='image', data='{DATA}')]"), "file"),
        (returning(f"data:image/png;base64,{base64.encodebytes(BYTES).decode()}"), "image"),
        ({"tool_calls": [{"name": "read", "args": {"url": URL}}]}, "image"),
        ({"input": f"What is this? {URL}"}, "image"),
        ({"output": f"Here: ![chart]({URL}) Enjoy."}, "image"),
        ({"output": "See " + URL.replace("/", "\\/")}, "image"),
        ({"context": [f'<img src="data:application/pdf;name=a.pdf;base64,{DATA}">']}, "file"),
        ({"metadata": {"photo": URL}}, "image"),
    ],
)
def test_media_is_listed_and_not_kept(fields, kind):
    run = read(**fields)
    kept = msgspec.json.encode(run).decode()
    assert run.metadata["attachments"] == [kind]
    assert f"[{kind}]" in kept
    assert not any(DATA[at : at + 12] in kept for at in range(0, len(DATA) - 12, 6))


def test_the_text_around_it_stays_and_earlier_turns_lose_theirs_too():
    earlier = {"role": "assistant", "content": URL, **returning({"content": [MCP_IMAGE]})}
    run = read(output=f"Here: ![chart]({URL}) Enjoy.", input=f"{URL}\nWhy?", history=[earlier])
    assert (run.input, run.output) == ("[image]\nWhy?", "Here: ![chart]([image]) Enjoy.")
    assert len(msgspec.json.encode(run.history)) < 300


def test_many_screenshots_do_not_make_a_record_too_large():
    shot = {"name": "look", "result": {"content": [MCP_IMAGE | {"data": DATA * 100}]}}
    assert len(read(tool_calls=[shot] * 11).tool_calls) == 11


@pytest.mark.parametrize(
    "text",
    [
        BYTES.hex(),
        "ACGT" * 500,
        "ha" * 2000,
        f"eyJhbGciOiJIUzI1NiJ9.eyJ{DATA}.c2ln",
        f"-----BEGIN KEY-----\n{base64.encodebytes(BYTES).decode()}-----END KEY-----",
        f"The checksum is {DATA[:88]}, in data:text/plain,hello",
    ],
    ids=["hex", "bases", "laughter", "token", "key", "checksum"],
)
def test_other_long_words_stay(text):
    run = read(output=text)
    assert (run.output, run.metadata) == (text, {})
