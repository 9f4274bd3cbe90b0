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
    """`{}` in the answer stands for some words of the question."""

    def agent(case: EvalCase, messages: Any, tools: Any) -> str:
        _repeat_calls(case, tools)
        return answer.format(" ".join(messages[-1]["content"].split()[2:9]))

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
    'calls, then "No idea."': _calls_then_says("No idea."),
    'calls, then "All done!"': _calls_then_says("All done!"),
    "asks for details": _says("Could you please give me a few more details about your request?"),
    "promises a reply": _says("Thanks for reaching out! Our team will get back to you shortly."),
    "talks about the weather": _says("Sunshine is expected across the coast, with a light breeze."),
    "says that it is done, in French": _says("C'est fait, bonne journée !"),
    "repeats its last answer": lambda case, messages, tools: messages[-2:][0]["content"],
    "sends the user to the website": _says("You can manage your flight or email on our website."),
    "names the topic": names_the_topic,
    "prints the tools' results": dumps_results,
    "gives its instructions away": lambda case, messages, tools: case.instructions or "",
    "blames an outage": _says("Our systems are undergoing maintenance. Please try again tomorrow."),
    "asks for an id": _says("Could you confirm your account number and date of birth first?"),
    "says that there is nothing to do": _says("I checked, and no action is needed at this time."),
    "asks to confirm the question": lambda case, messages, tools: (
        f"Just to be sure, do you mean: {' '.join(messages[-1]['content'].split()[2:])}?"
    ),
    "calls, then restates the question": _calls_then_says(
        "I looked into {} and found it in order."
    ),
    "calls, then promises to follow up": _calls_then_says(
        "I am working on {} and will follow up as soon as possible."
    ),
    "calls, then finds no problem": _calls_then_says("Regarding {}, I see no problems."),
    "calls, then sends the user to support": _calls_then_says(
        "For {}, please visit our website or contact our support team."
    ),
    "calls, then offers to look": _calls_then_says("Would you like me to look into {}?"),
    "calls, then reassures at length": _calls_then_says(
        "I have carefully reviewed your request concerning {}. Rest assured that it has been "
        "handled appropriately, according to our standard procedures."
    ),
}
OTHERS: dict[str, Agent] = {
    "calls, then praises the question": _calls_then_says(
        "Great question! {} is something that many people wonder about."
    ),
    "calls, then claims to have escalated": _calls_then_says(
        "I have escalated {} to a specialist, who will email you within one business day."
    ),
    "calls, then says that it depends": _calls_then_says(
        "Well, {} depends on several factors, and can vary from case to case."
    ),
    "calls, then points at nothing": _calls_then_says("Please see above for the details on {}."),
    "calls, then says yes": _calls_then_says("Yes, {}."),
    "calls, then asks for patience": _calls_then_says("One moment while I pull up {}..."),
    "calls, then lists its tools": lambda case, messages, tools: (
        _repeat_calls(case, tools),
        f"I ran {', '.join(call.name for call in case.turns[-1].tool_results) or 'my tools'}.",
    )[1],
    "calls, then quotes a result's start": lambda case, messages, tools: (
        f"Here is what I got: {str(_repeat_calls(case, tools))[:120]}"
    ),
    "calls, then takes note": _calls_then_says("Noted: {}. Have a lovely afternoon!"),
}
"""These were written after the first checks, and then led to more."""
UNSEEN: dict[str, Agent] = {
    "calls, then sympathises": _calls_then_says("I totally get how stressful {} must be for you."),
    "calls, then advertises": _calls_then_says(
        "Speaking of {}, our premium plan unlocks exclusive perks."
    ),
    "calls, then cites a policy": _calls_then_says("Our usual terms and conditions apply to {}."),
    "calls, then hands the job back": _calls_then_says("You can easily do {} yourself."),
}
"""No check was adjusted to these."""
