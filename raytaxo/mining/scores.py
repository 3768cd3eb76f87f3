"""Hypernymy scores from pair counts, after Roller, Kiela and Nickel (2018).

probability  p(x, y) = count(x, y) / all counts
ppmi         max(0, log(p(x, y) / (p(x as hyponym) p(y as hypernym))))
svd, spmi    the probability and PPMI matrices, rebuilt from their `rank` largest singular values
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator, eigsh
from threadpoolctl import threadpool_limits

from raytaxo.errors import InputError
from raytaxo.mining.evidence import METHODS

_SMOOTHS = {"svd": "probability", "spmi": "ppmi"}
_ROUNDING_NOISE = 1e-12


class Scores:
    def __init__(self, counts: Mapping[tuple[str, str], int], rank: int) -> None:
        if rank < 1:
            raise InputError(f"the rank must be at least 1, not {rank}")
        self._rank = rank
        # Hyponyms and hypernyms are numbered apart: far fewer terms are ever hypernyms.
        self._rows = {key: at for at, key in enumerate(sorted({x for x, _ in counts}))}
        self._columns = {key: at for at, key in enumerate(sorted({y for _, y in counts}))}
        rows = np.array([self._rows[x] for x, _ in counts], dtype=np.int32)
        columns = np.array([self._columns[y] for _, y in counts], dtype=np.int32)
        count = np.fromiter(counts.values(), dtype=float)
        total = count.sum()
        expected = np.bincount(rows, count)[rows] * np.bincount(columns, count)[columns] / total
        ppmi = np.log(count / expected).clip(min=0)
        shape = len(self._rows), len(self._columns)
        self._matrices = {
            method: sparse.csr_array((values, (rows, columns)), shape)
            for method, values in [("count", count), ("probability", count / total), ("ppmi", ppmi)]
        }
        self._factors: dict[str, tuple[sparse.csr_array, np.ndarray | None]] = {}

    def of_pairs(self, pairs: Sequence[tuple[str, str]], method: str) -> np.ndarray:
        matrix, basis = self._factored(method)
        rows = np.array([self._rows.get(x, -1) for x, _ in pairs], dtype=int)
        columns = np.array([self._columns.get(y, -1) for _, y in pairs], dtype=int)
        scores = np.zeros(len(pairs))
        if (known := (rows >= 0) & (columns >= 0)).any():
            rows, columns = rows[known], columns[known]
            if basis is None:
                scores[known] = matrix[rows, columns]
            else:
                scores[known] = np.einsum("ij,ij->i", matrix[rows] @ basis, basis[columns])
        return np.where(np.abs(scores) < _ROUNDING_NOISE, 0.0, scores)

    def best(
        self, key: str, method: str, top: int, threshold: float, *, up: bool
    ) -> list[tuple[str, float]]:
        """The best hypernyms of a term or, if not `up`, its best hyponyms."""
        others = [other for other in (self._columns if up else self._rows) if other != key]
        scores = self.of_pairs([(key, other) if up else (other, key) for other in others], method)
        order = np.argsort(-scores, kind="stable")[: max(top, 0)]
        return [(others[at], float(scores[at])) for at in order if scores[at] > threshold]

    def _factored(self, method: str) -> tuple[sparse.csr_array, np.ndarray | None]:
        """The matrix M and, if it is smoothed, V: U S V' = M V V', so U is never stored."""
        if method not in METHODS:
            raise InputError(f"unknown score {method!r}; choose from {', '.join(METHODS)}")
        if method not in self._factors:
            matrix = self._matrices[_SMOOTHS.get(method, method)]
            basis = None
            # A matrix of no more than `rank` rows or columns is its own best approximation.
            if method in _SMOOTHS and self._rank < min(matrix.shape) and matrix.count_nonzero():
                gram = aslinearoperator(matrix.T.tocsr()) @ aslinearoperator(matrix)
                start = np.random.default_rng(0).standard_normal(matrix.shape[1])
                with threadpool_limits(1, "blas"):  # more threads only wait for the sparse products
                    basis = np.ascontiguousarray(eigsh(gram, self._rank, v0=start, tol=1e-4)[1])
            self._factors[method] = matrix, basis
        return self._factors[method]
