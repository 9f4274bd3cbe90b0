"""A stream that stops in the middle of a line holds only a part of its answer."""

import json

import pytest

from monitor.config import load_config
from monitor.formats.outcome import NotScored
from monitor.formats.records import read_records
from tests.traces.build import export, play, span

PIECES = ("At ", "nine", ".")
CHUNKS = {
    "openai": [{"choices": [{"delta": {"content": piece}}]} for piece in PIECES],
    "ollama": [{"response": piece, "done": piece == "."} for piece in PIECES],
    "own": [{"token": piece} for piece in PIECES],
}
FRAMES = {"lines": "{}\n", "events": "data: {}\n\n", "named": "event: delta\ndata: {}\n\n"}


def read(output):
    record = json.dumps({"input": "Open?", "output": output}).encode()
    return read_records(record, load_config().records)[0]


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
@pytest.mark.parametrize("chunks", CHUNKS.values(), ids=CHUNKS)
def test_it_is_incomplete_wherever_the_line_stops(chunks, frame):
    *whole, last = (frame.format(json.dumps(chunk)) for chunk in chunks)
    last = last.rstrip()
    assert read("".join(whole) + last).interaction.output == "At nine."
    for end in range(1, len(last)):
        if last[end - 1] != "\n":
            outcome = read(cut := "".join(whole) + last[:end])
            assert isinstance(outcome, NotScored) and outcome.reason == "incomplete", cut
    root = {"openinference.span.kind": "AGENT", "input.value": "Open?", "output.value": cut}
    ((_, outcome),) = play((0, export(span(1, None, root))))
    assert outcome.reason == "incomplete"


def test_an_answer_in_json_lines_is_still_text():
    rows = '{"city": "Oslo"}\n{"city": "Lima"}\n{"city": "Ro'
    assert read(rows).interaction.output == rows


@pytest.mark.parametrize(
    "output", [json.dumps(CHUNKS["openai"])[:-9], 'data: {"token":"At "}\n\ndata: {"tok\n']
)
def test_so_is_a_cut_list_and_a_cut_line_that_a_logger_ended(output):
    assert read(output).reason == "incomplete"


def test_a_closing_event_needs_no_data():
    output = 'data: {"token":"At nine."}\n\nevent: end\ndata:\n\n'
    assert read(output).interaction.output == "At nine."
