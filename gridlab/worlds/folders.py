"""The user's own folder: levels, lessons, runs and unsaved work."""

import os
from pathlib import Path

import platformdirs

from gridlab.core.errors import GridlabError


def user_folder(name: str, *, create: bool = False) -> Path:
    folder = Path(os.environ.get("GRIDLAB_HOME") or platformdirs.user_data_path("gridlab", False)) / name
    if create:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise GridlabError(f"cannot make the folder {folder}: {error.strerror}") from error
    return folder
