"""Frame times and fast-forward speed in a real 1920×1080 window:  python -m tests.benchmarks.window

Set GRIDLAB_FAST=0 for the default install's figures. With --soak it fast-forwards for ten minutes instead.
"""

import os
import resource
import sys
import tempfile
import time
from dataclasses import replace

import numpy as np
import pygame

import gridlab
from gridlab import fast
from gridlab.core.agents import AGENTS
from gridlab.core.settings import Settings
from gridlab.ui.app import FRAME
from gridlab.ui.display import start_display
from gridlab.worlds.catalog import shipped_levels
from gridlab.worlds.generate import random_lake
from tests.ui.driver import Driver, key_event

ENDLESS = 10**9


def open_window(level, **options):
    fast.wait_for(Settings(agent=options.get("agent", Settings.agent)))
    return Driver(level, size=(1920, 1080), **options)


def frames(driver, seconds, events=lambda frame: []):
    """Each frame's length in milliseconds, paced as the app paces them."""
    lengths, end = [], time.perf_counter() + seconds
    while (began := time.perf_counter()) < end:
        pygame.event.pump()
        driver.frame(*events(len(lengths)))
        lengths.append(1000 * (time.perf_counter() - began))
        time.sleep(max(0, began + FRAME - time.perf_counter()))
    return lengths


def keys(*names, every=20):
    return lambda frame: [key_event(names[frame // every % len(names)])] if frame % every == 0 else []


def sweeping(driver, box, buttons=(0, 0, 0)):
    def events(frame):
        x = box.x + box.width * (frame * 0.037 % 1)
        position = round(x * driver.app.ui.scale), round(box.centre[1] * driver.app.ui.scale)
        return [pygame.Event(pygame.MOUSEMOTION, pos=position, buttons=buttons)]

    return events


def tour(level, seconds, **options):
    """By activity: the frames of a visit to one level."""
    driver, lengths = open_window(level, episodes=ENDLESS, **options), {}
    driver.press("F")
    lengths["fast-forward"] = frames(driver, 2 * seconds)
    lengths["overlays"] = frames(driver, seconds, keys(*"VNXMOOMQ"))
    driver.press("Space", "Space")
    lengths["play, hovering"] = frames(driver, seconds, sweeping(driver, driver.control("board").box))
    timeline = driver.control("timeline").box
    driver.mouse(pygame.MOUSEBUTTONDOWN, timeline.centre, button=1)
    lengths["timeline drag"] = frames(driver, seconds, sweeping(driver, timeline, (1, 0, 0)))
    driver.mouse(pygame.MOUSEBUTTONUP, timeline.centre, button=1)
    driver.hover((0, 0))
    for name, presses in (("watch", "2"), ("plan", "5F"), ("compare", "4F")):
        driver.press(*presses)
        lengths[name] = frames(driver, seconds)
    driver.close()
    return lengths


def report(title, tours):
    print(f"\n{title:<22} frames  median     99%   worst (ms)")
    by_activity = {name: np.concatenate([each[name] for each in tours]) for name in tours[0]}
    for name, lengths in [*by_activity.items(), ("all", np.concatenate(list(by_activity.values())))]:
        median, nearly_all, worst = np.quantile(lengths, [0.5, 0.99, 1])
        print(f"{name:<22} {len(lengths):6} {median:7.1f} {nearly_all:7.1f} {worst:7.1f}")


def fast_forward(agent, seconds=4):
    driver = open_window("lake-8x8-slippery", agent=agent, episodes=ENDLESS, alpha=0.1, epsilon=0.1)
    driver.press("F")
    count = len(frames(driver, seconds))
    run = driver.run
    began = time.perf_counter()
    steps = gridlab.train(run.world, **run.choice.options | {"episodes": run.episodes}).steps
    ratio = run.steps / seconds / (steps / (time.perf_counter() - began))
    speed = f"{run.steps / seconds:12,.0f} steps a second, {ratio:.2f}× of no window"
    print(f"{AGENTS[agent].title:<14} {speed}, at {count / seconds:.1f} frames a second")
    driver.close()


def soak(seconds=600):
    driver = open_window("lake-8x8-slippery", episodes=ENDLESS)
    driver.press("F")
    report("ten minutes", [{"fast-forward": frames(driver, seconds)}])
    driver.close()
    print(f"{driver.run.steps:,} steps; peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def main():
    start_display()
    if "--soak" in sys.argv:
        return soak()
    for agent in ("q-learning", "sarsa", "mc"):
        fast_forward(agent)
    levels = [*(path.stem for path in shipped_levels()), "blackjack"]
    agents = list(AGENTS) * len(levels)
    report("shipped levels", [tour(level, 1.5, agent=agent) for level, agent in zip(levels, agents, strict=False)])
    for side in (128, 256):
        report(f"slippery {side}×{side}", [tour(replace(random_lake(side, side, 0.1, seed=side), slippery=0.2), 3)])
    return None


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["GRIDLAB_HOME"] = home
        main()
