"""A student's own update rule, from a Python file."""

from gridlab.core.agents import AGENTS
from gridlab.core.agents.base import Agent
from gridlab.core.errors import GridlabError


class AgentFault(GridlabError):  # noqa: N818
    """The rule raised an exception, or wrote something that is not a number, during step number `step`."""

    def __init__(self, message: str, step: int) -> None:
        super().__init__(message)
        self.step = step


def agent_named(name: str) -> Agent:
    return AGENTS[name]
