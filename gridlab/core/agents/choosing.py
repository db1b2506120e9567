"""ε-greedy: mostly the best-looking action, sometimes any."""

import math

from gridlab.core.agents.base import Table


def epsilon_greedy(q: Table, memory: object, state: int, epsilon: float, luck: float) -> int:
    """One random number decides both whether to explore and, stretched back to [0, 1), which action."""
    values = q[state]
    if luck < epsilon:
        return int(luck / epsilon * len(values))

    best, chosen, ties = -math.inf, 0, 0
    for action in range(len(values)):
        value = values[action]
        if value > best:
            best, chosen, ties = value, action, 1
        elif value == best:
            ties += 1
    if ties == 1:
        return chosen

    ties_to_skip = int((luck - epsilon) / (1.0 - epsilon) * ties)
    for action in range(chosen + 1, len(values)):
        if ties_to_skip > 0 and values[action] == best:
            chosen, ties_to_skip = action, ties_to_skip - 1
    return chosen


def epsilon_greedy_first(q: Table, memory: object, state: int, epsilon: float, luck: float) -> int:
    """Ties go to the first action, as with numpy's argmax: a classic way never to find the goal."""
    return epsilon_greedy(q, memory, state, epsilon, min(luck, epsilon))
