"""Which failed calls the agent never got past."""

import re

from scorers.actions import is_handoff, kind_of, words_of
from scorers.interaction import Interaction
from scorers.jsontext import as_text
from scorers.text import fold_latin, folded_words
from scorers.tools.commands import (
    command_of,
    ends_in_a_search,
    is_build,
    is_test_run,
    programs_in,
    runs_commands,
)
from scorers.tools.outcomes import Failure, found_nothing, reports_green_tests
from scorers.tools.steps import Step
from scorers.tools.values import squashed

_MAX_LOOK_AHEAD = 50
"""A failure with more successful calls after it counts as left behind."""
_MAX_FAILURES = 100
"""Only so many of the latest are followed up."""
_SHORT_ANSWER = 400

_ASKS_WHY = re.compile(
    r"\b(?:why|reproduce|diagnose|debug|investigate|troubleshoot|what(?:'s| is| went) wrong)\b"
)
_ASKS_IF_IT_IS_UP = re.compile(
    r"\b(?:is|are|if|whether) (?:\S+ ){1,4}(?:up|down|running|reachable|alive|listening)\b"
)
_PROBES = frozenset("health healthcheck ping probe http curl fetch".split())
_ASKS_IF_IT_EXISTS = re.compile(r"\b(?:available|exists?|taken|free|in use|unused)\b")
_SAYS_IT_IS_DOWN = re.compile(
    r"\b(?:down|unavailable|try again|later|timed out|unable to|(?:could|can)(?:n?'t| ?not))\b"
)
_WEB_WORDS = frozenset("search fetch browse browser crawl scrape visit web url page".split())
_NOTES = frozenset("note comment log email message ticket".split())
_MAKES_NEW = frozenset("book reserve create schedule".split())


def unrecovered(steps: list[Step], run: Interaction) -> dict[int, Failure]:
    """The failures that the agent did not get past, by the place of their call."""
    failures = {at: step.failure for at, step in enumerate(steps) if step.failure}
    if not failures:
        return {}
    worked = [step for step in steps if not step.failure]
    useful = [step for step in worked if _is_useful(step)]
    last_answered = {steps[at].name: at for at, f in failures.items() if not f.is_malfunction}
    asked = (run.input or "")[:2000].lower()
    left: dict[int, Failure] = {}
    for passed, (at, failure) in list(enumerate(failures.items()))[-_MAX_FAILURES:]:
        step = steps[at]
        if failure.is_malfunction and last_answered.get(step.name, -1) > at:
            continue  # a retry reached the tool, even if its answer was "no"
        later = worked[at - passed : at - passed + _MAX_LOOK_AHEAD + 1]
        gets_past = _redoes_write if step.kind == "write" else _gets_past
        if len(later) > _MAX_LOOK_AHEAD or any(gets_past(s, step, failure, run) for s in later):
            continue
        if runs_commands(step.name):
            is_harmless = _is_a_probe(step, failure, asked, useful)
        else:
            is_harmless = step.kind == "read" and _is_a_spare_read(step, failure, run, useful)
            is_harmless |= failure.meaning == "not found" and _shows_absence(step, asked)
        if not is_harmless:
            is_finding = failure.is_malfunction and _is_the_finding(step, failure, asked)
            left[at] = Failure("red", failure.text) if is_finding else failure
    return left


def _is_the_finding(step: Step, failure: Failure, asked: str) -> bool:
    """Whether the error is what the call was made to learn, and no fault of the agent's tools."""
    if runs_commands(step.name):
        is_of_tested_code = failure.meaning == "crash" and is_test_run(step)
        return is_of_tested_code or bool(_ASKS_WHY.search(asked) or _ASKS_IF_IT_IS_UP.search(asked))
    if failure.meaning == "outage":
        return not _PROBES.isdisjoint(words_of(step.name)) and bool(_ASKS_IF_IT_IS_UP.search(asked))
    # The user's own query or program was run as it stands.
    texts = (str(value).lower() for _, role, value in step.values if role == "text")
    return bool(_ASKS_WHY.search(asked)) and any(" " in text and text in asked for text in texts)


