"""How α and ε change from one episode to the next."""

import math
from typing import NamedTuple

from gridlab.core.settings import DECAYS, Settings

CONSTANT, LINEAR, EXPONENTIAL = range(len(DECAYS))


class Schedule(NamedTuple):
    shape: int
    start: float
    end: float
    episodes: int
    rate: float


def value_at(schedule: Schedule, episode: int) -> float:
    """The value in force during `episode`, counted from 0. Past the planned length it is the end value."""
    shape, start, end, episodes, rate = schedule
    if shape == CONSTANT:
        return start
    if episode >= episodes:
        return end
    progress = episode / episodes
    left = 1.0 - progress if shape == LINEAR else math.exp(-rate * progress)
    return end + (start - end) * left


def schedule_of(settings: Settings, name: str) -> Schedule:
    """The schedule of "alpha" or "epsilon"."""
    start, decay, end = (getattr(settings, name + part) for part in ("", "_decay", "_end"))
    return Schedule(DECAYS.index(decay), float(start), float(end), settings.episodes, settings.decay_rate)
