"""How good is it? The greedy policy's exact score beside the optimal one, and the learning curve."""

import numpy as np

from gridlab.core.evaluation import Score
from gridlab.core.world import World
from gridlab.lab.grading import Grader, Optimum
from gridlab.lab.words import number, percent, success_words
from gridlab.ui.box import Box
from gridlab.ui.canvas import BODY, SMALL, Canvas
from gridlab.ui.views.chart import Axes, Guide, Series, draw_chart

_CURVE_PARTS = 80
_EPISODES_PER_POINT = 10


def success_tells_all(world: World) -> bool:
    """Whether reaching the goal is the only thing that pays, as on a lake."""
    return world.knows_success and not world.reward[~world.success].any()


def draw_score(
    canvas: Canvas,
    box: Box,
    world: World,
    score: Score | None,
    best: Optimum | None,
    by_success: bool,
    who: str = "greedy",
) -> None:
    """Needs a height of 46."""
    theme = canvas.theme
    if score is None:
        canvas.text("working…", box, theme.muted)
        return
    rate = score.success_rate
    if by_success and rate is not None:
        figure, meaning = percent(rate), f"of {who} games {success_words(world)}"
        optimal = f"does in {percent(best.score.success_rate or 0)}" if best else ""
    else:
        figure, meaning = number(score.expected_return), f"per {who} game"
        meaning += "" if rate is None else f"; {percent(rate)} {success_words(world)}"
        optimal = f"gets {number(best.score.expected_return)}" if best else ""
    box = box.cut_left(canvas.text(figure, box, theme.good, 34, bold=True), 12)[1]
    first, second = box.inset(0, 3).rows(2)
    canvas.paragraph(meaning, first, size=BODY, middle=True)
    words = "The optimal policy: working…"
    if best and best.solution.unbounded:
        words = "At γ = 1 the values here are unbounded."
    elif best:
        words = f"The {'optimal' if best.solution.settled else 'nearly optimal'} policy for γ = {best.solution.gamma:g} {optimal}."
    canvas.paragraph(words, second, theme.muted, SMALL, middle=True)


def draw_learning_curve(
    canvas: Canvas, box: Box, grader: Grader, by_success: bool, size: float = SMALL
) -> None:
    run, theme, best = grader.run, canvas.theme, grader.optimum
    ends, means = run.log.means(
        0, run.episodes, min(_CURVE_PARTS, max(1, run.episodes // _EPISODES_PER_POINT))
    )
    marks = grader.curve()
    exact = np.array([(mark.success_rate or 0) if by_success else mark.expected_return for mark in marks])
    training = "from random starts, sampled" if run.settings.exploring_starts else "training, sampled"
    series = [
        Series(training, theme.faint, ends, means.successes if by_success else means.returns, width=1.5),
        Series(
            f"{policy_name(grader)}, exact",
            theme.good,
            np.array([float(mark.episodes) for mark in marks]),
            exact,
        ),
    ]
    guide = None
    if best and not best.solution.unbounded:
        guide = Guide("optimal", (best.score.success_rate or 0) if by_success else best.score.expected_return)
    axes = Axes(percent=by_success, x_range=(0, max(10, run.episodes)))
    draw_chart(canvas, box, series, axes, guide, size)


def policy_name(grader: Grader) -> str:
    return grader.run.settings.policy if grader.run.settings.predicts else "greedy"