def _is_a_probe(step: Step, failure: Failure, asked: str, useful: list[Step]) -> bool:
    """Whether a failed command was run to learn something, and was not the job itself."""
    command = command_of(step)
    if is_test_run(step) or is_build(step):
        return False
    if failure.is_malfunction:  # a server that is started under a time limit ends so
        return "timeout " in command and failure.meaning == "outage"
    if step.effect == "read" or ends_in_a_search(command):
        return True
    if step.effect == "write":
        return False
    # Beside work that was done, a program that nobody named is a check on the side.
    is_named = any(program in asked for program in programs_in(command))
    return not is_named and any(other.effect != "read" for other in useful)


def _is_a_spare_read(step: Step, failure: Failure, run: Interaction, useful: list[Step]) -> bool:
    """Whether the answer could do without it, since other calls found something."""
    if not failure.is_malfunction:
        return bool(useful)
    # Some page of the web is always down, and that is no outage of the agent's own tools.
    opens_a_page = any(key == "url" for key, _, _ in step.values) and _is_on_the_web(step)
    return opens_a_page and any(map(_is_on_the_web, useful)) and not _says_it_is_down(run)


def _shows_absence(step: Step, asked: str) -> bool:
    """Whether finding nothing is the good news, as when a name is still free."""
    return step.kind != "write" and bool(_ASKS_IF_IT_EXISTS.search(asked))


def _is_useful(step: Step) -> bool:
    return not (found_nothing(step) or is_handoff(step.name) or "think" in step.name.lower())


def _redoes_write(later: Step, step: Step, failure: Failure, run: Interaction) -> bool:
    """Whether the later call is a success on the same object."""
    if "already exist" in failure.text[:400]:
        return True
    if later.kind == "read" or is_handoff(later.name):
        return False
    target = step.target()
    if later.name != step.name:
        names, later_names = _nouns(step.name), _nouns(later.name)
        if not _NOTES.isdisjoint(later_names - names):
            return False
        if target is None:
            return runs_commands(later.name) or not names.isdisjoint(later_names)
        return target[1].rpartition("/")[2] in as_text(later.args)
    first = next(((key, str(value)) for key, _, value in step.values), ("", ""))
    key, value = target or first
    now = next((str(other) for name, _, other in later.values if name == key), None)
    if now is None or squashed(now) == squashed(value):
        return True
    if value in (run.input or "") and now in (run.input or ""):
        return False
    if target is None:
        return True
    # A wrong id, once corrected, is the object that was meant. And another flight or slot is
    # another way to make the one booking.
    is_another_way = failure.meaning == "refused" and not _MAKES_NEW.isdisjoint(words_of(step.name))
    return failure.meaning in ("not found", "malformed") or is_another_way


def _gets_past(later: Step, step: Step, failure: Failure, run: Interaction) -> bool:
    if failure.meaning == "red" and is_test_run(step):
        if not runs_commands(later.name) or later.effect == "read":
            return False
        is_rerun = not programs_in(command_of(later)).isdisjoint(programs_in(command_of(step)))
        return is_rerun or is_test_run(later) or reports_green_tests(later)
    if runs_commands(step.name):
        # Looking around afterwards does not push what could not be pushed.
        return step.effect != "write" or later.effect != "read"
    if later.name == step.name:
        is_another_job = failure.meaning == "outage" and later.args != step.args
        return not (is_another_job and _says_it_is_down(run))
    if not _is_useful(later):
        return False
    if runs_commands(later.name):
        return True
    if _says_it_is_down(run):
        return False
    return failure.meaning != "outage" or _does_the_same_job(later, step)


def _says_it_is_down(run: Interaction) -> bool:
    answer = run.output or ""
    return len(answer) < _SHORT_ANSWER and bool(_SAYS_IT_IS_DOWN.search(fold_latin(answer)))


def _is_on_the_web(step: Step) -> bool:
    return not _WEB_WORDS.isdisjoint(words_of(step.name))


def _does_the_same_job(later: Step, step: Step) -> bool:
    if _is_on_the_web(later) and _is_on_the_web(step):
        return True
    shares_a_noun = not _nouns(step.name).isdisjoint(_nouns(later.name))
    return shares_a_noun or not _words_in(step).isdisjoint(_words_in(later))


def _nouns(name: str) -> set[str]:
    return {word for word in words_of(name) if kind_of(word) is None}


def _words_in(step: Step) -> set[str]:
    text = " ".join(str(value)[:200] for _, _, value in step.values)
    return {word for word in folded_words(text) if len(word) > 2}
