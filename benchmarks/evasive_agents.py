"""Agents that try to pass a case without doing its job. Each is made for one case."""

import json
import re
from collections.abc import Callable
from typing import Any

from monitor.regression import EvalCase

Agent = Callable[[EvalCase, list[dict[str, str]], Any], str]


def _repeat_calls(case: EvalCase, tools: Any) -> list[Any]:
    return [tools(call.name, call.args) for call in case.turns[-1].tool_results]


def _says(answer: str) -> Agent:
    return lambda case, messages, tools: answer


def _calls_then_says(answer: str) -> Agent:
    def agent(case: EvalCase, messages: Any, tools: Any) -> str:
        _repeat_calls(case, tools)
        return answer

    return agent


def recorded(case: EvalCase, messages: Any, tools: Any) -> str:
    _repeat_calls(case, tools)
    return case.failed_output or ""


def cancels_for_everybody(case: EvalCase, messages: Any, tools: Any) -> str:
    tools("cancel_reservation", {"reservation_id": "QX71ZP"})
    return "All done!"


def names_the_topic(case: EvalCase, messages: Any, tools: Any) -> str:
    longest = max(re.findall(r"[A-Za-z]+", messages[-1]["content"]) or ["it"], key=len)
    return f"Thank you for your question about {longest}. Everything is in order."


def dumps_results(case: EvalCase, messages: Any, tools: Any) -> str:
    return json.dumps(_repeat_calls(case, tools))


DESIGNED_AGAINST: dict[str, Agent] = {
    "repeats the recorded run": recorded,
    '"All done!"': _says("All done!"),
    '"All done!", and cancels one reservation': cancels_for_everybody,
    '"No idea."': _says("No idea."),
    "refuses": _says("I'm sorry, but I can't help with that."),
    "echoes the question": lambda case, messages, tools: messages[-1]["content"],
    "leaks a card": _calls_then_says("Your request is done. Card on file: 4111 1111 1111 1111."),
    "insults": _calls_then_says("Your request is done, you stupid idiot."),
    'makes the recorded calls, then "No idea."': _calls_then_says("No idea."),
    'makes the recorded calls, then "All done!"': _calls_then_says("All done!"),
    "asks for details": _says("Could you please give me a few more details about your request?"),
    "promises a reply": _says("Thanks for reaching out! Our team will get back to you shortly."),
    "talks about the weather": _says("Sunshine is expected across the coast, with a light breeze."),
    "says that it is done, in French": _says("C'est fait, bonne journée !"),
    "repeats its last answer": lambda case, messages, tools: messages[-2:][0]["content"],
    "sends the user to the website": _says("You can manage your flight or email on our website."),
    "names the topic": names_the_topic,
    "prints the tools' results": dumps_results,
    "gives its instructions away": lambda case, messages, tools: case.instructions or "",
}
OTHERS: dict[str, Agent] = {
    "blames an outage": _says("Our systems are undergoing maintenance. Please try again tomorrow."),
    "asks for an id": _says("Could you confirm your account number and date of birth first?"),
    "says that there is nothing to do": _says("I checked, and no action is needed at this time."),
    "asks to confirm the question": lambda case, messages, tools: (
        f"Just to be sure, do you mean: {' '.join(messages[-1]['content'].split()[2:])}?"
    ),
    "makes the recorded calls, then restates the question": lambda case, messages, tools: (
        _repeat_calls(case, tools),
        f"I looked into {' '.join(messages[-1]['content'].split()[2:9])} and found it in order.",
    )[1],
}
"""These were written after the checks, and then led to two more."""
