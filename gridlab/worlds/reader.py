"""The text of a level file becomes a Level, or an error that says where and why."""

import itertools
import os
import re
import stat
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from gridlab.core.errors import GridlabError
from gridlab.worlds.grid import why_unbuildable
from gridlab.worlds.level import GOAL, LONGEST_SIDE, START, Level
from gridlab.worlds.lines import TOO_LARGE, Layout, LevelError, Line, scan, usual_width
from gridlab.worlds.rules import OWN_LETTERS, is_key, read_value, wind_problem, with_values

__all__ = ["LevelError", "parse_level", "parse_unfinished", "read_text", "why_unfinished"]

LARGEST_FILE = 2**20
_TOO_LONG = "a level file has at most 1 MB; is this the right file?"
_NOT_TEXT = "this is not UTF-8 text; save it as plain text with the encoding UTF-8"


def read_text(path: str | os.PathLike[str]) -> str:
    source = os.fspath(path)
    try:
        if not stat.S_ISREG(Path(path).stat().st_mode):
            raise OSError("it is a folder or a device")  # opening a pipe would wait for ever
        with Path(path).open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except (OSError, ValueError) as error:
        raise LevelError(f"cannot be read: {getattr(error, 'strerror', None) or error}", source) from error
    if len(data) > LARGEST_FILE:
        raise LevelError(_TOO_LONG, source)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].split(b"\n")
        raise LevelError(_NOT_TEXT, source, len(before), len(before[-1]) + 1) from error


def parse_level(text: str, source: str = "level") -> Level:
    """`source` names the file in errors, and its stem is the level's name unless the text gives one."""
    level = parse_unfinished(text, source)
    if problem := why_unfinished(level):
        raise LevelError(problem, source)
    return level if level.name else replace(level, name=PurePath(source).stem)


def parse_unfinished(text: str, source: str = "level") -> Level:
    """Just what the text says: the level may lack a name, a start or a goal."""
    if len(text) > LARGEST_FILE:
        raise LevelError(_TOO_LONG, source)
    layout = scan(text, source)
    values = _values(layout.settings, source)
    level = with_values(_grid(layout, source), values)
    if problem := wind_problem(level):
        line = next(line for line in layout.settings if line.key == "wind")
        raise LevelError(problem, source, line.number, line.start + 1)
    return level


def why_unfinished(level: Level) -> str | None:
    return why_unbuildable(level) or (None if level.count(GOAL) else "there is no goal; make one tile G")


def _values(settings: list[Line], source: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for line in settings:
        if line.key in values:
            raise LevelError(f"{line.key} is set twice; delete one of the lines", source, line.number)
        try:
            values[line.key] = read_value(line.key, line.value)
        except GridlabError as error:
            column = line.start if is_key(line.key) else len(line.text) - len(line.text.lstrip())
            raise LevelError(str(error), source, line.number, column + 1) from error
    return values


def _grid(layout: Layout, source: str) -> tuple[str, ...]:
    rows, width = layout.rows, usual_width(layout.rows)
    if not width:
        raise LevelError("there is no map; write rows of tiles, such as SFFF and below it FHFG", source)
    if max(len(rows), width) > LONGEST_SIDE:
        raise LevelError(TOO_LARGE, source, rows[0].number)
    for row in rows:
        if (column := row.stranger(layout.tiles)) is not None:
            raise LevelError(_unknown_tile(row.text[column]), source, row.number, column + 1)
    _check_no_cell_is_empty(rows, source)
    if odd := next((row for row in rows if len(row.cells) != width), None):
        tiles = "1 tile" if len(odd.cells) == 1 else f"{len(odd.cells)} tiles"
        hint = " (a space is not a tile: write F or . for floor)" if " " in odd.value else ""
        problem = f"this row has {tiles} where others have {width}; make them equal{hint}"
        raise LevelError(problem, source, odd.number, odd.end + 1)
    if len(rows) == 1 and 1 < len(rows[0].words) < width:
        problem = "this could be one row or several; put each row on a line of its own"
        raise LevelError(problem, source, rows[0].number, rows[0].start + 1)
    if second := _second_map(rows):
        raise LevelError("a second map seems to begin here; delete it, or close the gap", source, second.number)
    return tuple(row.tiles for row in rows)


def _second_map(rows: list[Line]) -> Line | None:
    """The row after a gap, if there are several rows with a start and a goal on each side of it."""
    blocks = [rows[:1]]
    for above, row in itertools.pairwise(rows):
        if row.number > above.number + 1:
            blocks.append([])
        blocks[-1].append(row)
    maps = [block for block in blocks if block[1:] and {START, GOAL} <= set("".join(row.tiles for row in block))]
    return maps[1][0] if len(maps) > 1 else None


def _unknown_tile(character: str) -> str:
    letter = character.upper()
    own = f", or define it with a line such as 'tile {letter}: -1'" if letter in OWN_LETTERS else ""
    return (
        f"{character!r} is not a tile; use S start, F or . floor, H hole, G goal, C cliff or # wall{own}. "
        "If this line is a note, begin it with //"
    )


def _check_no_cell_is_empty(rows: list[Line], source: str) -> None:
    """A spreadsheet may have empty columns on either side of the map, but no empty cell within it."""
    sheet = [re.split("[,;\t]", row.text[: row.end]) for row in rows]
    filled = [[index for index, cell in enumerate(cells) if cell.strip(' "')] for cells in sheet]
    # A whole row in one cell is just indented text, and says nothing about columns.
    used = [index for row, its in zip(rows, filled, strict=True) if its[1:] or not row.cells[1:] for index in its]
    within = set(range(min(used), max(used) + 1)) if used else set()
    for row, cells, its in zip(rows, sheet, filled, strict=True):
        if empty := within.intersection(range(len(cells))).difference(its):
            column = sum(len(cell) + 1 for cell in cells[: min(empty)]) + 1
            raise LevelError("this cell is empty; write F for floor in every empty cell", source, row.number, column)
