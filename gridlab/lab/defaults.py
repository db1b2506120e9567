"""Automatic settings, chosen from the look of a world: never from its name, nor from the solver's answer."""

import math
from enum import Enum, auto
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gridlab.core.settings import LARGEST_REWARD
from gridlab.core.world import World

_SMALL = 64  # states
_FAIR_LUCK = 0.004  # a little less than on Gymnasium's 8×8 lake
_HORIZON = 100  # the steps that γ = 0.99 looks ahead
_MOST_STEPS = 300_000_000  # in a planned run, roughly


class Recipe(NamedTuple):
    options: dict[str, Any]
    reason: str  # one sentence for a beginner: what was chosen, and why


class Kind(Enum):
    NEAR = auto()  # small, and wandering finds the goal
    FAR = auto()  # the goal has to be searched for
    TOLL = auto()  # small, and every step costs
    GAMBLE = auto()  # a game of chance that is over in a few moves


class Look(NamedTuple):
    """What the choice depends on."""

    kind: Kind
    slippery: bool
    size: int  # the states in which an agent can have to act
    distance: int | None  # the fewest steps to a reward
    luck: float  # roughly, the chance that wandering finds a reward
    prize: float  # the highest reward, or 0
    stakes: float  # the size of the returns to be told apart
    rival_prizes: bool


class Plan(NamedTuple):
    episodes_per_state: int
    alpha: tuple[float, float]  # from, to
    epsilon: tuple[float, float]
    epsilon_decay: str = "exponential"


# On firm ground, and where moves slip.
_STEP_BY_STEP = {
    Kind.NEAR: (Plan(60, (0.5, 0.01), (1, 0.1), "linear"), Plan(600, (0.3, 0.005), (1, 0.05))),
    Kind.FAR: (Plan(15, (0.7, 0.7), (0.01, 0)), Plan(200, (0.3, 0.02), (0.05, 0))),
    Kind.TOLL: (Plan(30, (0.5, 0.01), (0.1, 0.1)), Plan(150, (0.2, 0.005), (0.1, 0.01))),
    Kind.GAMBLE: (Plan(2500, (0.05, 0.001), (1, 0.05)),) * 2,
}
_MONTE_CARLO = {
    Kind.NEAR: (Plan(60, (0.1, 0.01), (1, 0.1), "linear"), Plan(4000, (0.02, 0.0005), (1, 0.15))),
    Kind.FAR: (Plan(150, (0.1, 0.01), (0.3, 0.02)), Plan(1000, (0.02, 0.001), (0.1, 0.05))),
    Kind.TOLL: (Plan(150, (0.05, 0.005), (1, 0.02)), Plan(600, (0.02, 0.001), (1, 0.02))),
    Kind.GAMBLE: (Plan(2500, (0.02, 0.0005), (0.1, 0)),) * 2,
}
_REINFORCE = {  # α is for stakes of 1
    Kind.NEAR: (Plan(100, (0.5, 0.5), (0, 0)), Plan(1000, (0.2, 0.2), (0, 0))),
    Kind.FAR: (Plan(150, (0.5, 0.5), (0, 0)), Plan(500, (0.2, 0.2), (0, 0))),
    Kind.TOLL: (Plan(150, (0.05, 0.05), (0, 0)), Plan(300, (0.05, 0.05), (0, 0))),
    Kind.GAMBLE: (Plan(2500, (0.05, 0.05), (0, 0)),) * 2,
}
_WAIT_FOR_THE_END = {"mc": _MONTE_CARLO, "reinforce": _REINFORCE}
_looks: WeakKeyDictionary[World, Look] = WeakKeyDictionary()


def recipe_for(world: World, agent: str, kind: Kind | None = None) -> Recipe:
    """The recipe for the world's own kind, unless another is named. A user's agent learns step by step."""
    look = look_of(world)
    look = look._replace(kind=kind or look.kind)
    waits = agent in _WAIT_FOR_THE_END
    plan = _WAIT_FOR_THE_END.get(agent, _STEP_BY_STEP)[look.kind][look.slippery]
    options: dict[str, Any] = {"episodes": _episodes(plan, look), "gamma": _gamma(look)}
    if agent == "reinforce":
        start, end = (min(1, _rounded(alpha / look.stakes)) for alpha in plan.alpha)
        options |= _schedule("alpha", start, end)
    else:
        options |= _schedule("alpha", *plan.alpha) | _schedule("epsilon", *plan.epsilon, plan.epsilon_decay)
    if waits and look.kind in (Kind.FAR, Kind.GAMBLE):
        options["exploring_starts"] = True
    elif look.kind is Kind.FAR:
        options["initial_q"] = min(look.prize, LARGEST_REWARD)
    return Recipe(options, _reason(look, agent))


