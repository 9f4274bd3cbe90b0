"""The judge in `serve`: a durable queue with two lanes, within one budget."""

from monitor.scoring.judging.worker import Judging

__all__ = ["Judging"]
