"""Long work in another process, at low priority, so that the window keeps its GIL and its frames."""

import _thread
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Generic, TypeVar

from gridlab.core.errors import GridlabError
from gridlab.core.files import environment_with_gridlab

T = TypeVar("T")
_NEWS_EVERY = 0.1  # seconds
_TIME_TO_TIDY_UP = 3.0


class Background(Generic[T]):
    """Calls `work(*arguments, report)` elsewhere. `latest` is what it last reported, and then returned."""

    def __init__(self, work: Callable[..., T], *arguments: object) -> None:
        self.latest: T | None = None
        self.error: str | None = None
        self.done = False  # finished, failed or cancelled
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=environment_with_gridlab(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,  # Ctrl-C is the window's to deal with
            creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
        )
        self._listener = threading.Thread(target=self._listen, args=(work, arguments), daemon=True)
        self._listener.start()

    def cancel(self) -> None:
        """Returns at once. The process ends when its input closes, as that also does if this one dies."""
        self.done = True
        assert self._process.stdin
        self._process.stdin.close()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the other process is gone."""
        self._listener.join(seconds)
        return not self._listener.is_alive()

    def _listen(self, work: Callable[..., T], arguments: tuple[object, ...]) -> None:
        assert self._process.stdin and self._process.stdout
        with self._process.stdout, os.fdopen(self._process.stdout.fileno(), "rb", closefd=False) as news:
            with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):  # cancelled, or killed
                _send(self._process.stdin, (work, arguments))
                while not self.done:
                    self._note(*pickle.load(news))
            self._note("error", "the process that was doing the work stopped unexpectedly")
        self.cancel()
        self._process.wait()

    def _note(self, kind: str, value: Any) -> None:
        if not self.done:
            self.latest, self.error = (self.latest, value) if kind == "error" else (value, None)
            self.done = kind != "news"


def _send(pipe: IO[bytes], message: object) -> None:
    unsent = memoryview(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    while unsent:
        unsent = unsent[pipe.write(unsent) :]


def _serve(pipe: IO[bytes]) -> None:
    work, arguments = pickle.load(sys.stdin.buffer)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_end_when_input_closes, daemon=True).start()
    next_news = 0.0

    def report(value: object) -> None:
        nonlocal next_news
        if (now := time.perf_counter()) >= next_news:
            _send(pipe, ("news", value))
            next_news = now + max(_NEWS_EVERY, 10 * (time.perf_counter() - now))

    try:
        _send(pipe, ("result", work(*arguments, report)))
    except GridlabError as error:
        _send(pipe, ("error", str(error)))
    except Exception as error:
        _send(pipe, ("error", f"{type(error).__name__}: {error}"))


def _end_when_input_closes() -> None:
    os.read(0, 1)
    _thread.interrupt_main(signal.SIGTERM)  # an exception, so that the work ends its own workers
    time.sleep(_TIME_TO_TIDY_UP)
    os._exit(1)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(19)
    with os.fdopen(os.dup(1), "wb", buffering=0) as to_parent:
        os.dup2(2, 1)  # a student's print() must not land among the messages
        _serve(to_parent)
