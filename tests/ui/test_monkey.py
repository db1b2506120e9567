import pytest

from gridlab.ui.app import SCREENS
from tests.ui.monkey import Monkey


@pytest.mark.parametrize("screen", SCREENS)
def test_random_input_crashes_nothing(screen, tmp_path, monkeypatch):
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("GRIDLAB_FAST", "0")
    monkeypatch.setenv("GRIDLAB_HOME", str(tmp_path / "home"))
    monkey = Monkey(screen, folder)
    monkey.driver.shell.go(screen)
    monkey.driver.frame()
    monkey.play(400)
    assert monkey.visits[SCREENS[screen].__name__] > 0
    assert monkey.driver.app.running
