"""The version and the model that a drop is concentrated in."""

from collections import Counter
from collections.abc import Sequence

from monitor.store.series import SeriesRow

LEAST_OTHERS = 10
"""The scores needed to say that the other versions or models are doing better."""


def concentrated_in(
    field: str,
    during: Sequence[SeriesRow],
    before: Sequence[SeriesRow],
    baseline: float,
) -> str | None:
    """The field's value that has most of the shortfall, if it is new or others are unharmed."""
    scored: Counter[str] = Counter()
    lost: dict[str, float] = {}
    for group in during:
        label = getattr(group.key, field)
        scored[label] += group.sums.scored
        lost[label] = lost.get(label, 0) + baseline * group.sums.scored - group.sums.total
    suspect = max(sorted(lost), key=lost.__getitem__, default="")
    all_lost = sum(max(0, amount) for amount in lost.values())
    if not suspect or lost[suspect] <= 0.7 * all_lost:
        return None
    others, others_lost = scored.total() - scored[suspect], sum(lost.values()) - lost[suspect]
    if others >= LEAST_OTHERS and others_lost / others < lost[suspect] / scored[suspect] / 3:
        return suspect
    earlier = sum(group.sums.scored for group in before)
    its_earlier = sum(group.sums.scored for group in before if getattr(group.key, field) == suspect)
    is_new = its_earlier < earlier * scored[suspect] / scored.total() / 2
    return suspect if is_new else None
