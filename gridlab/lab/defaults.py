"""Automatic settings, chosen from the look of a world: never from its name, nor from the solver's answer."""

import math
from enum import Enum, auto
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gridlab.core.settings import LARGEST_REWARD
from gridlab.core.world import World

_SMALL = 64  # states
_NEARBY = 15  # steps
_FAIR_LUCK = 0.003  # a little less than on Gymnasium's 8×8 lake
_HORIZON = 100  # the steps that γ = 0.99 looks ahead
_LUCKY_FINDS = 17  # how often wandering should find the goal in a planned run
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

    slippery: bool
    size: int  # the states in which an agent can have to act
    distance: int | None  # the fewest steps to a reward
    luck: float  # roughly, the chance that wandering finds a reward
    prize: float  # the highest reward, or 0
    penalty: float  # the size of the lowest, or 0
    toll: float  # the least that a step costs, or 0
    rival_prizes: bool
    quitting_tempts: bool  # losing at once costs less than walking for ever
    dealt: bool  # most states are starts, and most moves end the game

    @property
    def kind(self) -> Kind:
        if self.dealt and self.slippery:
            return Kind.GAMBLE
        if self.rival_prizes:
            return Kind.FAR
        if self.toll:
            return Kind.TOLL if self.size <= 2 * _SMALL and not self.quitting_tempts else Kind.FAR
        findable = self.luck >= _FAIR_LUCK and not self.penalty
        return Kind.NEAR if self.size <= _SMALL and (findable or self.distance is None) else Kind.FAR


class Plan(NamedTuple):
    episodes_per_state: int
    alpha: tuple[float, float]  # from, to
    epsilon: tuple[float, float] = (0, 0)
    epsilon_decay: str = "exponential"
    aided: bool = False  # by a high first Q or, for agents that wait for the end, by exploring starts
    fewest_episodes: int = 1000


# For each kind: on firm ground, and where moves slip.
_STEP_BY_STEP = {
    Kind.NEAR: (Plan(30, (0.5, 0.01), (1, 0.1), "linear"), Plan(600, (0.3, 0.001), (1, 0.05), fewest_episodes=10_000)),
    Kind.FAR: (Plan(20, (0.8, 0.8), aided=True), Plan(200, (0.3, 0.02), (0.05, 0), aided=True)),
    Kind.TOLL: (Plan(30, (0.5, 0.01), (0.1, 0.1)), Plan(250, (0.2, 0.01), (0.02, 0))),
    Kind.GAMBLE: (Plan(2500, (0.05, 0.001), (1, 0.05)),) * 2,
}
_MONTE_CARLO = {
    Kind.NEAR: (
        Plan(30, (0.1, 0.01), (1, 0.1), "linear"),
        Plan(4000, (0.01, 0.0005), (1, 0.12), fewest_episodes=150_000),
    ),
    Kind.FAR: (
        Plan(150, (0.1, 0.01), (0.3, 0), aided=True),
        Plan(3000, (0.03, 0.001), (1, 0.2), aided=True),
    ),
    Kind.TOLL: (Plan(150, (0.05, 0.005), (1, 0.02)), Plan(600, (0.03, 0.001), (0.3, 0.01))),
    Kind.GAMBLE: (Plan(2500, (0.02, 0.0005), (0.1, 0), aided=True),) * 2,
}
_REINFORCE = {  # α is for returns of size 1
    Kind.NEAR: (Plan(60, (0.5, 0.5)), Plan(2000, (0.05, 0.05), fewest_episodes=50_000)),
    Kind.FAR: (Plan(150, (0.5, 0.5), aided=True), Plan(1000, (0.2, 0.2), aided=True)),
    Kind.TOLL: (Plan(700, (0.03, 0.03), aided=True),) * 2,
    Kind.GAMBLE: (Plan(2500, (0.05, 0.05)),) * 2,
}
_WAIT_FOR_THE_END = {"mc": _MONTE_CARLO, "reinforce": _REINFORCE}
_looks: WeakKeyDictionary[World, Look] = WeakKeyDictionary()


def recipe_for(world: World, agent: str, kind: Kind | None = None) -> Recipe:
    """The recipe for the world's own kind, unless another is named. A user's agent learns step by step."""
    look = look_of(world)
    kind = kind or look.kind
    if agent == "reinforce" and look.toll * _HORIZON > look.prize:  # its step is as large as the returns
        kind = Kind.TOLL
    plan = _WAIT_FOR_THE_END.get(agent, _STEP_BY_STEP)[kind][look.slippery]
    options: dict[str, Any] = {"episodes": _episodes(plan, look, kind), "gamma": _gamma(look)}
    if agent == "reinforce":
        stakes = max(look.prize, look.penalty, look.toll * _HORIZON) or 1
        options["alpha"] = min(1.0, _rounded(plan.alpha[0] / stakes))
    else:
        options |= _schedule("alpha", *plan.alpha) | _schedule("epsilon", *plan.epsilon, plan.epsilon_decay)
    if plan.aided:
        options |= {"exploring_starts": True} if agent in _WAIT_FOR_THE_END else {"initial_q": look.prize}
    return Recipe(options, _reason(look, kind, plan, agent))


