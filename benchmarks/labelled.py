"""The public labelled rows, split by group into a development half and a held-out half."""

import gzip
import hashlib
from typing import Literal

import msgspec

from scorers import Interaction
from scorers.jsontext import loads
from tests.support.needs import shared

Half = Literal["development", "held out"]


def half_of(group: object) -> Half:
    return "held out" if hashlib.sha256(str(group).encode()).digest()[0] % 2 else "development"


def rows(name: str, half: Half) -> list[Interaction]:
    with gzip.open(shared("data/labelled") / f"{name}.jsonl.gz") as lines:
        found = [msgspec.convert(loads(line), Interaction) for line in lines]
    return [row for row in found if half_of(row.metadata["group"]) == half]
