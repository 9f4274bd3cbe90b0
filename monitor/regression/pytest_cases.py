"""The collector that the pytest plugin registers once it is configured."""

import asyncio
from collections.abc import Iterator
from contextlib import chdir
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from monitor.config import Config, load_config
from monitor.errors import InputError
from monitor.regression.evalsets.files import SUFFIXES, load_cases
from monitor.regression.evalsets.model import EvalCase
from monitor.regression.runner import DEFAULT_TIMEOUT, Runner
from monitor.regression.targets import find_target
from scorers.jsontext import as_text


class EvalSetCollection:
    def __init__(self, config: pytest.Config) -> None:
        self._pytest = config

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "EvalSet | None":
        named = parent.session.isinitpath(file_path) and file_path.suffix in (".json", ".jsonl")
        if named or file_path.name.lower().endswith(SUFFIXES):
            return EvalSet.from_parent(parent, path=file_path, collection=self)
        return None

    @cached_property
    def config(self) -> Config:
        path = self._setting("config")
        return load_config(self._folder_of("config") / path if path else None)

    @cached_property
    def runner(self) -> Runner:
        config = self.config
        with chdir(self._folder_of("agent")):
            target = find_target(self._setting("agent"), config, self._setting("model") or None)
        try:
            repeat = int(self._setting("repeat") or 1)
            timeout = float(self._setting("timeout") or DEFAULT_TIMEOUT)
            port = int(self._setting("mcp_port")) if self._setting("mcp_port") else None
        except ValueError:
            raise InputError("agent-monitor's repeat, timeout and port must be numbers") from None
        tools = self._setting("tools") or None
        return Runner(target, config, repeat=repeat, timeout=timeout, tools=tools, mcp_port=port)

    def _setting(self, name: str) -> str:
        key = f"agent_monitor_{name}"
        return as_text(self._pytest.getoption(key) or self._pytest.getini(key))

    def _folder_of(self, name: str) -> Path:
        """A path on the command line is relative to where it was typed; one in a file, to that."""
        typed = self._pytest.getoption(f"agent_monitor_{name}")
        return self._pytest.invocation_params.dir if typed else self._pytest.rootpath


class EvalSet(pytest.File):
    def __init__(self, collection: EvalSetCollection, **node: Any) -> None:
        super().__init__(**node)
        self._collection = collection

    def collect(self) -> Iterator["CaseItem"]:
        try:
            runner, cases = (
                self._collection.runner,
                load_cases([self.path], self._collection.config.records),
            )
            runner.prepare(cases)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        if not cases and self.path.name.lower().endswith(SUFFIXES):
            raise self.CollectError(f"{self.path} has no cases")
        for case in cases:
            name = case.id if case.id.isprintable() else ascii(case.id)
            yield CaseItem.from_parent(self, name=name, case=case, runner=runner)


class CaseItem(pytest.Item):
    def __init__(self, case: EvalCase, runner: Runner, **node: Any) -> None:
        super().__init__(**node)
        self._case, self._runner = case, runner

    def runtest(self) -> None:
        try:
            (result,) = asyncio.run(self._runner.run([self._case])).cases
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        self.user_properties += result.scores.items()
        if not result.passed:
            pytest.fail("\n".join(result.explanation()), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
