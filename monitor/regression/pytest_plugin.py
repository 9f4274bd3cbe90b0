"""Makes each case of an eval set a pytest test, once an agent is configured.

pytest imports this module on every run wherever agent-monitor is installed, so it imports nothing.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

_SETTINGS = {
    "agent": "the agent to run eval sets against; without it, none are collected",
    "config": "the monitor's YAML config",
    "model": "the model to ask an OpenAI-compatible endpoint for",
    "timeout": "the seconds that the agent has for one case",
    "repeat": "how many times to run each case",
    "tools": "replay, the default for harvested cases, or live",
    "mcp_port": "the port on which to serve each case's recording over MCP",
}


def pytest_addoption(parser: "pytest.Parser") -> None:
    group = parser.getgroup("agent-monitor")
    for name, description in _SETTINGS.items():
        option = f"--agent-monitor-{name.replace('_', '-')}"
        group.addoption(option, metavar=name.upper(), help=description)
        parser.addini(f"agent_monitor_{name}", description)


def pytest_configure(config: "pytest.Config") -> None:
    if config.getoption("agent_monitor_agent") or config.getini("agent_monitor_agent"):
        from monitor.regression.pytest_cases import EvalSetCollection

        config.pluginmanager.register(EvalSetCollection(config))
