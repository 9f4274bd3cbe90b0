"""A version of a prompt, run on a model with each case's recorded context and tool results."""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from monitor.config.base import Section
from monitor.config.dimensions import SettingError
from monitor.config.judge import JudgeConfig
from monitor.errors import InputError
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.replay.recording import Replay, outcome_text
from monitor.regression.targets.base import AgentError, Reply, conversation
from monitor.regression.targets.chat import ChatTarget
from monitor.regression.targets.http import authorization, parse_url
from scorers import Message, ToolCall
from scorers.jsontext import as_text, loads
from scorers.judge.chat import current_key

MAX_TOOL_ROUNDS = 12

_PLACEHOLDER = re.compile(r"(\\?)(\{\{ *([A-Za-z_]\w*) *\}\}|\{([A-Za-z_]\w*)\})")
_HEADINGS = {"context": "Documents", "tool_results": "Tool results"}


class PromptVersion(Section):
    version: str
    template: str
    model: str | None = None
    date: str | None = None
    changelog: str | list[str] | None = None
    base_url: str | None = None
    parameters: dict[str, Any] = {}
    tools: list[dict[str, Any]] = []


def read_prompt_version(path: Path) -> PromptVersion:
    try:
        content = path.read_bytes()
        if path.suffix.lower() == ".json":
            written = loads(content)
        else:
            written = yaml.safe_load(content)
            if isinstance(written, dict):  # as typed: version 1.10 is not the number 1.1
                typed = yaml.load(content, yaml.BaseLoader)
                texts = ("version", "date", "changelog")
                written |= {key: typed[key] for key in texts if written.get(key) is not None}
        if not isinstance(written, dict):
            raise InputError(f"{path}: a prompt version is a mapping with version and template")
        return PromptVersion.model_validate(written)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValidationError as error:
        fault = SettingError.first_of(error)
        raise InputError(f"{path}: {'.'.join(map(str, fault.location))}: {fault}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: cannot be read: {' '.join(str(error).split())}") from None


class PromptTarget(ChatTarget):
    always_replays = True
    has_real_tools = False
    retried = (429, 500, 502, 503, 504, 529)  # the model's outage is no fault of the prompt

    def __init__(self, path: Path, judge: JudgeConfig, model: str | None) -> None:
        prompt = self._prompt = read_prompt_version(path)
        url, headers = prompt.base_url, {}
        if url is None:
            url, key = judge.base_url, judge.api_key and judge.api_key.get_secret_value()
            try:
                key = current_key(key or None, judge.api_key_file)
            except ValueError as error:
                raise InputError(str(error)) from None
            headers = judge.plain_headers() | authorization(key, key and judge.api_key_header)
        if url is None:
            raise InputError(f"{path}: give base_url here, or judge.base_url in the config")
        if not (model := model or prompt.model):
            raise InputError(f"{path}: model: name the model to run the prompt on")
        super().__init__(parse_url(str(url)), model, headers)
        self.name = f"{path.name}, version {prompt.version} on {model}"
        self._settings = prompt.parameters | self._settings
        if prompt.tools:
            self._settings["tools"] = [
                tool if "function" in tool else {"type": "function", "function": tool}
                for tool in prompt.tools
            ]
        found = _PLACEHOLDER.finditer(prompt.template)
        self._placeholders = {match[3] or match[4] for match in found if not match[1]}

    async def ask(
        self, case: EvalCase, history: list[Message], turn: Turn, replay: Replay | None
    ) -> Reply:
        # A model that is offered tools gets a result only by asking for it.
        results = [] if self._prompt.tools else list(map(ToolCall.describe, turn.tool_results))
        text = self._render(case, turn, results)
        messages: list[Any] = conversation(history, text if self._asks else turn.input)
        if not self._asks:
            messages.insert(0, {"role": "system", "content": text})
        assert replay is not None
        if self._prompt.tools:
            reply = await self._use_tools(messages, replay)
        else:
            reply, replay.sees_calls = (await self.complete(messages))[0], False
            reply.was_handed_results = True
        reply.context, reply.instructions = [*turn.context, *results], self._prompt.template
        return reply

    @property
    def _asks(self) -> bool:
        return "input" in self._placeholders

    def _render(self, case: EvalCase, turn: Turn, results: list[str]) -> str:
        given = {"context": "\n\n".join(turn.context), "tool_results": "\n".join(results)}
        values = case.metadata | case.state | given | {"input": turn.input}

        def fill(match: re.Match[str]) -> str:
            if match[1]:
                return match[2]
            if (name := match[3] or match[4]) not in values:
                raise AgentError(
                    f"the template's {match[2]} has no value: it is not input, context or "
                    f"tool_results, nor in the case's state or metadata (\\{match[2]} keeps it)"
                )
            return as_text(values[name])

        unplaced = [name for name, text in given.items() if text and name not in self._placeholders]
        appended = [f"{_HEADINGS[name]}:\n{given[name]}" for name in unplaced]
        return "\n\n".join([_PLACEHOLDER.sub(fill, self._prompt.template), *appended])

    async def _use_tools(self, messages: list[Any], replay: Replay) -> Reply:
        for _ in range(MAX_TOOL_ROUNDS):
            reply, message = await self.complete(messages)
            if not reply.tool_calls:
                return reply
            messages.append(message)
            for call, sent in zip(reply.tool_calls, message["tool_calls"], strict=True):
                result = outcome_text(replay.answer(call.name, call.args))
                messages.append({"role": "tool", "tool_call_id": sent.get("id"), "content": result})
        return Reply(None, error=f"still calling tools after {MAX_TOOL_ROUNDS} rounds")
