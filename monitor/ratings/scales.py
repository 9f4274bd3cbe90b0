"""Keeps apart the points of scales that had one name and different labels."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from monitor.store.ratings import Rating


def with_distinct_scales(ratings: Sequence[Rating]) -> list[Rating]:
    """The newest batch's scale keeps its name. An older one becomes `accuracy (batch 3)`."""
    names: defaultdict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
    for rating in sorted(ratings, key=lambda one: -one.batch_id):
        for name, scale in rating.scales.items():
            distinct = f"{name} (batch {rating.batch_id})" if names[name] else name
            names[name].setdefault(tuple(scale.labels), distinct)

    def renamed(rating: Rating) -> Rating:
        new = {name: names[name][tuple(scale.labels)] for name, scale in rating.scales.items()}
        return replace(
            rating,
            scores={new[name]: point for name, point in rating.scores.items()},
            low=[new[name] for name in rating.low],
            scales={new[name]: scale for name, scale in rating.scales.items()},
        )

    return list(map(renamed, ratings))


def configured_name(distinct_name: str) -> str:
    return distinct_name.partition(" (")[0]  # a configured name has no brackets
