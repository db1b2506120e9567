"""What a level looks like: each tile's ground colour and sprite."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.world import Bools, World
from gridlab.ui.theme import Theme, mix
from gridlab.ui.views.shading import Pixels, packed
from gridlab.worlds.grid import GridWorld
from gridlab.worlds.level import CLIFF, GOAL, HOLE, START, WALL, Level

Names = NDArray[np.str_]


class Scenery(NamedTuple):
    """Per state. An empty name means no sprite."""

    ground: Pixels
    from_afar: Pixels  # for tiles too small for sprites
    landmarks: Bools  # those that keep their colour from afar, whatever the overlay
    textures: Names
    sprites: Names
    gusts: NDArray[np.int64]


def is_icy(level: Level) -> bool:
    """Lakes are ice. Cliffs, mazes and windy fields are grass."""
    letters = set("".join(level.grid))
    return HOLE in letters or not (letters & {CLIFF, WALL} or any(level.wind))


def sprite_of(level: Level, letter: str) -> str:
    if letter in level.tiles:
        return "prize" if level.tiles[letter].reward > level.step_reward else "hazard"
    return {START: "start", HOLE: "hole", GOAL: "goal", WALL: "wall", CLIFF: "cliff-edge"}.get(letter, "")


def level_scenery(level: Level, theme: Theme) -> Scenery:
    tiles = np.array(level.grid).view("U1")
    row, column = np.divmod(np.arange(len(tiles)), level.columns)
    kind, floor = ("ice", theme.ice) if is_icy(level) else ("grass", theme.grass)
    far_colours = {
        HOLE: theme.water,
        CLIFF: theme.chasm,
        WALL: theme.stone,
        GOAL: theme.next,
        START: theme.accent,
    }
    far_colours |= dict.fromkeys(level.tiles, theme.rival)

    ground, from_afar = np.full((2, len(tiles)), packed(floor), np.uint32)
    ground[tiles == GOAL] = packed(theme.goal)
    sprites = np.zeros(len(tiles), "U10")
    for letter, colour in far_colours.items():
        here = tiles == letter
        from_afar[here], sprites[here] = packed(colour), sprite_of(level, letter)
    sprites[(tiles == CLIFF) & (row > 0) & np.roll(tiles == CLIFF, level.columns)] = "cliff-deep"
    kinds: Sequence[str] = [f"{kind}-{number}" for number in (1, 2, 3)]
    textures = np.array(kinds)[(row * row * 5 + column * 7 + row * column // 2) % 3]
    gusts = np.array(level.wind or [0] * level.columns)[column] * (tiles != WALL)
    return Scenery(ground, from_afar, sprites != "", textures, sprites, gusts)


@lru_cache(maxsize=4)
def scenery_of(world: World, theme: Theme) -> Scenery:
    if isinstance(world, GridWorld):
        return level_scenery(world.level, theme)
    plain = np.full(world.states, packed(mix(theme.well, theme.card, 0.2)), np.uint32)
    nothing = np.zeros(world.states, "U1")
    return Scenery(plain, plain, nothing != "", nothing, nothing, np.zeros(world.states, np.int64))
