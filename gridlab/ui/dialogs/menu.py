"""A short list to choose from, and a question to answer."""

from collections.abc import Sequence
from functools import partial

from gridlab.ui.canvas import SMALL
from gridlab.ui.commands import Action, Command, Commands, key_label
from gridlab.ui.controls import Ui
from gridlab.ui.dialogs.frame import draw_frame
from gridlab.ui.shell import Dialog, Shell
from gridlab.ui.widgets.buttons import button_row, register

_ROW = 52


class Menu(Dialog):
    """Each entry shows its label, its help and its key."""

    def __init__(self, shell: Shell, title: str, entries: Sequence[Command]) -> None:
        super().__init__(shell)
        self.title = title
        self.entries = [entry._replace(action=self.closing(entry.action)) for entry in entries]
        self.index = next((index for index, entry in enumerate(entries) if entry.active), 0)  # what Enter takes

    def commands(self) -> Commands:
        moves = {key: Command(key, "", partial(self._move, by)) for key, by in (("Up", -1), ("Down", 1))}
        take = {"take": self.entries[self.index]._replace(key="Enter")}
        return super().commands() | moves | take | {entry.label: entry for entry in self.entries}

    def _move(self, by: int) -> None:
        self.index = (self.index + by) % len(self.entries)

    def draw(self, ui: Ui) -> None:
        theme, inside = ui.theme, draw_frame(ui, self, self.title, 620, 78 + _ROW * len(self.entries))
        for row, entry in zip(inside.inset(-10, 0).rows(len(self.entries)), self.entries, strict=True):
            if register(ui, row, entry._replace(help="")) or entry.active:
                ui.rounded(row, theme.accent_soft if entry.active else theme.well)
            if entry is self.entries[self.index]:
                ui.rounded(row, None, theme.accent)
            key, words = row.inset(10, 5).cut_right(40)
            label, about = words.rows(2)
            ink = theme.accent if entry.active else theme.ink if entry.enabled else theme.faint
            ui.text(entry.label, label, ink, bold=True)
            ui.text(entry.help, about, theme.muted, SMALL)
            ui.text(key_label(entry.key), key, theme.muted, SMALL, align="right")


class Confirm(Dialog):
    """Enter is not the answer, so that a second press of it cannot destroy anything."""

    def __init__(self, shell: Shell, title: str, question: str, label: str, action: Action) -> None:
        super().__init__(shell)
        self.title, self.question = title, question
        self._yes = Command("Y", label, self.closing(action))

    def commands(self) -> Commands:
        return {"yes": self._yes, "no": Command("Esc", "Cancel", self.close)}

    def draw(self, ui: Ui) -> None:
        height = min(ui.height_of(self.question, 512), 300)
        buttons, words = draw_frame(ui, self, self.title, 560, 134 + height).cut_bottom(38, 12)
        ui.paragraph(self.question, words)
        button_row(ui, buttons, list(self.commands().values()), primary=self._yes)
