import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gridlab.cli import main
from gridlab.core.errors import GridlabError
from gridlab.worlds.catalog import load_level
from gridlab.worlds.generate import random_lake
from gridlab.worlds.grid import build_world


@given(st.integers(1, 24), st.integers(2, 24), st.floats(0, 1), st.integers(0, 2**63 - 1))
@example(256, 256, 1.0, 0)
def test_a_lake_can_be_crossed_and_has_as_many_holes_as_asked_or_as_fit(rows, columns, holes, seed):
    lake = random_lake(rows, columns, holes, seed)
    assert (lake.rows, lake.columns) == (rows, columns)
    assert build_world(lake).shortest_path
    assert lake.count("H") == min(round(holes * rows * columns), (rows - 1) * (columns - 1))


def test_the_seed_decides_the_lake():
    assert random_lake(8, 8, 0.3, 1) == random_lake(8, 8, 0.3, 1) != random_lake(8, 8, 0.3, 2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((1, 1, 0, 0), "two tiles"),
        ((257, 4, 0, 0), "rows"),
        ((4, 2.5, 0, 0), "columns"),
        ((4, 4, float("nan"), 0), "holes"),
        ((4, 4, 0.2, -1), "seed"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(GridlabError, match=words):
        random_lake(*arguments)


def test_the_command_takes_holes_as_a_percentage(tmp_path):
    assert main(["new", str(tmp_path / "a.txt"), "--size", "10", "--holes", "30%"]) == 0
    assert load_level(tmp_path / "a.txt").count("H") == 30
