"""`agent-monitor test`, from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from monitor.config import Config, load_config
from monitor.config.sections import RecordsConfig
from monitor.regression.evalsets.files import load_cases, read_cases
from monitor.regression.evalsets.model import CriteriaSettings, EvalCase
from monitor.regression.replay_policy import ToolMode
from monitor.regression.report import Report
from monitor.regression.runner import DEFAULT_PARALLEL, DEFAULT_TIMEOUT, Runner
from monitor.regression.targets import Agent, find_target
from monitor.regression.targets.base import run_to_end

PathLike = str | os.PathLike[str]
Cases = PathLike | Mapping[str, Any] | Iterable[PathLike | EvalCase | Mapping[str, Any]]


def evaluate(
    cases: Cases,
    agent: Agent,
    *,
    config: PathLike | Config | None = None,
    criteria: Mapping[str, Any] | None = None,
    parallel: int = DEFAULT_PARALLEL,
    repeat: int = 1,
    timeout: float = DEFAULT_TIMEOUT,
    model: str | None = None,
    tools: ToolMode | None = None,
    mcp_port: int | None = None,
) -> Report:
    """Run a file, a folder or a list of cases against an agent. Bad input raises InputError.

    `criteria` is as in a test_config.json, and takes the place of any such file.
    """
    if not isinstance(config, Config):
        config = load_config(None if config is None else Path(config))
    found = _gather(cases, config.records)
    if criteria is not None:
        given = CriteriaSettings(dict(criteria))
        found = [replace(case, criteria=given) for case in found]
    target = find_target(agent, config, model)
    runner = Runner(
        target,
        config,
        parallel=parallel,
        repeat=repeat,
        timeout=timeout,
        tools=tools,
        mcp_port=mcp_port,
    )
    return run_to_end(runner.run(found))


def _gather(cases: Cases, config: RecordsConfig) -> list[EvalCase]:
    if isinstance(cases, Mapping):
        return read_cases(dict(cases), "case", config)
    items = [cases] if isinstance(cases, str | os.PathLike) else list(cases)
    return [
        *load_cases([item for item in items if isinstance(item, str | os.PathLike)], config),
        *(item for item in items if isinstance(item, EvalCase)),
        *read_cases(
            [item for item in items if not isinstance(item, str | os.PathLike | EvalCase)],
            "case",
            config,
        ),
    ]
