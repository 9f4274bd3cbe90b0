"""The judge in `serve`: a durable queue with two lanes, within one budget."""

from monitor.scoring.judge.worker import JudgeWorker

__all__ = ["JudgeWorker"]
