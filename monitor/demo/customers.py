"""Simulated customers, who react to what they can see is wrong, and know if they were helped."""

import random
import re
from collections.abc import Callable

from monitor.demo.shop import FOLLOW_UPS, QUESTIONS

_BRUSH_OFFS = ("check back later", "can't help")


def converse(rng: random.Random, ask: Callable[[str], tuple[str, bool]]) -> bool:
    """Hold one conversation, and return whether the customer's matter was resolved.

    `ask` gives the agent's answer, and whether it is the right one, which may show only later.
    """
    order = rng.randint(1000, 9999)
    questions = [rng.choice(QUESTIONS)]
    if "{order}" in questions[0] and rng.random() < 0.4:
        questions.append(rng.choice(FOLLOW_UPS))
    resolved = True
    for question in (each.format(order=order) for each in questions):
        answer, is_right = ask(question)
        resolved &= is_right
        if (named := re.search(r"[Oo]rder (\d+)", answer)) and int(named[1]) != order:
            ask(f"That's the wrong order. I asked about order {order}.")
            break
        if any(words in answer for words in _BRUSH_OFFS):
            ask(question)
            ask("This is useless. Let me talk to a person.")
            return False
    if rng.random() < 0.3:
        ask("Thank you, bye")
    return resolved
