"""The text in a field while it is being typed."""

from collections.abc import Callable

import pygame

LONGEST_ENTRY = 600


def clipboard_text() -> str:
    try:
        return pygame.scrap.get_text()
    except (pygame.error, UnicodeDecodeError):
        return ""


class Typing:
    def __init__(self, name: str, text: str, enter: Callable[[str], object], *, passes_enter: bool = False) -> None:
        """With `passes_enter`, Enter and Esc also reach the dialog around the field."""
        self.name, self.text, self.passes_enter = name, text, passes_enter
        self.caret = len(text)
        self.selected = True  # so that the first letter typed replaces it all
        self._original, self._enter = text, enter

    def finish(self) -> None:
        if self.text != self._original:
            self._enter(self.text.strip())

    def type(self, letters: str) -> None:
        if self.selected:
            self.text, self.caret, self.selected = "", 0, False
        letters = "".join(filter(str.isprintable, letters[: LONGEST_ENTRY - len(self.text)]))
        self.text = self.text[: self.caret] + letters + self.text[self.caret :]
        self.caret += len(letters)

    def press(self, key: str) -> None:
        moves = {"Left": self.caret - 1, "Right": self.caret + 1, "Home": 0, "End": len(self.text)}
        if key in moves:
            self.caret, self.selected = min(max(moves[key], 0), len(self.text)), False
        elif key == "Ctrl+A":
            self.selected = True
        elif key == "Ctrl+V":
            self.type(clipboard_text())
        elif key in ("Backspace", "Delete") and self.selected:
            self.type("")
        elif key == "Delete" or (key == "Backspace" and self.caret):
            self.caret -= key == "Backspace"
            self.text = self.text[: self.caret] + self.text[self.caret + 1 :]
