import pytest

from tests.ui.driver import Driver


@pytest.fixture
def window(monkeypatch, tmp_path):
    """Opens windows, as `window("cliff", agent="sarsa")`, in an empty working folder."""
    monkeypatch.setenv("GRIDLAB_FAST", "0")
    monkeypatch.chdir(tmp_path)
    opened = []

    def open_window(*arguments, **options):
        opened.append(Driver(*arguments, **options))
        return opened[-1]

    yield open_window
    for driver in opened:
        driver.close()
