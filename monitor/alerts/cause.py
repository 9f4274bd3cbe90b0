"""The versions, models, labels, tools and errors that a drop is concentrated in."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import log, sqrt
from typing import NamedTuple

from monitor.alerts.evidence import divergence
from monitor.failure_kinds import kind_of_failure
from monitor.series import Sums
from monitor.store.alerts import Cause
from monitor.store.series import SeriesRow
from monitor.store.slices import Sliceable

RELEASE_KINDS = ("version", "model")
FAULT_KINDS = ("tool", "error")
EVIDENCE = 3.0
"""In nats, beyond what the number of slices that were tried accounts for."""
LEAST_SHARE = 0.5
MIX_SHARE = 0.7
HARM_RATIO = 3
"""A slice is blamed only if it loses this many times as much per score as the rest."""
LEAST_SCORES = 10
"""Needed to say how a slice did before."""
PRIOR_SCORES = 10
"""A slice's usual mean is pulled towards the agent's with this weight."""
LEAST_USUAL_MEAN = 0.25
"""A label value that always scores lower records the outcome, and is no kind of traffic."""
MAX_SLICES = 3


class Observed(NamedTuple):
    """Scores that share a version, a model and labels."""

    attributes: Mapping[str, str]
    sums: Sums
    faults: frozenset[tuple[str, str]] = frozenset()
    """The tool and the error of each failure. Either may be empty."""

    @classmethod
    def of_result(cls, result: Sliceable) -> "Observed":
        labels = {k: v for k, v in result.labels.items() if k not in RELEASE_KINDS + FAULT_KINDS}
        kinds = map(kind_of_failure, result.failed)
        return cls(
            {"version": result.version, "model": result.model, **labels},
            Sums(1, result.score, result.score**2),
            frozenset((kind.tool, kind.summary if kind.is_error else "") for kind in kinds),
        )

    @classmethod
    def of_series(cls, row: SeriesRow) -> "Observed":
        return cls({"version": row.key.version, "model": row.key.model}, row.sums)


class _Slices:
    """Sums for all scores, and by each attribute's values."""

    def __init__(self, observed: Sequence[Observed]) -> None:
        self.whole = Sums()
        self.by_kind: defaultdict[str, defaultdict[str, Sums]] = defaultdict(
            lambda: defaultdict(Sums)
        )
        for attributes, sums, _ in observed:
            self.whole += sums
            for kind, value in attributes.items():
                if value:
                    part = self.by_kind[kind][value]
                    part.scored += sums.scored
                    part.total += sums.total

    def of(self, kind: str, value: str) -> Sums:
        return self.by_kind.get(kind, _NO_VALUES).get(value, _NO_SCORES)


_NO_SCORES = Sums()
_NO_VALUES: Mapping[str, Sums] = {}


def causes_of(
    during: Sequence[Observed], before: Sequence[Observed], baseline: float
) -> list[Cause]:
    """Slices first, the likeliest leading, and then the tool and the error."""
    now, earlier = _Slices(during), _Slices(before)
    if not now.whole.scored or now.whole.mean >= baseline:
        return []
    # First, since a new mix also lowers the slices of any label that goes along with it.
    if mix := _changed_mix(now, earlier):
        return [mix]
    found = _harmed_slices(during, before, baseline)
    found += [c for c in _newcomers(now, earlier, baseline, found) if not _names(found, c.kind)]
    return found + _faults(during, before, baseline)


def in_words(causes: Sequence[Cause], may_name: Callable[[str], bool] = lambda _: True) -> str:
    """As in "get_invoice fails with 502 Bad Gateway, 96% in tenant globex".

    A label's value is left out unless `may_name` allows it for that label.
    """
    tool, error = (next((c.value for c in causes if c.kind == k), "") for k in FAULT_KINDS)
    parts = []
    if error:
        parts.append(f"{tool or 'the run'} fails with {error}")
    elif tool:
        parts.append(f"calls of {tool} go wrong")
    for cause in causes:
        if cause.kind in FAULT_KINDS:
            continue
        is_named = cause.kind in RELEASE_KINDS or may_name(cause.kind)
        what = f"{cause.kind} {cause.value}" if is_named else f"one {cause.kind}"
        if cause.mix:
            parts.append(
                f"the traffic's mix changed and the agent did not: more of {what}, "
                "which does as it did before"
            )
        else:
            parts.append(f"{cause.share:.0%} in {what}")
    return ", ".join(parts)


def _harmed_slices(
    during: Sequence[Observed], before: Sequence[Observed], baseline: float
) -> list[Cause]:
    """The slice that fell most clearly, then any that fell most clearly inside it.

    Looking inside clears a label that only goes along with the guilty one.
    """
    found: list[Cause] = []
    outer_share = 1.0
    while len(found) < MAX_SLICES:
        ranked = sorted(_suspects(_Slices(during), _Slices(before), baseline), key=lambda s: -s[0])
        if not ranked:
            break
        _, best_sums, best = ranked[0]
        # Two names for the same traffic, such as a version and its model, cannot be told apart.
        same = [c for _, sums, c in ranked if sums == best_sums]
        same.sort(key=lambda cause: cause.kind not in RELEASE_KINDS)
        found += [Cause(c.kind, c.value, round(c.share * outer_share, 3)) for c in same]
        outer_share *= best.share
        during = [each for each in during if each.attributes.get(best.kind) == best.value]
        before = [each for each in before if each.attributes.get(best.kind) == best.value]
    return found[:MAX_SLICES]