def for_prediction(recipe: Recipe) -> Recipe:
    options = {name: recipe.options[name] for name in ("episodes", "gamma")} | {"sample_averages": True}
    return Recipe(options, "The policy never changes, so it averages all the returns with equal weight.")


def look_of(world: World) -> Look:
    if world not in _looks:
        _looks[world] = _look_at(world)
    return _looks[world]


def _look_at(world: World) -> Look:
    live = world.reachable[world.state] & (world.probability > 0)
    rewards, ends, good = world.reward[live], world.ends[live], world.rewarding[live]
    size, prize = int(world.reachable.sum()), float(np.clip(rewards.max(), 0, LARGEST_REWARD))
    distance = int(world.distance[world.state[live][good]].min()) + 1 if good.any() else None
    ordinary_steps = rewards[~ends & ~good]
    toll = -float(ordinary_steps.max()) if len(ordinary_steps) else 0.0
    return Look(
        slippery=bool((world.probability[live] < 1).any()),
        size=size,
        distance=distance,
        luck=_luck(world, distance) if distance else 0.0,
        prize=prize,
        penalty=max(0.0, -float(rewards.min())),
        toll=toll,
        rival_prizes=bool(((rewards > 0) & (rewards < prize)).any()),
        quitting_tempts=world.knows_success and bool((rewards[ends & ~good] > -toll * _HORIZON).any()),
        dealt=bool(np.count_nonzero(world.start) > max(1, size / 2) and ends.mean() > 0.5),
    )


def _luck(world: World, distance: int) -> float:
    """From the chance that a walker who only ever moves away from the start meets a reward, not a hole."""
    if distance > _NEARBY:
        return 0.0
    if not (world.ends & ~world.rewarding & world.reachable[world.state]).any():
        return 1.0
    outwards = ~world.ends & (world.distance[world.next_state] > world.distance[world.state])
    ways = np.bincount(world.state, world.probability * (outwards | world.ends))
    chance = world.probability / np.maximum(ways, 1e-9)[world.state]
    here, found = world.start, 0.0
    for _ in range(distance):
        happens = here[world.state] * chance
        found += happens[world.rewarding].sum()
        here = np.bincount(world.next_state, happens * outwards, world.states).astype(np.float64)
    return float(found**1.5)  # a real walker doubles back, and so passes more holes


def _episodes(plan: Plan, look: Look, kind: Kind) -> int:
    wanted: float = plan.episodes_per_state * look.size
    if kind is Kind.NEAR and 0 < look.luck < 1:  # holes end most episodes, and `luck` is only a guess
        wanted = max(wanted, _LUCKY_FINDS / look.luck, 100 * look.size)
    affordable = _MOST_STEPS / max(look.distance or 0, math.sqrt(look.size))
    return max(plan.fewest_episodes, int(_rounded(min(wanted, affordable))))


def _gamma(look: Look) -> float:
    steps = look.distance or 0
    return 0.99 if steps <= _HORIZON else 0.999 if steps <= 10 * _HORIZON else 0.9999


def _schedule(name: str, start: float, end: float, decay: str = "exponential") -> dict[str, Any]:
    if start == end:
        return {name: float(start), f"{name}_decay": "constant"}
    return {name: float(start), f"{name}_decay": decay, f"{name}_end": float(end)}


def _rounded(number: float) -> float:
    return float(f"{number:.1g}")


def _reason(look: Look, kind: Kind, plan: Plan, agent: str) -> str:
    if kind is Kind.GAMBLE:
        starts = ", started from any position" if plan.aided else ""
        return f"Luck decides much here, so it learns in small steps from a great many games{starts}."
    if plan.aided:
        aid = "episodes start anywhere" if agent in _WAIT_FOR_THE_END else "Q starts high: untried moves look good"
        return f"{_why_aided(look)}, so {aid}."
    if look.slippery:
        return "Moves can slip, so it learns in small steps from many episodes."
    if agent == "reinforce":
        return "Every move is equally likely at first, and those that pay become likelier."
    if kind is Kind.TOLL and agent != "mc":
        return "Every step costs, so untried moves look best and a little random exploring is enough."
    return "The level is small enough to wander, so it moves at random at first, then less and less."


def _why_aided(look: Look) -> str:
    if look.rival_prizes:
        return "A small prize could hide a larger one"
    if look.penalty:
        return "Penalties could make it give up early"
    return "Wandering would seldom find the goal"
