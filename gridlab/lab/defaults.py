"""Automatic settings, chosen from the look of a world."""

from typing import Any, NamedTuple

from gridlab.core.world import World


class Recipe(NamedTuple):
    options: dict[str, Any]
    reason: str  # one sentence for a beginner: what was chosen, and why


def recipe_for(world: World, agent: str) -> Recipe:
    options: dict[str, Any] = {"episodes": 5000, "alpha": 0.3, "alpha_end": 0.02, "epsilon": 1.0, "epsilon_end": 0.02}
    options |= {"alpha_decay": "exponential", "epsilon_decay": "exponential"}
    return Recipe(options, "It explores at random at first, then less and less.")
