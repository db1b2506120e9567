"""Automatic settings, chosen from the look of a world."""

from typing import Any, NamedTuple

from gridlab.core.world import World


class Recipe(NamedTuple):
    options: dict[str, Any]
    reason: str  # one sentence for a beginner: what was chosen, and why


def recipe_for(world: World, agent: str) -> Recipe:
    size, waits = int(world.reachable.sum()), agent in ("mc", "reinforce")
    if world.shortest_path == 1 and size > 100:
        options = _options(500_000, (0.05, 0.001), (1.0, 0.1))
        return Recipe(options, "Luck decides much here, so it averages over many games.")
    if world.probability.min() < 1:
        options = _options(2000 * size, (0.01, 0.001), (1.0, 0.05))
        options = options if waits else _options(500 * size, (0.3, 0.02), (1.0, 0.02))
        return Recipe(options, "Moves can slip, so it learns slowly and averages over many episodes.")
    if world.reward[~world.ends].max(initial=-1) < 0 and world.reward.min() < 0:
        options = _options(5000, (0.05, 0.005), (1.0, 0.02))
        options = options if waits else _options(2000, (0.5, 0.02), (0.1, 0.1))
        return Recipe(options, "Every step costs, so untried moves look best and it explores by itself.")
    if size <= 64:
        options = _options(100 * size, (0.3, 0.02), (1.0, 0.02))
        return Recipe(options, "It explores at random at first, then less and less.")
    if waits:
        options = _options(100 * size, (0.1, 0.02), (0.3, 0.02)) | {"exploring_starts": True}
        return Recipe(options, "The goal is too far to find by luck, so episodes start anywhere.")
    options = _options(20 * size, (0.9, 0.5), (0.01, 0.0)) | {"initial_q": float(world.reward.max())}
    return Recipe(options, "The goal is too far to find by luck, so Q starts high: untried moves look good.")


def _options(episodes: int, alpha: tuple[float, float], epsilon: tuple[float, float]) -> dict[str, Any]:
    options: dict[str, Any] = {"episodes": episodes}
    for name, (start, end) in (("alpha", alpha), ("epsilon", epsilon)):
        decay = "constant" if start == end else "exponential"
        options |= {name: start, f"{name}_end": end, f"{name}_decay": decay}
    return options