def _suspects(
    now: _Slices, earlier: _Slices, baseline: float
) -> Iterator[tuple[float, Sums, Cause]]:
    """Slices that fell further than the rest, each measured from its own usual mean."""
    whole = now.whole
    widest = whole.mean * (1 - whole.mean)
    if widest < 1e-9:
        return
    dispersion = max(min(1, (whole.squares / whole.scored - whole.mean**2) / widest), 0.01)
    divided = {k: vs for k, vs in now.by_kind.items() if _is_divided(vs, whole)}
    for kind, values in divided.items():
        needed = EVIDENCE + log(len(divided) * max(len(values), 2))
        usual = {value: _usual_mean(earlier.of(kind, value), baseline) for value in values}
        lost = {value: usual[value] * sums.scored - sums.total for value, sums in values.items()}
        unlabelled = whole + -sum(values.values(), Sums())
        all_lost = sum(lost.values()) + baseline * unlabelled.scored - unlabelled.total
        for value, sums in values.items():
            others, others_lost = whole.scored - sums.scored, all_lost - lost[value]
            if not others or lost[value] <= LEAST_SHARE * max(all_lost, 0):
                continue
            if lost[value] / sums.scored <= HARM_RATIO * others_lost / others:
                continue
            # The means that they would have, had both lost as much per score.
            even_loss, others_total = max(all_lost, 0) / whole.scored, whole.total - sums.total
            expected = _clipped(usual[value] - even_loss)
            others_expected = _clipped((others_total + others_lost) / others - even_loss)
            evidence = sums.scored * divergence(sums.mean, expected)
            evidence += others * divergence(others_total / others, others_expected)
            if evidence / dispersion > needed:
                share = lost[value] / max(all_lost, lost[value])
                yield evidence, sums, Cause(kind, value, share)


def _newcomers(
    now: _Slices, earlier: _Slices, baseline: float, found: Sequence[Cause]
) -> list[Cause]:
    """A version or a model that took over the traffic as the drop began.

    Labels are left out, since hosts, dates and builds change all the time.
    """
    named = []
    all_lost = baseline * now.whole.scored - now.whole.total
    for kind in RELEASE_KINDS:
        for value, sums in now.by_kind.get(kind, _NO_VALUES).items():
            lost, others = baseline * sums.scored - sums.total, now.whole.scored - sums.scored
            traffic_share = sums.scored / now.whole.scored
            is_new = earlier.of(kind, value).scored < earlier.whole.scored * traffic_share / 2
            others_mean = (now.whole.total - sums.total) / max(others, 1)
            # The onset is often put before a few chance failures of the old version.
            others_are_harmed = (
                HARM_RATIO * (baseline - others_mean) >= lost / sums.scored
                and others * divergence(others_mean, _clipped(baseline)) > 2 * EVIDENCE
            )
            has_most = lost > MIX_SHARE * all_lost and (not found or traffic_share > 0.9)
            if is_new and has_most and not others_are_harmed:
                named.append(Cause(kind, value, round(min(1, lost / all_lost), 3)))
    return named


def _changed_mix(now: _Slices, earlier: _Slices) -> Cause | None:
    """The label whose shift towards harder values explains the drop, with the chief of them."""
    if earlier.whole.scored < LEAST_SCORES or (fall := earlier.whole.mean - now.whole.mean) <= 0:
        return None
    best: Cause | None = None
    for kind, values in now.by_kind.items():
        explained = {}
        for value, sums in values.items():
            usual = earlier.of(kind, value)
            if usual.scored >= LEAST_SCORES and usual.mean >= LEAST_USUAL_MEAN:
                growth = sums.scored / now.whole.scored - usual.scored / earlier.whole.scored
                explained[value] = growth * (earlier.whole.mean - usual.mean)
        share = min(1, sum(explained.values()) / fall)
        harder = [v for v in explained if earlier.of(kind, v).mean < earlier.whole.mean]
        if harder and share > (best.share if best else MIX_SHARE):
            best = Cause(kind, max(harder, key=explained.__getitem__), round(share, 3), mix=True)
    return best


def _faults(during: Sequence[Observed], before: Sequence[Observed], baseline: float) -> list[Cause]:
    """The tool and the error that account for most of the added low scores."""
    now, earlier = _count_faults(during, baseline), _count_faults(before, baseline)
    scale = len(during) / max(len(before), 1)
    added = {key: count - scale * earlier[key] for key, count in now.items()}
    if (all_added := added.pop(None, 0)) <= 0:
        return []
    shares = {
        key: round(min(1, more / all_added), 3)
        for key, more in added.items()
        if key and more > max(LEAST_SHARE * all_added, 2 * sqrt(scale * earlier[key] + 1))
    }
    if not shares:
        return []
    tool, error = max(sorted(shares), key=lambda key: (bool(key[1]), shares[key]))
    named = [Cause("tool", tool, shares.get((tool, ""), shares[tool, error]))] if tool else []
    return named + ([Cause("error", error, shares[tool, error])] if error else [])


def _count_faults(observed: Sequence[Observed], baseline: float) -> Counter[tuple[str, str] | None]:
    """Failed results under the baseline: all, by tool, and by tool and error."""
    counts: Counter[tuple[str, str] | None] = Counter()
    for _, sums, faults in observed:
        if faults and sums.mean < baseline:
            counts[None] += 1
            counts.update({*faults, *((tool, "") for tool, _ in faults)} - {("", "")})
    return counts


def _is_divided(values: Mapping[str, Sums], whole: Sums) -> bool:
    return next(iter(values.values())).scored < whole.scored


def _usual_mean(earlier: Sums, baseline: float) -> float:
    return (earlier.total + PRIOR_SCORES * baseline) / (earlier.scored + PRIOR_SCORES)


def _clipped(mean: float) -> float:
    return min(max(mean, 0.001), 0.999)


def _names(causes: Sequence[Cause], kind: str) -> bool:
    return any(cause.kind == kind for cause in causes)
