"""Takes `score`'s input through the evaluator, and accounts for all that gives no score."""

import gc
import inspect
import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from pathlib import Path

from monitor.cli.common import console, print_json_lines, printable
from monitor.config import Config
from monitor.formats.outcome import NotScored, Run
from monitor.ingest.files import FileReader
from scorers import Evaluator, Interaction, Result
from scorers.actions import ending_of
from scorers.session import by_session_id, session_of, turns_of

FAULTS_SHOWN, CAUSES_SHOWN = 200, 20
BAD_INPUT = ("malformed", "too_large", "internal_error")


def score_files(paths: list[Path], config: Config, as_table: bool, by_session: bool) -> bool:
    """False if some of the input was bad, or none of it could be scored."""
    evaluator, reader, account = config.evaluator(), FileReader(paths, config), Account()
    gc.freeze()
    at_once = 2 * config.judge.concurrency
    results = _evaluated(evaluator, account.runs(reader, by_session), at_once)
    if by_session:
        sessions = map(session_of, by_session_id(results))
        results = _evaluated(config.evaluator("session"), sessions, at_once)
    results = account.results(_off_standard_output(results))
    if sys.stderr.isatty() and (as_table or not sys.stdout.isatty()):
        results = _with_progress(results, reader, account)
    if as_table:
        from monitor.cli.views.score import print_table

        print_table(results, config.all_dimensions if by_session else evaluator.dimensions)
    else:
        print_json_lines(map(_session_line, results) if by_session else results)
    if ignored := ", ".join(name[:60] for name in reader.ignored_fields):
        _say(f"ignored fields: {ignored} (records.fields in the config can map them)")
    account.sum_up()
    return account.scored > 0 and account.faults == 0


def _session_line(result: Result) -> dict[str, object]:
    session = result.interaction
    return {
        "session_id": session.session_id,
        "agent": session.agent,
        "version": session.version,
        "turns": len(turns_of(session)),
        "ending": ending_of(session),
        "overall": result.overall,
        "passed": result.passed,
        "failed_dimensions": result.failed_dimensions,
        "scores": result.scores,
        "metadata": session.metadata,
    }


def _evaluated(
    evaluator: Evaluator, interactions: Iterable[Interaction], at_once: int
) -> Iterator[Result]:
    """In the order of the input, however long each one's judge or async scorer takes."""
    scorers = [dimension.scorer for dimension in evaluator.dimensions]
    functions = [*scorers, *(type(scorer).__call__ for scorer in scorers)]
    if evaluator.judge is None and not any(map(inspect.iscoroutinefunction, functions)):
        yield from map(evaluator.evaluate, interactions)
        return
    import asyncio

    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        running: deque[asyncio.Task[Result]] = deque()
        for interaction in interactions:
            running.append(loop.create_task(evaluator.aevaluate(interaction)))
            if len(running) >= at_once:
                yield loop.run_until_complete(running.popleft())
        yield from map(loop.run_until_complete, running)
        if evaluator.judge is not None:
            runner.run(evaluator.judge.aclose())


def _off_standard_output(results: Iterator[Result]) -> Iterator[Result]:
    """What a user's scorer prints must not end up among the results."""
    while True:
        with redirect_stdout(sys.stderr):
            result = next(results, None)
        if result is None:
            return
        yield result


def _with_progress(
    results: Iterator[Result], reader: FileReader, account: "Account"
) -> Iterator[Result]:
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    def bar() -> Table:
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(reader.total, reader.done, 40), f"{account.scored:,} scored")
        return row

    terminal = console(stderr=True)
    terminal.file = sys.stderr  # which Live then replaces, to keep other lines above the bar
    with Live(console=terminal, get_renderable=bar, transient=True, redirect_stdout=False):
        yield from results


class Account:
    def __init__(self) -> None:
        self.scored = self.faults = 0
        self._unscored: Counter[str] = Counter()
        self._errors: Counter[str] = Counter()
        self._causes: dict[str, dict[str, str | None]] = {}
        self._first_errors: dict[str, str] = {}

    def runs(self, reader: FileReader, by_session: bool) -> Iterator[Interaction]:
        for outcome in reader:
            if not isinstance(outcome, Run):
                self._leave_out(outcome)
            elif by_session and not outcome.interaction.session_id:
                self._unscored["without a session_id"] += 1
            else:
                yield outcome.interaction

    def results(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            self.scored += 1
            for name, score in result.scores.items():
                if score.outcome == "error":
                    self._errors[name] += 1
                    self._first_errors.setdefault(name, score.reasoning)
            yield result

    def sum_up(self) -> None:
        if self.faults > FAULTS_SHOWN:
            _say(f"error: and {self.faults - FAULTS_SHOWN:,} more")
        for name, count in self._errors.items():
            _say(f"{name} could not be scored for {count:,}: {self._first_errors[name]}")
        for reason, count in self._unscored.most_common():
            _say(f"not scored: {count:,} {reason}")
            for detail, trace_id in self._causes.get(reason, {}).items():
                _say(f"  such as trace {trace_id}: {detail}" if trace_id else f"  {detail}")
        if not self.scored:
            _say("error: there is nothing to score")

    def _leave_out(self, outcome: NotScored) -> None:
        self._unscored[outcome.reason] += 1
        if outcome.reason not in BAD_INPUT:
            if len(causes := self._causes.setdefault(outcome.reason, {})) < CAUSES_SHOWN:
                causes.setdefault(outcome.detail, outcome.trace_id)
            return
        self.faults += 1
        if self.faults <= FAULTS_SHOWN:
            place = f"trace {outcome.trace_id}: " if outcome.trace_id else ""
            _say(f"error: {place}{outcome.detail}")


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr)
