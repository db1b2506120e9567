"""What a lesson can measure in a run."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from gridlab.core.world import Bools, Floats
from gridlab.lab.comparing.trial import Trial

SOLVED = 0.99  # the greedy success from which a run counts as having solved its level


class Exact(NamedTuple):
    """What the solver knows, to hold a run against."""

    q: Floats  # of the policy that is being predicted, or else of the optimal one
    policy: Floats
    optimal: Bools  # per state and action


class Ending(NamedTuple):
    """A run that has finished. What comes after `trial` is filled in only if a measure `needs` it."""

    trial: Trial
    changed: bool | None = None  # whether any Q-value is not what it began as
    value_error: float | None = None  # the root of the mean square over reachable states; None if that is infinite
    mistakes: int | None = None  # reachable states in which a greedy action is not optimal


class Quantity(NamedTuple):
    title: str
    unit: Literal["number", "share", "runs"]  # "runs" is yes or no for each, and shown as "19 of 20"
    of: Callable[[Ending], Floats | float | None]  # per episode or one number; None if the run has none
    needs: Literal["trial", "q", "solver"] = "trial"


def _solved(ending: Ending) -> bool:
    return (ending.trial.success_rate or 0) >= SOLVED


PER_EPISODE = {
    "return": Quantity("Return per episode", "number", lambda ending: ending.trial.returns),
    "success": Quantity("Episodes that succeed", "share", lambda ending: ending.trial.successes),
    "steps": Quantity("Steps per episode", "number", lambda ending: ending.trial.lengths),
}
QUANTITIES = PER_EPISODE | {
    "greedy_success": Quantity("Greedy games that succeed", "share", lambda ending: ending.trial.success_rate),
    "greedy_return": Quantity("Return per greedy game", "number", lambda ending: ending.trial.expected_return),
    "solved": Quantity("Runs that solve it", "runs", _solved),
    "path_length": Quantity(
        "Steps on the greedy path", "number", lambda ending: ending.trial.path_length if _solved(ending) else None
    ),
    "never_succeeds": Quantity("Runs that never succeed", "runs", lambda ending: not ending.trial.successes.any()),
    "q_unchanged": Quantity("Runs whose Q never changes", "runs", lambda ending: not ending.changed, "q"),
    "value_error": Quantity("Typical error of a value (RMS)", "number", lambda ending: ending.value_error, "solver"),
    "mistakes": Quantity("States with a wrong move", "number", lambda ending: ending.mistakes, "solver"),
}


class Measure(NamedTuple):
    """A row of a lesson's table."""

    label: str
    of: str  # a name in QUANTITIES
    episodes: tuple[int, int] | None  # the first and the last to average over, counted from 1; None for all
    known: Mapping[str, str]  # by contender: what others have found

    @property
    def quantity(self) -> Quantity:
        return QUANTITIES[self.of]

    def take(self, ending: Ending) -> float | None:
        value = self.quantity.of(ending)
        if isinstance(value, np.ndarray):
            first, last = self.episodes or (1, len(value))
            return float(value[first - 1 : last].mean())
        return None if value is None else float(value)
