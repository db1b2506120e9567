"""Breadth-first search over edges held in arrays."""

import numpy as np
from numpy.typing import NDArray


def distances(sources: NDArray[np.int64], targets: NDArray[np.int64], origins: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Per node: the fewest edges (source to target) from any origin, or -1."""
    order = np.argsort(sources, kind="stable")
    neighbours = targets[order].data
    first = np.concatenate(([0], np.cumsum(np.bincount(sources, minlength=len(origins))))).tolist()
    distance = np.where(origins, 0, -1).tolist()
    queue = np.flatnonzero(origins).tolist()
    for node in queue:  # grows as we go
        for neighbour in neighbours[first[node] : first[node + 1]]:
            if distance[neighbour] < 0:
                distance[neighbour] = distance[node] + 1
                queue.append(neighbour)
    return np.array(distance, dtype=np.int64)
