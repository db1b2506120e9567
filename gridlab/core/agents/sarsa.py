"""SARSA (Sutton and Barto, section 6.4): aim at the action that is really taken next."""

from gridlab.core.agents.base import Agent, Table
from gridlab.core.agents.choosing import epsilon_greedy


def learn(
    q: Table, memory: object, state: int, action: int, reward: float, next_state: int, next_action: int,
    terminated: bool, alpha: float, gamma: float, epsilon: float,
) -> float:  # fmt: skip
    next_value = 0.0 if terminated else q[next_state][next_action]
    target = reward + gamma * next_value
    q[state][action] += alpha * (target - q[state][action])
    return next_value


AGENT = Agent("SARSA", epsilon_greedy, learn, chooses_before_learning=True)
