"""One run against the usual Gymnasium loop:  python -m tests.benchmarks.training"""

import os
import statistics
import time

import gymnasium
import numpy as np

import gridlab
from gridlab import fast
from gridlab.core.settings import Settings

LEVEL = "lake-8x8-slippery"
ALPHA, GAMMA, EPSILON = 0.1, 0.99, 0.1
ROUNDS = 5


def usual_loop(agent, episodes, seed):
    """As tutorials write it. Returns the number of steps."""
    env, rng, q, steps = gymnasium.make("FrozenLake8x8-v1"), np.random.default_rng(seed), np.zeros((64, 4)), 0
    env.reset(seed=seed)

    def choose(state):
        return env.action_space.sample() if rng.random() < EPSILON else int(np.argmax(q[state]))

    for _ in range(episodes):
        state, _ = env.reset()
        action, episode, done = choose(state), [], False
        while not done:
            next_state, reward, terminated, truncated, _ = env.step(action)
            if agent == "q-learning":
                target = reward + GAMMA * np.max(q[next_state]) * (not terminated)
                q[state, action] += ALPHA * (target - q[state, action])
            next_action = choose(next_state)
            if agent == "sarsa":
                target = reward + GAMMA * q[next_state, next_action] * (not terminated)
                q[state, action] += ALPHA * (target - q[state, action])
            if agent == "mc":
                episode.append((state, action, reward))
            state, action, done, steps = next_state, next_action, terminated or truncated, steps + 1
        gain, first_returns = 0.0, {}
        for state, action, reward in reversed(episode):
            first_returns[state, action] = gain = reward + GAMMA * gain
        for pair, gain in first_returns.items():
            q[pair] += ALPHA * (gain - q[pair])
    return steps


def ours(agent, episodes, seed, compiled):
    os.environ["GRIDLAB_FAST"] = "1" if compiled else "0"
    options = {"alpha": ALPHA, "gamma": GAMMA, "epsilon": EPSILON, "episodes": episodes, "seed": seed}
    return gridlab.train(LEVEL, agent=agent, **options).steps


def steps_per_second(work, *arguments):
    began = time.perf_counter()
    return work(*arguments) / (time.perf_counter() - began)


def main():
    print(f"{'steps a second':<14} {'usual loop':>12} {'gridlab':>12} {'':>6} {'with numba':>12}")
    for agent in ("q-learning", "sarsa", "mc"):
        os.environ["GRIDLAB_FAST"] = "1"
        has_numba = fast.wait_for(Settings(agent=agent)) is not None
        rounds = [
            (
                steps_per_second(usual_loop, agent, 200, seed),
                steps_per_second(ours, agent, 5000, seed, False),
                steps_per_second(ours, agent, 200_000, seed, True) if has_numba else 0,
            )
            for seed in range(ROUNDS)
        ]
        usual, plain, compiled = map(statistics.median, zip(*rounds, strict=True))
        ratios = f"{plain:12,.0f} {plain / usual:5.1f}× {compiled:12,.0f} {compiled / usual:5.0f}×"
        print(f"{agent:<14} {usual:12,.0f} {ratios}")


if __name__ == "__main__":
    main()
