"""Words that come and go: hints, messages, and the strip under a board."""

from typing import Literal

from gridlab.ui.box import Box
from gridlab.ui.canvas import SMALL, Canvas
from gridlab.ui.commands import Command
from gridlab.ui.controls import Control, Ui
from gridlab.ui.widgets.buttons import button, button_width

Tone = Literal["plain", "warning", "bad"]


def hint(ui: Ui, control: Control) -> None:
    width = min(ui.width_of(control.hint, SMALL) + 2, 360)
    height = ui.height_of(control.hint, width, SMALL) + 12
    below = control.box.bottom + height + 80 < ui.box.bottom
    y = control.box.bottom + 6 if below else control.box.y - height - 6
    box = Box(control.box.centre[0] - width / 2 - 10, y, width + 20, height).within(ui.box.inset(6))
    ui.rounded(box, ui.theme.ink, radius=6)
    ui.paragraph(control.hint, box.inset(10, 6), ui.theme.card, SMALL)


def toast(canvas: Canvas, words: str, tone: Tone) -> None:
    theme = canvas.theme
    width = min(canvas.width_of(words) + 2, 760)
    height = min(canvas.height_of(words, width), 120) + 20
    box = Box(canvas.box.centre[0] - width / 2 - 18, 62, width + 36, height)
    fill, border, ink = (theme.bad_soft, theme.bad, theme.bad) if tone == "bad" else (theme.ink, None, theme.card)
    canvas.rounded(box, fill, border, 10)
    canvas.paragraph(words, box.inset(18, 10), ink)


def banner(ui: Ui, box: Box, words: str, tone: Tone = "plain", command: Command | None = None) -> None:
    theme = ui.theme
    fill, ink = {
        "plain": (theme.accent_soft, theme.ink),
        "warning": (theme.warning_soft, theme.warning),
        "bad": (theme.bad_soft, theme.bad),
    }[tone]
    ui.rounded(box, fill)
    inside = box.inset(12, 3)
    if command:
        place, inside = inside.cut_right(button_width(ui, command) - 6, 10)
        button(ui, place.centred(place.width + 6, 32).moved(3, 0), command)
    ui.paragraph(words, inside, ink, 14.5, middle=True)
