"""The card with the exact score and the learning curve."""

from gridlab.core.world import World
from gridlab.lab.grading import Grader
from gridlab.ui.box import Box
from gridlab.ui.commands import Command, Commands
from gridlab.ui.controls import Control, Ui
from gridlab.ui.views.score import draw_learning_curve, draw_score, policy_name, success_tells_all
from gridlab.ui.widgets.buttons import link

_ABOUT = (
    "Worked out from the level's table, within its step limit, not sampled. A learner can succeed more often "
    "than the policy that is optimal for γ, which also cares how soon."
)


class ScoreCard:
    def __init__(self) -> None:
        self._other_measure = False

    def by_success(self, world: World) -> bool:
        return world.knows_success and success_tells_all(world) != self._other_measure

    def commands(self, world: World) -> Commands:
        label = "Show returns" if self.by_success(world) else "Show success"
        return {
            "measure": Command("Y", label, self._switch, "Score by success or by return", world.knows_success)
        }

    def draw(self, ui: Ui, box: Box, grader: Grader) -> None:
        world, by_success = grader.run.world, self.by_success(grader.run.world)
        figures, chart = ui.card(box, "How good is it?").cut_top(46, 2)
        link(ui, box.inset(10, 9).cut_top(26)[0], self.commands(world)["measure"])
        ui.add(Control("score", figures, hint=_ABOUT))
        score = grader.grade.score if grader.grade else None
        draw_score(ui, figures, world, score, grader.optimum, by_success, policy_name(grader))
        draw_learning_curve(ui, chart.inset(0, -2).moved(0, 2), grader, by_success, 13)

    def _switch(self) -> None:
        self._other_measure = not self._other_measure
