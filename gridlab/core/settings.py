"""The learning options: one table for the commands, the API, level files and the window."""

import difflib
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from gridlab.core.errors import GridlabError

AGENT_NAMES = ("mc", "sarsa", "q-learning", "expected-sarsa", "sarsa-lambda", "dyna-q", "reinforce")
DECAYS = ("constant", "linear", "exponential")
LARGEST_REWARD = 1e9
LONGEST_EPISODE = 1_000_000
_YES_OR_NO = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}


class Option(NamedTuple):
    """What a setting is called on screen, what it means, and the values that it takes."""

    label: str
    help: str
    low: float = 0
    high: float = 1
    choices: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()  # the only agents that it matters to; empty for all


def _option(default: Any, *about: Any, **limits: Any) -> Any:
    return field(default=default, metadata={"option": Option(*about, **limits)})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that decides a run, apart from its world."""

    agent: str = _option("q-learning", "Agent", "the learning rule", choices=AGENT_NAMES)
    episodes: int = _option(1000, "Episodes", "the planned length of the run", 1, 10**9)
    max_steps: int = _option(100, "Step limit", "an episode is cut off after this many", 1, LONGEST_EPISODE)
    seed: int = _option(0, "Seed", "the same seed gives the same run", 0, 2**63 - 1)
    gamma: float = _option(0.99, "Discount γ", "what a reward is worth if it comes one step later")
    initial_q: float = _option(
        0.0, "Q starts at", "a high value makes untried moves look good", -LARGEST_REWARD, LARGEST_REWARD
    )

    alpha: float = _option(0.1, "Learning rate α", "how far an estimate moves towards its target")
    alpha_decay: str = _option("constant", "α decay", "how α moves to its end value", choices=DECAYS)
    alpha_end: float = _option(0.01, "α ends at", "where a decaying α ends")
    epsilon: float = _option(0.1, "Exploration ε", "the chance of a random move")
    epsilon_decay: str = _option("constant", "ε decay", "how ε moves to its end value", choices=DECAYS)
    epsilon_end: float = _option(0.01, "ε ends at", "where a decaying ε ends")
    decay_rate: float = _option(5.0, "Decay rate", "k in exp(−k × episode / episodes)", 0, 1000)

    exploring_starts: bool = _option(False, "Exploring starts", "begin anywhere, with a random move")
    ties: str = _option("random", "Ties", "which of equal best moves is taken", choices=("random", "first"))
    every_visit: bool = _option(False, "Every visit", "learn from repeat visits too", agents=("mc",))
    sample_averages: bool = _option(False, "Sample averages", "step by 1/n in place of α", agents=("mc",))
    policy: str = _option(
        "learned",
        "Policy",
        "learn one, or predict the values of a fixed one such as stick-20",
        agents=("mc",),
    )
    trace_decay: float = _option(
        0.8, "Trace decay λ", "0 is one-step SARSA, 1 is like Monte Carlo", agents=("sarsa-lambda",)
    )
    planning_steps: int = _option(
        10, "Planning steps", "remembered moves replayed after each real one", 0, 1000, agents=("dyna-q",)
    )
    textbook: bool = _option(False, "Textbook", "no aids: Q starts at 0, no exploring starts, no decay")

    @property
    def predicts(self) -> bool:
        """Whether the agent values a fixed policy rather than learning one."""
        return self.agent == "mc" and self.policy != "learned"


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Settings)}
KINDS: dict[str, type] = {each.name: type(each.default) for each in fields(Settings)}


def check_option(name: str, value: object) -> Any:
    """An option's value, typed or as text, in its proper type. `agent` must be a built-in one."""
    if name not in OPTIONS:
        raise GridlabError(f"there is no setting called {name!r}{did_you_mean(name, list(OPTIONS))}")
    option, kind = OPTIONS[name], KINDS[name]
    if kind is bool:
        return check_yes_or_no(name, value)
    if kind is not str:
        return check_number(name, value, option.low, option.high, whole=kind is int)
    word = str(value).strip().lower().replace("_", "-")
    if option.choices and word not in option.choices:
        no_code = "; a level or lesson never runs code" * word.endswith(".py")
        raise GridlabError(f"{name} must be one of {', '.join(option.choices)}, not {value!r}{no_code}")
    return word


def check_sweep(name: str, agents: Iterable[str]) -> None:
    """Equal results would read as "it makes no difference"."""
    if OPTIONS[name].agents and not set(agents) & set(OPTIONS[name].agents):
        raise GridlabError(f"{name} matters only to the agent {' or '.join(OPTIONS[name].agents)}")


def check_yes_or_no(name: str, value: object) -> bool:
    if isinstance(value, bool | np.bool_ | str) and (word := str(value).strip().lower()) in _YES_OR_NO:
        return _YES_OR_NO[word]
    raise GridlabError(f"{name} must be yes or no, not {value!r}")


def check_number(name: str, value: object, low: float, high: float, *, whole: bool = False) -> Any:
    number = _as_number(value)
    if not low <= number <= high or (whole and number != int(number)):
        kind = "a whole number" if whole else "a number"
        raise GridlabError(f"{name} must be {kind} from {_plain(low)} to {_plain(high)}, not {value!r:.40}")
    return int(number) if whole else float(number)


def did_you_mean(word: str, known: list[str]) -> str:
    """The end of an error message: the closest known word, if one is close. An option also goes by its label."""

    def letters(text: str) -> str:
        return re.sub("[^a-z0-9]", "", text.lower())

    meanings = {letters(each): each for each in known}
    labels = {letters(option.label): meanings.get(letters(name)) for name, option in OPTIONS.items()}
    meanings = {label: meaning for label, meaning in labels.items() if meaning} | meanings
    close = difflib.get_close_matches(letters(word), meanings.keys() - {""}, n=1, cutoff=0.7)
    return f"; did you mean {meanings[close[0]]!r}?" if close else ""


def _as_number(value: object) -> Any:
    if isinstance(value, str):
        text = value.strip().replace("−", "-")
        try:
            return int(text) if text.isdecimal() else float(text)  # a float would round a long seed
        except ValueError:
            return math.nan
    return value if isinstance(value, Real) and not isinstance(value, bool) else math.nan


def _plain(limit: float) -> str:
    return f"{int(limit):,}" if limit == int(limit) else f"{limit:g}"
