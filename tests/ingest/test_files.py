"""The file formats of `score`."""

import csv
import gzip
import io
import json
import random

import pytest

from benchmarks import workload
from monitor.config import load_config
from monitor.formats.compression import zstd
from monitor.formats.outcome import Run
from monitor.ingest.files import FileReader
from monitor.traces import spool
from tests.support.interactions import agent_span, spans, tool_span
from tests.traces.replay import RECORDINGS

TABLE = 'input,output,context\nOpen?,"Yes, 9; ""sharp""\nto 5.","[""a"", ""b""]"\nCafé?,,One.\n'
RECORDS = [
    {"input": "Open?", "output": 'Yes, 9; "sharp"\nto 5.', "context": ["a", "b"]},
    {"input": "Café?", "output": "", "context": "One."},
]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
PROTOBUF = [
    spans((1, 2, 1, tool_span("hours", "9 to 5"))),
    spans((1, 1, None, agent_span("Hours?", "9 to 5."))),
]


@pytest.fixture
def read(tmp_path):
    def read(files, **config):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if type(content) is str else content)
        return list(FileReader([tmp_path / name for name in files], load_config(overrides=config)))

    return read


def framed(bodies):
    return b"".join(len(body).to_bytes(4) + body for body in bodies)


def separated(separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(csv.reader(io.StringIO(TABLE)))
    return text.getvalue()


def faults(outcomes):
    return [outcome.detail for outcome in outcomes if not isinstance(outcome, Run)]


SAVED = {
    "array.json": json.dumps(RECORDS, indent=2),
    "windows.jsonl": "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n"),
    "no-suffix": "\n" + LINES,
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "packed.zst": zstd.compress(LINES.encode()),
    "plain.csv": TABLE,
    "table.txt": "[Draft] Results\n" + TABLE,
    "packed.CSV.gz": gzip.compress(TABLE.encode()),
    "excel.csv": "\ufeffsep=;\r\n" + separated(";"),
    "crlf.csv": TABLE.replace("\n", "\r\n"),
    "mac.csv": TABLE.replace("\n", "\r"),
    "tabs.tsv": separated("\t"),
    "titled.csv": 'Input and output, "week 1,,\n,,\n\n' + TABLE + ",,\n\n",
    "typed.csv": TABLE.replace("input,output,context", "Prompt, Actual Output, CONTEXT,"),
    "summed.csv": TABLE + ",,Total\n",
    "joined.csv": TABLE.replace("Café", "input,output,context\nCafé"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read, name):
    clean = read({"clean.jsonl": LINES})
    assert [run.interaction.context for run in clean] == [["a", "b"], ["One."]]
    assert read({name: SAVED[name]}) == clean


def test_columns_are_mapped(read):
    fields = {"input": "Frage", "output": "reply.text"}
    (run,) = read(
        {"a.csv": 'frage;reply\nOffen?;"{""text"": ""Ja.""}"'}, records={"fields": fields}
    )
    assert (run.interaction.input, run.interaction.output) == ("Offen?", "Ja.")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"a,b,c", "3 cells under 2 columns"),
        (b"a", "output is missing"),
        (b'a,"b', "quotation mark"),
        (b'a,"b"c', "quotation mark"),
        (b"caf\xe9,b", "not UTF-8"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_are_read(read, row, cause):
    outcomes = read({"a.csv": b'Title\ninput,output\n"x\ny",z\n' + row + b"\nc,d\ne,f\n"})
    assert [o.interaction.input for o in outcomes if isinstance(o, Run)] == ["x\ny", "c", "e"]
    (fault,) = faults(outcomes)
    assert "a.csv: line 5: " in fault
    assert cause in fault


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("question,answer\na,b\n", "set records.fields"),
        ("input,output,Output\na,b,c\n", "two columns are named output"),
        (TABLE.encode("utf-16"), "UTF-16"),
        (b"PK\x03\x04 and so on", "workbook"),
        (b"\x1f\x8b not gzip", "compression is damaged"),
        (PROTOBUF[0][:-5], "not OTLP"),
        (framed(PROTOBUF)[:20], "request 1 is cut short"),
        ('{"resourceMetrics": []}', "OTLP metrics"),
        (spans((0, 1, None, {})), "a trace id must be"),
    ],
)
def test_a_bad_file_is_named_and_the_next_is_read(read, content, cause):
    fault, *runs = read({"bad": content, "good.jsonl": LINES})
    assert "bad: " in fault.detail
    assert cause in fault.detail
    assert [type(run) for run in runs] == [Run, Run]


def test_what_comes_before_the_cut_in_a_compressed_file_is_read(read):
    *runs, fault = read({"a.gz": gzip.compress(LINES.encode() * 50)[:-4]})
    assert (len(runs), faults(runs)) == (100, [])
    assert "cut short" in fault.detail


@pytest.mark.parametrize(
    "files",
    [
        {"root.pb": PROTOBUF[1], "tool.pb.gz": gzip.compress(PROTOBUF[0])},
        {"joined": b"".join(PROTOBUF)},
        {"framed.json": framed(PROTOBUF)},
        {"framed": framed(map(zstd.compress, PROTOBUF))},
        {"framed.zst": zstd.compress(framed(PROTOBUF))},
    ],
)
def test_otlp_files_are_one_stream(read, files):
    (run,) = read(files)
    assert (run.interaction.output, run.interaction.tool_calls[0].name) == ("9 to 5.", "hours")


def test_otlp_json_reads_alike_in_any_layout(read):
    paths = sorted((RECORDINGS / "vercel-ai/tools").glob("*.traces.json"))
    requests = [json.loads(path.read_bytes()) for path in paths]
    (run,) = read({path.name: path.read_bytes() for path in paths})
    assert len(run.interaction.tool_calls) == 2
    assert read({"lines": "\n".join(map(json.dumps, requests))}) == [run]
    assert read({"array": json.dumps([{"note": 1} | r for r in requests], indent=1)}) == [run]


def test_traces_far_apart_come_together_whatever_the_limits_on_memory(read, monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 1000)
    tools = [spans((trace, 2, 1, tool_span("hours", trace))) for trace in range(1, 201)]
    roots = [spans((trace, 1, None, agent_span("Hours?", "9."))) for trace in range(1, 201)]
    random.Random(1).shuffle(roots)
    files = {"tools": framed(tools), "between": framed(workload.requests(100, 1, "genai"))}
    runs = read(files | {"roots": framed(roots)}, assembly={"max_open_traces": 10})
    assert len(runs) == 300
    assert [str(run.interaction.tool_calls[0].result) for run in runs[:200]] == [
        str(trace) for trace in range(1, 201)
    ]
