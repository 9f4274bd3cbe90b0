"""A logistic model over hashed features, which scores with a dot product in plain Python."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct

Features = Mapping[str, Collection[bytes]]
"""The distinct features that are present, by their block's name."""


class Block(Struct, frozen=True):
    """The weights of one kind of feature, by the feature's CRC-32."""

    weights: dict[int, float]
    normalized: bool
    """Divide by the root of the number of known features, so that a long text weighs no more than
    a short one. Unknown features then change nothing at all."""


class LinearModel(Struct, frozen=True):
    bias: float
    blocks: dict[str, Block]

    def weigh(self, features: Features) -> "Weighing":
        log_odds, terms = self.bias, []
        for name, present in features.items():
            if present and (block := self.blocks.get(name)):
                weights = list(map(block.weights.get, map(crc32, present)))
                known = [weight for weight in weights if weight is not None]
                value = 1 / math.sqrt(len(known)) if block.normalized and known else 1.0
                log_odds += math.fsum(known) * value
                terms.append((name, present, weights, value))
        return Weighing(logistic(log_odds), terms)


class Weighing(NamedTuple):
    probability: float
    terms: list[tuple[str, Collection[bytes], list[float | None], float]]
    """A block's name, its features, their weights, and the value that each has."""

    def most_negative(self, count: int) -> list[tuple[str, bytes]]:
        """The features that lowered the probability most, each with its block's name."""
        negative = [
            (weight * value, name, feature)
            for name, present, weights, value in self.terms
            for weight, feature in zip(weights, present, strict=True)
            if weight and weight < 0
        ]
        last = max(sorted([weight for weight, _, _ in negative])[:count], default=0)
        strongest = sorted([each for each in negative if each[0] <= last])  # tuples sort slowly
        return [(name, feature) for _, name, feature in strongest[:count]]


def logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
