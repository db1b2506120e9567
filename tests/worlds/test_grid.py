from collections import defaultdict

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from hypothesis import given
from hypothesis import strategies as st

from gridlab.core.errors import GridlabError
from gridlab.worlds.catalog import load_level
from gridlab.worlds.grid import build_world
from gridlab.worlds.level import Level
from gridlab.worlds.reader import parse_level

LEFT, DOWN, RIGHT, UP = range(4)


def world_of(text):
    return build_world(parse_level(text))


def chances(outcomes):
    """{(next state, reward, ends): probability}"""
    total = defaultdict(float)
    for probability, *what in outcomes:
        total[tuple(what)] += probability
    return {what: probability for what, probability in total.items() if probability > 0}


def ours(world, state, action):
    fields = (world.probability, world.next_state, world.reward, world.ends)
    return chances([field[each].item() for field in fields] for each in world.outcomes(state, action))


def assert_same_dynamics(world, env):
    assert world.start == pytest.approx(env.initial_state_distrib)
    for state in np.flatnonzero(world.standable):
        for action in range(4):
            assert ours(world, state, action) == pytest.approx(chances(env.P[state][action]))


@pytest.mark.parametrize(
    ("name", "twin", "options", "standable"),
    [
        ("lake-4x4", "FrozenLake-v1", {"is_slippery": False}, 11),
        ("lake-4x4-slippery", "FrozenLake-v1", {}, 11),
        ("lake-8x8", "FrozenLake8x8-v1", {"is_slippery": False}, 53),
        ("lake-8x8-slippery", "FrozenLake8x8-v1", {}, 53),
        ("cliff", "CliffWalking-v1", {}, 37),
        ("cliff-slippery", "CliffWalkingSlippery-v1", {}, 37),
    ],
)
def test_a_shipped_level_is_its_gymnasium_twin(name, twin, options, standable):
    world, env = build_world(load_level(name)), gymnasium.make(twin, **options)
    assert world.standable.sum() == standable
    assert world.max_steps == (env.spec.max_episode_steps or 1000)
    assert_same_dynamics(world, env.unwrapped)


@st.composite
def lakes(draw):
    rows, columns = draw(st.integers(1, 6)), draw(st.integers(2, 6))
    rest = draw(st.text("FFFHSG", min_size=rows * columns - 2, max_size=rows * columns - 2))
    tiles = "".join(draw(st.permutations("SG" + rest)))
    return [tiles[at : at + columns] for at in range(0, len(tiles), columns)]


@given(lakes(), st.sampled_from([0, 0.1, 0.5, 2 / 3, 1]), st.tuples(*[st.integers(-9, 9)] * 3))
def test_any_lake_has_gymnasiums_dynamics(rows, slip, rewards):
    rules = "slippery: {}\ngoal_reward: {}\nhole_reward: {}\nstep_reward: {}\n".format(slip, *rewards)
    env = FrozenLakeEnv(desc=rows, is_slippery=True, success_rate=1 - slip, reward_schedule=rewards)
    assert_same_dynamics(world_of(rules + "\n".join(rows)), env)


@pytest.mark.parametrize(("name", "steps"), [("windy", 15), ("maze", 14), ("cliff", 13), ("lake-8x8", 14)])
def test_shortest_paths_are_the_textbooks(name, steps):
    assert build_world(load_level(name)).shortest_path == steps


def test_walking_into_a_wall_stays_put_and_pays_the_step():
    world = world_of("step_reward: -2\nS#G")
    assert ours(world, 0, RIGHT) == {(0, -2, False): 1}
    assert world.shortest_path is None


def test_wind_is_that_of_the_column_left_and_only_the_landing_counts():
    world = world_of("wind: 2 0\nFG\nFH\nSH")
    assert ours(world, 4, RIGHT) == {(1, 1, True): 1}
    assert ours(world, 1 * 2, DOWN) == {(0, 0, False): 1}


def test_wind_stops_at_a_wall():
    assert ours(world_of("wind: 3 0\nFG\nF#\nFF\nSF"), 6, RIGHT) == {(5, 0, False): 1}


def test_a_fall_restarts_at_any_start():
    world = world_of("SCSG")
    assert world.start.tolist() == [0.5, 0, 0.5, 0]
    assert ours(world, 0, RIGHT) == {(0, -100, False): 0.5, (2, -100, False): 0.5}


def test_a_deadly_fall_ends_the_episode_without_success():
    world = build_world(load_level("cliff-deadly"))
    assert ours(world, 36, 1) == {(37, -100, True): 1}
    assert ours(world, 36, 0) == {(24, -0.1, False): 1}
    assert ours(world, 35, 2) == {(47, 10, True): 1}
    assert set(world.next_state[world.success]) == {47}


def test_own_tiles_pay_on_entry_and_are_no_success():
    world = world_of("tile M: -5\ntile T: 10 end\nstep_reward: -1\nTSMG")
    assert ours(world, 1, RIGHT) == {(2, -5, False): 1}
    assert ours(world, 2, UP) == {(2, -1, False): 1}
    assert ours(world, 1, LEFT) == {(0, 10, True): 1}
    assert world.shortest_path == 2


@pytest.mark.parametrize(
    ("grid", "words"), [(("FG",), "no start"), (("S" * 200,) * 2 + ("C" * 200,) * 2, "fewer starts")]
)
def test_a_level_that_cannot_be_built_is_refused(grid, words):
    with pytest.raises(GridlabError, match=words):
        build_world(Level(grid))
