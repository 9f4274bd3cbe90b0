"""Feeds recorded requests to an assembler."""

import json
from pathlib import Path

from monitor.config.sections import AssemblyConfig
from monitor.formats.otlp import decode
from monitor.traces.assembly import Assembler

RECORDINGS = Path(__file__).parent / "recordings"
SCENARIOS = sorted(
    str(path.parent.relative_to(RECORDINGS)) for path in RECORDINGS.glob("*/*/expected.json")
)


def exports(scenario):
    for path in sorted((RECORDINGS / scenario).glob("[0-9]*")):
        _, signal, extension = path.name.split(".")
        yield decode(path.read_bytes(), signal, "json" if extension == "json" else "protobuf")


def expected(scenario):
    return json.loads((RECORDINGS / scenario / "expected.json").read_bytes())["interactions"]


def assemble(requests, **config):
    assembler = Assembler(AssemblyConfig(**config))
    for export in requests:
        assembler.add(export, 0, None)
    return assembler.flush()
