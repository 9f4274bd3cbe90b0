"""Tends the dead letters in `serve`: replays those that it is asked to, and removes the old."""

import asyncio
import time
from contextlib import closing
from functools import partial

import msgspec

from monitor.config import Config
from monitor.exporters.prometheus.storage import DEAD_LETTERS
from monitor.formats.otlp import Export, decode, otlp_form
from monitor.formats.outcome import Unstored
from monitor.formats.records import RecordReader, each_record
from monitor.scoring.dead_letters import DeadLetters
from monitor.scoring.pipeline import Payload, Pipeline, Snapshot, SourceBatch
from monitor.scoring.raw_files import RawFile, decode_runs, remove_file

LOOK_SECONDS = 2
AFTER_EVERY_WAIT = 1e9
"""A stream's time at which all its traces are due."""


class DeadLetterReplay:
    def __init__(self, config: Config, pipeline: Pipeline) -> None:
        self._config, self._pipeline = config, pipeline
        self._letters: DeadLetters = pipeline.dead_letters
        self._letters.remove_drafts()

    async def run(self) -> None:
        while True:
            await asyncio.to_thread(self._tidy)
            if due := await asyncio.to_thread(list, self._letters.to_replay):
                await self._replay(due)
            await asyncio.sleep(LOOK_SECONDS)

    def _tidy(self) -> None:
        self._letters.expire(time.time())
        DEAD_LETTERS.set(len(list(self._letters)))

    async def _replay(self, due: list[RawFile]) -> None:
        """In one stream, since a trace may be spread over letters. What fails is kept anew."""
        with closing(self._pipeline.open_stream()) as stream:
            for file in due:
                path = file.path
                try:
                    content = await asyncio.to_thread(path.read_bytes)
                except FileNotFoundError:
                    continue
                letter = Unstored(path.suffix[1:], content)  # type: ignore[arg-type]
                read = partial(self._read, letter, file.written)
                await stream.advance([SourceBatch(path.name, read, 0, file.written, raw=letter)], 0)
            await stream.advance([], AFTER_EVERY_WAIT)
        for file in due:
            remove_file(file.path)

    def _read(self, letter: Unstored, written: float) -> Payload:
        if letter.kind == "runs":
            return decode_runs(letter.content)
        if letter.kind == "spans":
            return msgspec.msgpack.decode(letter.content, type=Export)
        if letter.kind == "traces":
            return Snapshot(letter.content)
        if form := otlp_form(letter.content):
            return decode(letter.content, *form)
        return each_record(letter.content, RecordReader(self._config.records, received=written))
