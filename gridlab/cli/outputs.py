"""The files that a command writes: checked before its long work, and each written whatever the others do."""

import argparse
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from gridlab.cli.parser import flag
from gridlab.core.errors import GridlabError
from gridlab.core.files import check_writable

SUFFIXES = {
    "save": (".npz",),
    "picture": (".png",),
    "gif": (".gif",),
    "csv": (".csv",),
    "export_q": (".npy", ".csv"),
    "export_returns": (".npy", ".csv"),
}
# How a file of each kind begins. Only a file of the same kind is ever replaced.
_KINDS = {
    ".npz": ("a run saved by gridlab", rb"PK.{28}gridlab_run\.npy"),
    ".png": ("a PNG picture", rb"\x89PNG"),
    ".gif": ("a GIF", rb"GIF8"),
    ".npy": ("a numpy array", rb"\x93NUMPY"),
    ".csv": ("a table written by gridlab", rb'"(state|episode|up_to_episode|contender)",'),
}


class Outputs:
    def __init__(self, arguments: argparse.Namespace, inputs: Iterable[str | Path | None] = ()) -> None:
        given = {name: getattr(arguments, name, None) for name in SUFFIXES}
        self.paths = {name: Path(path) for name, path in given.items() if path is not None}
        self.written: list[str] = []  # names, as in SUFFIXES
        self.problems: list[str] = []
        taken = {os.path.realpath(path): "an input of this command" for path in inputs if path}
        for name, path in self.paths.items():
            _check(name, path)
            if (real := os.path.realpath(path)) in taken:
                raise GridlabError(f"{flag(name)} {path} is also {taken[real]}; choose another name")
            taken[real] = f"the file for {flag(name)}"

    def write(self, name: str, writer: Callable[[Path], object]) -> None:
        """If that output was asked for."""
        if path := self.paths.get(name):
            try:
                writer(path)
                self.written.append(name)
            except GridlabError as error:
                self.problems.append(str(error))

    def lines(self) -> list[str]:
        return [f"Wrote {self.paths[name]}" for name in self.written]


def _check(name: str, path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES[name]:
        raise GridlabError(f"{flag(name)} needs a name that ends in {' or '.join(SUFFIXES[name])}, not {path}")
    check_writable(path)
    kind, beginning = _KINDS[path.suffix.lower()]
    if (found := _beginning(path)) and not re.match(beginning, found, re.DOTALL):
        raise GridlabError(f"{path} exists and is not {kind}; choose another name, or delete it first")


def _beginning(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(64)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise GridlabError(f"cannot write {path}: {error.strerror}") from error