def look_of(world: World) -> Look:
    if world not in _looks:
        _looks[world] = _look_at(world)
    return _looks[world]


def _look_at(world: World) -> Look:
    live = world.reachable[world.state] & (world.probability > 0)
    rewards, ends, good = world.reward[live], world.ends[live], world.rewarding[live]
    size, slippery = int(world.reachable.sum()), bool((world.probability[live] < 1).any())
    distance = int(world.distance[world.state[live][good]].min()) + 1 if good.any() else None
    luck = _luck(world, distance) if distance else 0.0
    prize = max(0.0, float(rewards.max()))
    rival_prizes = bool(((rewards > 0) & (rewards < prize) & ends).any())

    toll = -float(rewards[~ends].max(initial=-np.inf))
    quitting_tempts = world.knows_success and (rewards[ends & ~good] > -toll * _HORIZON).any()
    if slippery and distance == 1 and np.count_nonzero(world.start) > max(1, size / 2) and ends.mean() > 0.5:
        kind = Kind.GAMBLE
    elif size <= 2 * _SMALL and 0 < toll < np.inf and not quitting_tempts and not rival_prizes:
        kind = Kind.TOLL
    elif size <= _SMALL and (luck >= _FAIR_LUCK or distance is None) and toll <= 0 and not rival_prizes:
        kind = Kind.NEAR
    else:
        kind = Kind.FAR
    return Look(
        kind, slippery, size, distance, luck, prize, float(np.abs(rewards).max()) or 1.0, rival_prizes
    )


def _luck(world: World, distance: int) -> float:
    """Tiles equally far from the start form a ring. A wanderer must leave each outwards, not by a hole."""
    ring = world.distance[world.state]
    inside = (ring >= 0) & (ring < distance)
    outwards = world.rewarding | (~world.ends & (world.distance[world.next_state] > ring))
    passes, exits = (
        np.bincount(ring[inside], (world.probability * way)[inside])
        for way in (outwards, outwards | world.ends)
    )
    return float(np.prod(passes / exits))


def _episodes(plan: Plan, look: Look) -> int:
    wanted: float = plan.episodes_per_state * max(look.size, 16)
    if look.kind is Kind.NEAR and look.luck:
        wanted = max(wanted, 25 / look.luck)
    return int(_rounded(min(wanted, _MOST_STEPS / max(look.distance or 0, math.sqrt(look.size)))))


def _gamma(look: Look) -> float:
    steps = look.distance or 0
    return 0.99 if steps <= _HORIZON else 0.999 if steps <= 10 * _HORIZON else 0.9999


def _schedule(name: str, start: float, end: float, decay: str = "exponential") -> dict[str, Any]:
    if start == end:
        return {name: float(start), f"{name}_decay": "constant"}
    return {name: float(start), f"{name}_decay": decay, f"{name}_end": float(end)}


def _rounded(number: float) -> float:
    return float(f"{number:.1g}")


def _reason(look: Look, agent: str) -> str:
    waits = agent in _WAIT_FOR_THE_END
    if look.kind is Kind.FAR:
        why = "A small prize can hide a larger one" if look.rival_prizes else "Luck alone would take too long"
        aid = "episodes start anywhere" if waits else "Q starts high: untried moves look good and get tried"
        return f"{why}, so {aid}."
    if look.kind is Kind.GAMBLE:
        return "Luck decides much here, so it learns in small steps from a great many games."
    if look.slippery:
        return "Moves can slip, so it learns in small steps from many episodes."
    if agent == "reinforce":
        return "Every move is equally likely at first, and those that pay become likelier."
    if look.kind is Kind.TOLL and not waits:
        return "Every step costs, so untried moves look best and a little random exploring is enough."
    return "Wandering can find this goal, so it moves at random at first, then less and less."
