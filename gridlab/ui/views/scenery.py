"""What a level looks like: each tile's ground colour and sprite."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.world import Bools, World
from gridlab.ui.theme import Theme, mix
from gridlab.ui.views.shading import Pixels, packed
from gridlab.worlds.grid import GridWorld
from gridlab.worlds.level import CLIFF, GOAL, HOLE, START, WALL, Level

SPRITES = ("", "start", "hole", "goal", "wall", "cliff-edge", "cliff-deep", "prize", "hazard")


class Scenery(NamedTuple):
    """Per state."""

    ground: Pixels
    from_afar: Pixels  # for tiles too small for sprites
    sprites: NDArray[np.uint8]  # places in SPRITES
    gusts: Bools
    texture: str  # "ice", "grass" or nothing

    @property
    def landmarks(self) -> Bools:
        """They keep their colour from afar, whatever the overlay."""
        return self.sprites > 0


def is_icy(level: Level) -> bool:
    """Lakes are ice. Cliffs, mazes and windy fields are grass."""
    letters = "".join(level.grid)
    return HOLE in letters or not (CLIFF in letters or WALL in letters or any(level.wind))


def sprite_of(level: Level, letter: str) -> str:
    if letter in level.tiles:
        return "prize" if level.tiles[letter].reward > level.step_reward else "hazard"
    return {START: "start", HOLE: "hole", GOAL: "goal", WALL: "wall", CLIFF: "cliff-edge"}.get(letter, "")


def level_scenery(level: Level, theme: Theme) -> Scenery:
    texture, floor = ("ice", theme.ice) if is_icy(level) else ("grass", theme.grass)
    far_colours = {HOLE: theme.water, CLIFF: theme.chasm, WALL: theme.stone, GOAL: theme.next, START: theme.accent}
    far_colours |= dict.fromkeys(level.tiles, theme.rival)

    # First per letter, and then for all tiles at once.
    ground, from_afar = np.full((2, 256), packed(floor), np.uint32)
    sprites = np.zeros(256, np.uint8)
    ground[ord(GOAL)] = packed(theme.goal)
    for letter, colour in far_colours.items():
        from_afar[ord(letter)], sprites[ord(letter)] = packed(colour), SPRITES.index(sprite_of(level, letter))
    tiles = np.frombuffer("".join(level.grid).encode(), np.uint8)
    sprites, cliffs = sprites.take(tiles), tiles == ord(CLIFF)
    sprites[level.columns :][cliffs[level.columns :] & cliffs[: -level.columns]] = SPRITES.index("cliff-deep")
    gusts = np.tile(np.array(level.wind or [0] * level.columns) > 0, level.rows) & (tiles != ord(WALL))
    return Scenery(ground.take(tiles), from_afar.take(tiles), sprites, gusts, texture)


@lru_cache(maxsize=4)
def scenery_of(world: World, theme: Theme) -> Scenery:
    if isinstance(world, GridWorld):
        return level_scenery(world.level, theme)
    plain = np.full(world.states, packed(mix(theme.well, theme.card, 0.2)), np.uint32)
    return Scenery(plain, plain, np.zeros(world.states, np.uint8), np.zeros(world.states, bool), "")
