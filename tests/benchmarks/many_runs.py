"""`compare` against gymnax on 1,000 runs at once:  python -m tests.benchmarks.many_runs

Needs the `benchmark` extra. Without numba, gridlab does 20 of the 1,000 runs.
"""

import os
import time

import jax
import jax.numpy as jnp
from gymnax.environments.misc import FrozenLake

import gridlab
from gridlab import fast
from gridlab.core.settings import Settings
from tests.benchmarks.training import ALPHA, EPSILON, GAMMA, LEVEL, steps_per_second

RUNS, EPISODES, GYMNAX_STEPS = 1000, 10_000, 20_000


def gymnax_steps_per_second():
    """Q-learning under jit, scan and vmap. Compiling is not timed."""
    env = FrozenLake(map_name="8x8")
    parameters = env.default_params

    def step(carry, key):
        q, state, inner = carry
        explore_key, action_key, step_key = jax.random.split(key, 3)
        explores = jax.random.uniform(explore_key) < EPSILON
        action = jnp.where(explores, jax.random.randint(action_key, (), 0, 4), q[state].argmax())
        next_state, inner, reward, terminated, *_ = env.step(step_key, inner, action, parameters)
        target = reward + GAMMA * q[next_state].max() * (1 - terminated)
        return (q.at[state, action].add(ALPHA * (target - q[state, action])), next_state, inner), None

    def run(key):
        start = jnp.zeros((64, 4)), *env.reset(key, parameters)
        return jax.lax.scan(step, start, jax.random.split(key, GYMNAX_STEPS))[0][0]

    keys = jax.random.split(jax.random.key(0), RUNS)
    compiled = jax.jit(jax.vmap(run)).lower(keys).compile()
    began = time.perf_counter()
    compiled(keys).block_until_ready()
    return RUNS * GYMNAX_STEPS / (time.perf_counter() - began)


def ours(runs):
    options = {"alpha": ALPHA, "gamma": GAMMA, "epsilon": EPSILON, "episodes": EPISODES}
    return gridlab.compare(LEVEL, "q-learning", runs=runs, **options).results["q-learning"].steps


def main():
    peer = gymnax_steps_per_second()
    print(f"gymnax             {peer:12,.0f} steps a second")
    if fast.wait_for(Settings()):
        speed = steps_per_second(ours, RUNS)
        print(f"gridlab with numba {speed:12,.0f} {speed / peer:5.1f}×")
    os.environ["GRIDLAB_FAST"] = "0"
    speed = steps_per_second(ours, 20)
    print(f"gridlab            {speed:12,.0f} {speed / peer:5.2f}×")


if __name__ == "__main__":
    main()
