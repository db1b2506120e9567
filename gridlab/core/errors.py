"""The one kind of error that a user is meant to read."""


class GridlabError(ValueError):
    """Bad input. The message names the cause and, where there is one, the fix."""
