import subprocess
import sys
from importlib.metadata import version

import gymnasium
import numpy as np
import pytest

import gridlab
from gridlab import GridlabError


def test_importing_loads_nothing_heavy():
    code = "import gridlab, sys; gridlab.train('lake-4x4', episodes=5); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "gridlab.lab.run" in modules and not {"pygame", "gymnasium", "joblib", "numba"} & modules


def test_version_and_public_names():
    assert gridlab.__version__ == version("gridlab")
    assert all(hasattr(gridlab, name) for name in gridlab.__all__) and not hasattr(gridlab, "trian")


def test_train_save_and_load(tmp_path):
    run = gridlab.train("cliff", episodes=500, alpha=0.5, epsilon=0.1, gamma=1, textbook=True)
    assert (run.success_rate, run.expected_return, len(run.returns)) == (1, -13, 500)
    assert run.visits.sum() == run.steps
    run.save(tmp_path / "run.npz")
    assert np.array_equal(gridlab.load(tmp_path / "run.npz").q, run.q)


@pytest.mark.parametrize(
    ("level", "value", "success", "best", "random", "shortest"),
    [
        ("lake-4x4-slippery", 0.542026, 0.740165, 0.744190, 0.0139, 6),
        ("lake-8x8-slippery", 0.414640, 0.862955, 0.913220, 0.0019, 14),
    ],
)
def test_solve_gives_the_figures_of_gymnasiums_lakes(level, value, success, best, random, shortest):
    solved = gridlab.solve(level, gamma=0.99)
    assert (solved.value, solved.q[0].max()) == pytest.approx((value, value), abs=1e-6)
    assert (solved.success_rate, solved.expected_return) == pytest.approx((success, success), abs=1e-6)
    assert solved.best_success_rate == pytest.approx(best, abs=1e-6)
    assert solved.random_success_rate == pytest.approx(random, abs=5e-5)
    assert solved.shortest_path == shortest and solved.path[0] == (0, 0)


@pytest.mark.parametrize("level", ["blackjack", "cliff", "lake-32x32"])
def test_solve_defaults_to_the_gamma_of_train(level):
    assert gridlab.solve(level).gamma == gridlab.train(level, episodes=1).settings.gamma


def test_a_foreign_environment():
    taxi = gymnasium.make("Taxi-v4")
    solved = gridlab.solve(taxi, gamma=0.99)
    assert (solved.value, solved.expected_return) == pytest.approx((6.33, 7.93), abs=0.005)
    assert solved.success_rate is solved.best_success_rate is solved.shortest_path is None
    assert gridlab.train(taxi, episodes=2).q.shape == (500, 6)


@pytest.mark.parametrize(
    ("function", "keywords", "message"),
    [
        (gridlab.train, {"episode": 3}, "did you mean 'episodes'"),
        (gridlab.train, {"zzz": None}, "it takes agent, episodes"),
        (gridlab.train, {"alpha": float("nan")}, "alpha must be a number"),
        (gridlab.solve, {"gama": 1}, "did you mean 'gamma'"),
        (gridlab.compare, {"run": 3}, "did you mean 'runs'"),
        (gridlab.show, {"agnet": "mc"}, "did you mean 'agent'"),
    ],
)
def test_bad_keywords(function, keywords, message):
    with pytest.raises(GridlabError, match=message):
        function("cliff", **keywords)


def test_show_does_not_drop_options_given_with_a_run():
    with pytest.raises(GridlabError, match="only with a level"):
        gridlab.show(gridlab.train("lake-4x4", episodes=1), alpha=0.5)


@pytest.mark.parametrize("episodes", [-1, 1.5, float("inf"), float("nan"), ""])
def test_training_on_checks_its_number(episodes):
    with pytest.raises(gridlab.GridlabError, match="episodes must be"):
        gridlab.train("lake-4x4", episodes=5).train(episodes)


def test_a_sweep_that_could_change_nothing_is_refused():
    with pytest.raises(gridlab.GridlabError, match="only to the agent dyna-q"):
        gridlab.compare("maze", "sarsa", sweep={"planning_steps": [0, 5]})
