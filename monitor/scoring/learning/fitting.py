"""Fits the linear model with scikit-learn. Only `learn` imports this."""

from collections.abc import Collection, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from monitor.scoring.learning.examples import Example
from scorers.learned.features import BLOCKS, WORD_BLOCKS
from scorers.learned.linear import Block, LinearModel

Rows = NDArray[np.intp]
Floats = NDArray[np.float64]

INVERSE_PENALTY = 1.0
"""Fixed, so that the held-out figures owe nothing to a search among settings."""
MIN_OCCURRENCES = 3
"""A rarer feature says little, and its hash could be traced to one user."""
MIN_GROUPS = 2
"""A feature that only one group has tells that group apart, and carries over to no other."""
MAX_FEATURES = 20_000
"""In a block. The most frequent are kept."""


class Fit(NamedTuple):
    columns: dict[str, Rows]
    regression: Any


class Sign(NamedTuple):
    block: str
    feature: bytes
    in_bad: float
    """The share of the bad examples that have it."""
    in_good: float


class Design:
    """The examples as a sparse matrix for each block, from which any rows can be fitted."""

    def __init__(self, examples: Sequence[Example], private_words: Collection[bytes]) -> None:
        self.good = np.array([example.good for example in examples])
        self.weights = np.array([example.weight for example in examples])
        self.groups = np.unique([example.group for example in examples], return_inverse=True)[1]
        self._features: dict[str, list[bytes]] = {}
        self._matrices: dict[str, Any] = {}
        for name in BLOCKS:
            rows = [example.features.get(name, ()) for example in examples]
            if name in WORD_BLOCKS:
                rows = [tuple(filterfalse(private_words.__contains__, row)) for row in rows]
            self._features[name] = sorted(set().union(*rows))
            column = {feature: at for at, feature in enumerate(self._features[name])}
            columns = np.array([column[feature] for row in rows for feature in row], np.int32)
            starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
            shape = (len(rows), len(column))
            matrix = sparse.csr_matrix((np.ones(len(columns)), columns, starts), shape)
            self._matrices[name] = matrix.sorted_indices()

    def fit(self, rows: Rows) -> Fit:
        """Good and bad examples weigh the same in all, however rare one of them is."""
        columns = {}
        membership = sparse.csr_matrix((np.ones(len(rows)), (self.groups[rows], range(len(rows)))))
        for name, matrix in self._matrices.items():
            present = matrix[rows]
            counts = present.getnnz(axis=0) * ((membership @ present).getnnz(axis=0) >= MIN_GROUPS)
            frequent = np.argsort(-counts, kind="stable")[:MAX_FEATURES]
            columns[name] = np.sort(frequent[counts[frequent] >= MIN_OCCURRENCES])
        good, weights = self.good[rows], self.weights[rows]
        totals = np.where(good, weights[good].sum(), weights[~good].sum())
        regression = LogisticRegression(
            C=INVERSE_PENALTY, solver="liblinear", intercept_scaling=10, random_state=0
        )
        regression.fit(self._values(rows, columns), good, weights / totals * len(rows) / 2)
        return Fit(columns, regression)

    def predict(self, fit: Fit, rows: Rows) -> Floats:
        return np.asarray(fit.regression.predict_proba(self._values(rows, fit.columns))[:, 1])

    def model(self, fit: Fit) -> LinearModel:
        blocks = {}
        for name, columns, weights in self._by_block(fit):
            hashes = [crc32(self._features[name][column]) for column in columns]
            rounded = np.round(weights * BLOCKS[name].scale, 5).tolist()
            by_hash = sorted(zip(hashes, rounded, strict=True))  # the words' order would be a hint
            blocks[name] = Block(dict(by_hash), BLOCKS[name].normalized)
        return LinearModel(round(float(fit.regression.intercept_[0]), 5), blocks)

    def signs_of_failure(self, fit: Fit, count: int) -> list[Sign]:
        """The features that do most to put the bad examples' scores below the good ones'."""
        sides = (~self.good, self.good)
        bad, good = (self.weights * side / self.weights[side].sum() for side in sides)
        ranked = []
        for name, columns, weights in self._by_block(fit):
            present = self._matrices[name][:, columns]
            in_bad, in_good = bad @ present, good @ present
            effect = weights * ((bad - good) @ _scaled(present, name))
            for at in np.flatnonzero((weights < 0) & (in_bad > in_good) & (effect < 0)):
                sign = Sign(name, self._features[name][columns[at]], in_bad[at], in_good[at])
                ranked.append((effect[at], sign))
        return [sign for _, sign in sorted(ranked)[:count]]

    def _values(self, rows: Rows, columns: dict[str, Rows]) -> Any:
        parts = [_scaled(self._matrices[name][rows][:, at], name) for name, at in columns.items()]
        return sparse.hstack(parts, format="csr")

    def _by_block(self, fit: Fit) -> list[tuple[str, Rows, Floats]]:
        ends = np.cumsum([len(columns) for columns in fit.columns.values()])
        weights = np.split(fit.regression.coef_[0], ends[:-1])
        return list(zip(fit.columns, fit.columns.values(), weights, strict=True))


def _scaled(present: Any, block: str) -> Any:
    kind = BLOCKS[block]
    known = np.maximum(present.getnnz(axis=1), 1) if kind.normalized else np.ones(present.shape[0])
    values = np.repeat(kind.scale / np.sqrt(known), np.diff(present.indptr))
    return sparse.csr_matrix((values, present.indices, present.indptr), present.shape)
