"""Small worlds, and ways to drive a trainer, for the tests."""

import numpy as np

from gridlab.core.settings import Settings
from gridlab.core.trainer import NEVER, Trainer
from gridlab.core.world import Outcome, World, outcome_arrays
from gridlab.worlds.grid import build_world
from gridlab.worlds.reader import parse_level


def go(next_state, reward=0.0, chance=1.0):
    return Outcome(chance, next_state, float(reward), False, False)


def end(reward=0.0, chance=1.0, success=False):
    return Outcome(chance, 0, float(reward), True, success)


def table(*states, max_steps=100):
    """Each state is a list of actions, and each action an outcome or a list of them. State 0 is the start."""
    pairs = [[action] if isinstance(action, Outcome) else action for state in states for action in state]
    return World(
        name="tiny",
        action_names=tuple("abcd"[: len(states[0])]),
        max_steps=max_steps,
        start=np.eye(len(states))[0],
        **outcome_arrays(pairs),
    )


def grid(*lines):
    return build_world(parse_level("\n".join(lines)))


def trainer_for(world, **settings):
    return Trainer(world, Settings(**{"max_steps": world.max_steps, **settings}))


def run_steps(trainer, steps=NEVER, episodes=NEVER):
    """Returns the outcomes of those steps."""
    until, outcomes = trainer.position.steps + steps, []
    while trainer.position.steps < until and trainer.position.episodes < episodes:
        outcomes += trainer.advance(until - trainer.position.steps, episodes).new_outcomes.tolist()
    return np.array(outcomes, np.int64)


def bits(trainer):
    learned = {name: array.tobytes() for name, array in trainer.learned().items()}
    return trainer.position, learned, trainer.unfinished.tolist()


def run_bits(run):
    """All that a run shows of its present."""
    highlights = [(*each[:2], each.outcomes.tolist()) if isinstance(each, tuple) else each for each in run.highlights]
    totals = [row.tolist() for row in run.log.means(0, run.episodes, NEVER)[1]]
    return bits(run.trainer), run.visits.tolist(), totals, highlights, run.settings
