"""A policy as `train` and `solve` print it."""

from gridlab.core.path import Route
from gridlab.core.world import Floats, World
from gridlab.lab.text_board import BLACKJACK_KEY, GRID_KEY, blackjack_policy, grid_policy, route_text
from gridlab.worlds.blackjack import BlackjackWorld
from gridlab.worlds.grid import GridWorld

LONGEST_SIDE_SHOWN = 64


def policy_lines(title: str, world: World, policy: Floats, route: Route | None) -> list[str]:
    if isinstance(world, BlackjackWorld):
        return [f"{title} policy ({BLACKJACK_KEY})", *blackjack_policy(policy)]
    if not isinstance(world, GridWorld) or route is None:
        return []
    path = f"{title} path: {route_text(world, route)}"
    if max(world.level.rows, world.level.columns) > LONGEST_SIDE_SHOWN:
        return [f"{title} policy: too large to print; --picture OUT.png draws it.", path]
    board = [f"  {row}" for row in grid_policy(world, policy)]
    return [f"{title} policy ({GRID_KEY})", *board, "", path]
