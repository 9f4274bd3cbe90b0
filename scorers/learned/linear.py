"""A logistic model over hashed features, which scores with a dot product in plain Python."""

import math
from collections.abc import Collection, Iterator, Mapping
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

    def probability(self, features: Features) -> float:
        total = self.bias
        for name, present in features.items():
            if block := self.blocks.get(name):
                found = [w for w in map(block.weights.get, map(crc32, present)) if w is not None]
                total += math.fsum(found) * value_of(len(found), block.normalized)
        return logistic(total)

    def contributions(self, features: Features) -> Iterator[tuple[float, str, bytes]]:
        """What each known feature adds to the log-odds, with its block's name."""
        for name, present in features.items():
            if block := self.blocks.get(name):
                weights = zip(map(block.weights.get, map(crc32, present)), present, strict=True)
                found = [(weight, feature) for weight, feature in weights if weight is not None]
                value = value_of(len(found), block.normalized)
                yield from ((weight * value, name, feature) for weight, feature in found)


def value_of(known: int, normalized: bool) -> float:
    """The value of each feature in a block of which this many are known."""
    return 1 / math.sqrt(known) if normalized and known else 1.0


def logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
