"""Unsaved levels, kept in the user's folder until they are saved or discarded."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gridlab.core.errors import GridlabError
from gridlab.core.files import writing
from gridlab.worlds.folders import user_folder
from gridlab.worlds.level import Level
from gridlab.worlds.reader import parse_unfinished
from gridlab.worlds.writer import level_text


@dataclass(frozen=True)
class Stashed:
    key: str
    level: Level
    path: Path | None  # the file that it is an edit of
    text: str  # what that file held when the editing began


def keep(stashed: Stashed) -> None:
    record = {
        "name": stashed.level.name,
        "level": level_text(replace(stashed.level, name="")),
        "path": stashed.path and str(stashed.path),
        "text": stashed.text,
    }
    with writing(user_folder("drafts", create=True) / f"{stashed.key}.json") as file:
        file.write(json.dumps(record, indent=2).encode())


def stashed_drafts() -> list[Stashed]:
    """The newest first. A file that cannot be read is left where it is."""
    found = []
    for file in user_folder("drafts").glob("*.json"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            record = json.loads(file.read_bytes())
            level = replace(parse_unfinished(record["level"]), name=str(record["name"]))
            path = Path(record["path"]) if record["path"] else None
            found.append((file.stat().st_mtime_ns, Stashed(file.stem, level, path, str(record["text"]))))
    return [stashed for _, stashed in sorted(found, key=lambda each: -each[0])]


def discard(key: str) -> None:
    file = user_folder("drafts") / f"{key}.json"
    try:
        if file.exists():
            file.unlink()
    except OSError as error:
        raise GridlabError(f"cannot delete {file}: {error.strerror}") from error
