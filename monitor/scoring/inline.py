"""Scores every interaction: bundled scorers in this process, and users' own in theirs."""

import mmap
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

from monitor.config import Config
from monitor.exporters.prometheus.service import SET_ASIDE
from monitor.scoring.processes import ScorerProcess
from scorers import Evaluator, Interaction, Result, Score
from scorers.dimension import BuiltinScorer
from scorers.evaluator import summarize


class CrashGuard:
    """The file holds the current interaction's digest, then those of past crashes, newest first."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)
        with path.open("r+b") as file:
            # Written out, since touching a hole of a mapping on a full disk is a SIGBUS.
            file.write(bytes(_SIZE * (_REMEMBERED + 1) - len(file.read())))
            file.flush()
            self._map = mmap.mmap(file.fileno(), 0)
        if self._map[:_SIZE] != _NOTHING:
            self._map[_SIZE:] = self._map[:-_SIZE]
            self.leave()
        crashes = [self._map[at : at + _SIZE] for at in range(_SIZE, len(self._map), _SIZE)]
        self._set_aside = {
            digest for digest in set(crashes) if crashes.count(digest) >= MAX_CRASHES
        }

    def is_set_aside(self, digest: bytes) -> bool:
        return digest in self._set_aside

    def enter(self, digest: bytes) -> None:
        """Note that this one is being scored."""
        self._map[:_SIZE] = digest

    def leave(self) -> None:
        self._map[:_SIZE] = _NOTHING


class InlineScoring:
    def __init__(self, config: Config, guard: CrashGuard) -> None:
        self._dimensions = config.inline_dimensions
        bundled = [d for d in self._dimensions if isinstance(d.scorer, BuiltinScorer)]
        self._evaluator = Evaluator(bundled)
        self._processes = [ScorerProcess(config, d) for d in self._dimensions if d not in bundled]
        self._weights = {dimension.name: dimension.weight for dimension in self._dimensions}
        self._guard = guard

    @property
    def agents_with_own_scorers(self) -> set[str]:
        return {agent for process in self._processes for agent in process.dimension.agents or ()}

    def score(
        self, interactions: Sequence[Interaction], own_scores: Sequence[dict[str, Score]]
    ) -> list[Result]:
        """`own_scores` holds, for each interaction, what `score_own` or `left_out` gave, if any."""
        results = self._guarded(interactions)
        if not self._processes:
            return results
        for process in self._processes:
            name = process.dimension.name
            for result, own in zip(results, own_scores, strict=True):
                if name in own:
                    result.scores[name] = own[name]
            due = [
                result
                for result in results
                if name not in result.scores
                and process.dimension.applies_to(result.interaction.agent)
            ]
            scores = process.score([result.interaction for result in due])
            for result, score in zip(due, scores, strict=True):
                result.scores[name] = score
        return [summarize(result.interaction, result.scores, self._weights) for result in results]

    def score_own(self, interactions: Sequence[Interaction]) -> list[dict[str, Score]]:
        """Run the users' scorers that are limited to these interactions' agent, on any thread."""
        scores: list[dict[str, Score]] = [{} for _ in interactions]
        for process in self._own_processes(interactions[0].agent):
            for own, score in zip(scores, process.score(interactions), strict=True):
                own[process.dimension.name] = score
        return scores

    def left_out(self, agent: str) -> dict[str, Score]:
        """What stands for those scores when the agent's queue is full."""
        error = Score.error("the scorer is too far behind its agent's traffic: give it a `rate`")
        return {p.dimension.name: p.dimension.grade(error) for p in self._own_processes(agent)}

    def close(self) -> None:
        for process in self._processes:
            process.close()

    def _own_processes(self, agent: str) -> list[ScorerProcess]:
        return [process for process in self._processes if agent in (process.dimension.agents or ())]

    def _guarded(self, interactions: Sequence[Interaction]) -> list[Result]:
        guard, digests = self._guard, list(map(_digest, interactions))
        safe = [at for at, digest in enumerate(digests) if not guard.is_set_aside(digest)]
        try:
            results = self._evaluator.evaluate_many(
                [interactions[at] for at in safe], lambda place: guard.enter(digests[safe[place]])
            )
        finally:
            guard.leave()
        scored = dict(zip(safe, results, strict=True))
        return [scored.get(at) or self._set_aside(one) for at, one in enumerate(interactions)]

    def _set_aside(self, interaction: Interaction) -> Result:
        SET_ASIDE.inc()
        error = Score.error("set aside: scoring it kept ending the process")
        scores = {d.name: d.grade(error) for d in self._dimensions}
        return summarize(interaction, scores, self._weights)


def _digest(interaction: Interaction) -> bytes:
    return blake2b(f"{interaction.agent} {interaction.id}".encode(), digest_size=_SIZE).digest()


MAX_CRASHES = 3
"""A kill can land on any interaction by chance, but hardly on the same one three times."""

_SIZE = 8
_REMEMBERED = 511
_NOTHING = bytes(_SIZE)
