"""A sparse matrix, for multiplying many vectors by."""

import numpy as np

from gridlab.core.world import Floats, Ints

_LEAST_DIAGONAL = 400  # entries; for fewer, a numpy call of their own costs more than it saves
_THINNEST_DIAGONAL = 1 / 16


class Sparse:
    """On a grid, a move changes the state's number by one of a few amounts, so most entries lie on a few diagonals.

    Those are multiplied as whole slices, many times faster than entry by entry. Vectors must be finite.
    """

    def __init__(self, rows: Ints, columns: Ints, weights: Floats, shape: tuple[int, int]) -> None:
        self._height, width = shape
        self._diagonals: list[tuple[slice, slice, Floats]] = []
        diagonal = rows - columns + width
        counts = np.bincount(diagonal)
        is_dense = counts >= max(_LEAST_DIAGONAL, _THINNEST_DIAGONAL * width)
        for number in np.flatnonzero(is_dense).tolist():
            entries = np.flatnonzero(diagonal == number)
            first = int(columns[entries].min())
            dense = np.bincount(columns[entries] - first, weights[entries]).astype(np.float64)
            first_row = first + number - width
            self._diagonals.append((slice(first_row, first_row + len(dense)), slice(first, first + len(dense)), dense))
        rest = np.flatnonzero(~is_dense[diagonal])
        self._rows, self._columns, self._weights = rows[rest], columns[rest], weights[rest]

    def __matmul__(self, vector: Floats) -> Floats:
        product = np.bincount(self._rows, vector.take(self._columns) * self._weights, self._height)
        result = product.astype(np.float64, copy=False)  # with no entries, numpy counts in integers
        for rows, columns, weights in self._diagonals:
            result[rows] += weights * vector[columns]
        return result
