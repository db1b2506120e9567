"""Expected SARSA (Sutton and Barto, section 6.6): aim at the average of what ε-greedy would do next."""

from gridlab.core.agents.base import Agent, Table
from gridlab.core.agents.choosing import epsilon_greedy


def learn(
    q: Table, memory: object, state: int, action: int, reward: float, next_state: int, next_action: int,
    terminated: bool, alpha: float, gamma: float, epsilon: float,
) -> float:  # fmt: skip
    next_value = 0.0 if terminated else expected_value(q, next_state, epsilon)
    target = reward + gamma * next_value
    q[state][action] += alpha * (target - q[state][action])
    return next_value


def expected_value(q: Table, state: int, epsilon: float) -> float:
    values = q[state]
    total = 0.0
    for value in values:  # not sum(), which rounds differently from one Python to the next
        total += value
    best: float = max(values)
    return (1.0 - epsilon) * best + epsilon * total / len(values)


AGENT = Agent("Expected SARSA", epsilon_greedy, learn)
