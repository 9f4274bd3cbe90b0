"""The judge's endpoint and budget."""

import dataclasses

from pydantic import SecretStr

from monitor.config.section import Section, Share
from scorers.dimension import Dimension, fingerprint_of
from scorers.evaluator import JudgeLike
from scorers.redaction import Redactor


class JudgeConfig(Section):
    base_url: str | None = None
    model: str | None = None
    api_key: SecretStr | None = None
    rate: Share = 0.1
    max_calls_per_hour: int = 600

    def build(self, redactor: Redactor) -> JudgeLike | None:
        """The judge that this section describes, or None without a `base_url`."""
        return None

    def stamp(self, dimension: Dimension) -> Dimension:
        """The dimension with the model in its fingerprint: another model is another baseline."""
        fingerprint = fingerprint_of(f"{dimension.fingerprint} {self.model}")
        return dataclasses.replace(dimension, fingerprint=fingerprint)
