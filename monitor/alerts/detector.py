"""Finds drops in one series of scores, a minute at a time, for both `serve` and the backtest."""

from array import array
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from monitor.alerts.evidence import (
    LEAST_EVIDENCE,
    Baseline,
    evidence_of_drop,
    shows_recovery,
    surplus_of_drop,
)
from monitor.series import Sums

WINDOWS = (1, 2, 3, 4, 6, 8, 11, 16, 22, 32, 45, 64, 90, 128, 180, 256, 360)
"""In minutes that had traffic, so that a quiet night or a thin sample makes them no emptier."""

_LOOKBACK = WINDOWS[-1] + 30  # leaves the longest window of a recovery something to differ from
_KEPT = _LOOKBACK + 60  # scores up to an hour late need no new detector
_BURST = 3  # so short a drop joins the baseline, or a bursty series would alert for ever
_PEEKING = 1.5  # more evidence for a minute in progress, which is judged many times
_SUMS = len(Baseline._fields)


@dataclass
class Drop:
    began: int
    started: int
    baseline: Baseline
    mean: float
    scored: int
    ended: int | None = None
    resumed: Baseline | None = None
    """The baseline that went on after it ended."""


class Detector:
    """Its answers depend on the minutes alone, not on when their scores came."""

    def __init__(self, baseline: Baseline | None = None, drop: Drop | None = None) -> None:
        self.drop = drop
        """The one that is firing."""
        self._start_from(baseline or Baseline(), 0)

    @property
    def newest(self) -> int:
        """The latest minute seen, or 0."""
        return self._minutes[-1]

    def add(self, minute: int, sums: Sums, in_progress: bool = False) -> Drop | None:
        """Take the sums of a minute later than `newest`. Returns a drop that starts in it."""
        self._append(minute, sums.scored, sums.total, sums.squares)
        if self.drop is None:
            self.drop = self._new_drop(_PEEKING if in_progress else 0.0)
            return self.drop
        if minute >= self.drop.started and (resumed := self._after_recovery(self.drop)):
            self.drop.ended, self.drop.resumed = minute, resumed
            self._start_from(resumed, minute)
            self.drop = None
        return None

    def rewind(self, minute: int) -> bool:
        """Forget this minute and later ones, to be given them anew. False if it is too far back."""
        keep = bisect_left(self._minutes, minute)
        if keep < (_LOOKBACK if self._is_trimmed else 1):
            return False
        if self.drop is not None and minute <= self.drop.started:
            return False
        self._forget(keep, len(self._minutes))
        return True

    def _start_from(self, baseline: Baseline, minute: int) -> None:
        # Parallel arrays take a tenth of the memory of objects. Each entry holds the running
        # sums, and the baseline, as they were after its minute.
        self._minutes = array("q", [minute])
        self._scored, self._totals, self._squares = (array("d", [0]) for _ in range(3))
        self._floors, self._variances = (array("d", [x]) for x in baseline.floor_and_variance())
        self._baselines = array("d", baseline)
        self._is_trimmed = False

    def _append(self, minute: int, scored: float, total: float, squares: float) -> None:
        counts, totals = self._scored, self._totals
        swing = 0.0
        if len(counts) > 1:
            before = counts[-1] - counts[-2]
            step = total / scored - (totals[-1] - totals[-2]) / before
            swing = step * step / (1 / scored + 1 / before)
        baseline = self._baseline_at(len(counts) - 1).after(scored, total, squares, swing)
        floor, variance = baseline.floor_and_variance()
        self._minutes.append(minute)
        counts.append(counts[-1] + scored)
        totals.append(totals[-1] + total)
        self._squares.append(self._squares[-1] + squares)
        self._floors.append(floor)
        self._variances.append(variance)
        self._baselines.extend(baseline)
        if len(counts) > _KEPT + 30:
            self._forget(0, len(counts) - _KEPT)
            self._is_trimmed = True

    def _forget(self, start: int, stop: int) -> None:
        del self._minutes[start:stop], self._baselines[start * _SUMS : stop * _SUMS]
        for values in (self._scored, self._totals, self._squares, self._floors, self._variances):
            del values[start:stop]

    def _baseline_at(self, index: int) -> Baseline:
        return Baseline._make(self._baselines[index * _SUMS : (index + 1) * _SUMS])

    def _window(self, after: int, until: int) -> Sums:
        counts, totals, squares = self._scored, self._totals, self._squares
        scored = round(counts[until] - counts[after])
        total = min(max(totals[until] - totals[after], 0), scored)  # despite rounding errors
        return Sums(scored, total, squares[until] - squares[after])

    def _new_drop(self, margin: float) -> Drop | None:
        counts, totals, floors = self._scored, self._totals, self._floors
        last, count, total = len(counts) - 1, counts[-1], totals[-1]
        best, onset = margin, None
        for length in WINDOWS:
            before = last - length
            if before < 0:
                break
            scored = count - counts[before]
            deficit = floors[before] * scored - total + totals[before]
            # Chi-square bounds the evidence from above, and rules out most windows cheaply.
            if deficit > 0 and deficit**2 > LEAST_EVIDENCE * scored * self._variances[before]:
                surplus = surplus_of_drop(
                    self._window(before, last), length, self._baseline_at(before)
                )
                if surplus > best:
                    best, onset = surplus, before
        if onset is None:
            return None
        onset = self._likeliest_onset(onset)
        window, baseline = self._window(onset, last), self._baseline_at(onset)
        began = self._minutes[onset + 1]
        return Drop(began, self.newest, baseline, window.mean, window.scored)

    def _likeliest_onset(self, earliest: int) -> int:
        """The windows are coarse and the long ones need less evidence, so theirs is early."""
        last, baseline = len(self._minutes) - 1, self._baseline_at(earliest)
        return max(
            range(earliest, last), key=lambda at: evidence_of_drop(self._window(at, last), baseline)
        )

    def _after_recovery(self, drop: Drop) -> Baseline | None:
        """The baseline to go on with, if the drop is over. Updates its mean and size."""
        last = len(self._minutes) - 1
        onset = max(bisect_left(self._minutes, drop.began) - 1, last - _LOOKBACK, 0)
        since_alert = last - max(bisect_right(self._minutes, drop.started) - 1, onset + 1)
        for length in WINDOWS[1:]:  # one minute may be just a few seconds old
            if length > since_alert:
                break
            dropped = self._window(onset, last - length)
            if shows_recovery(self._window(last - length, last), dropped, drop.baseline):
                drop.mean, drop.scored = dropped.mean, dropped.scored
                was_burst = last - length - onset <= _BURST
                return self._baseline_at(last) if was_burst else drop.baseline
        whole = self._window(max(onset, last - WINDOWS[-1]), last)
        if whole.mean >= (drop.baseline.mean + drop.baseline.floor_and_variance()[0]) / 2:
            return drop.baseline
        drop.mean, drop.scored = whole.mean, whole.scored
        return None
