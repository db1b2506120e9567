"""A line of text to type in."""

from collections.abc import Callable

from gridlab.ui.box import Box
from gridlab.ui.controls import Control, Ui
from gridlab.ui.typing_box import Typing


def field(
    ui: Ui, name: str, box: Box, text: str, enter: Callable[[str], object], *, hint: str = "",
    enabled: bool = True, passes_enter: bool = False,
) -> None:  # fmt: skip
    """`enter` gets the new text on Enter, Tab or a click elsewhere."""
    theme = ui.theme

    def begin() -> None:
        ui.typing, ui.focused = Typing(name, text, enter, passes_enter=passes_enter), ""

    if ui.focused == name and enabled:  # reached by Tab
        begin()
    lit = ui.add(Control(name, box, begin if enabled else None, hint=hint)) and enabled
    typing = ui.typing if ui.typing and ui.typing.name == name else None
    ui.rounded(box, theme.card, theme.accent if typing else theme.faint if lit else theme.line, 7)
    inside = box.inset(9, 4)
    if typing is None:
        ui.text(text, inside, theme.ink if enabled else theme.faint)
        return
    caret, width = ui.width_of(typing.text[: typing.caret]), ui.width_of(typing.text)
    line = Box(inside.x - max(0, caret + 2 - inside.width), inside.y, width + 2, inside.height)
    with ui.clipped(inside):
        if typing.selected:
            ui.fill(line, theme.accent_soft)
        ui.text(typing.text, line)
        ui.fill(Box(line.x + caret, line.y + 2, 1.5, line.height - 4), theme.accent)
