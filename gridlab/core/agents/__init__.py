"""The built-in agents, one short file each."""

from gridlab.core.agents import (
    dyna_q,
    expected_sarsa,
    monte_carlo,
    q_learning,
    reinforce,
    sarsa,
    sarsa_lambda,
)
from gridlab.core.agents.base import Agent
from gridlab.core.agents.choosing import epsilon_greedy, epsilon_greedy_first
from gridlab.core.settings import Settings

AGENTS = {
    "mc": monte_carlo.AGENT,
    "sarsa": sarsa.AGENT,
    "q-learning": q_learning.AGENT,
    "expected-sarsa": expected_sarsa.AGENT,
    "sarsa-lambda": sarsa_lambda.AGENT,
    "dyna-q": dyna_q.AGENT,
    "reinforce": reinforce.AGENT,
}


def choosing_as_set(agent: Agent, settings: Settings) -> Agent:
    """The agent, with the way of choosing actions that the settings ask for."""
    if settings.predicts:
        return agent._replace(choose=monte_carlo.follow_fixed_policy)
    if settings.ties == "first" and agent.choose is epsilon_greedy:
        return agent._replace(choose=epsilon_greedy_first)
    return agent
