"""Labelled numbers, in a list or a table."""

from collections.abc import Sequence

from gridlab.ui.box import Box
from gridlab.ui.canvas import BODY, SMALL, Canvas
from gridlab.ui.theme import Colour

_ROW = 27


def draw_figures(
    canvas: Canvas, box: Box, headings: Sequence[str], rows: Sequence[Sequence[str]],
    colours: Sequence[Colour] = (),
) -> Box:  # fmt: skip
    """Each row is a label, then a figure under each heading. Returns the room below."""
    theme = canvas.theme
    height = min(_ROW, box.height / (len(rows) + 1))
    width = min(96.0, box.width * 0.64 / len(headings))
    for index, (row, line) in enumerate(zip([("", *headings), *rows], box.lines(len(rows) + 1, height), strict=True)):
        figures, label = line.cut_right(width * len(headings))
        canvas.text(row[0], label, theme.muted)
        for column, (cell, place) in enumerate(zip(row[1:], figures.columns(len(headings)), strict=True)):
            colour = theme.ink if index else colours[column] if colours else theme.muted
            canvas.text(cell, place, colour, BODY if index else SMALL, bool(index or colours), "right")
        if index < len(rows):
            canvas.rule(line.x, line.bottom - 1, line.width)
    return box.cut_top(height * (len(rows) + 1), 6)[1]
