"""Run the checks that explore states in a process, so that the next edit can cut them short."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path

from gbdsl.check import load
from gbdsl.diagnostics import Diagnostic, GameError, Span


class Exploration:
    """One full lint of a game, under way."""

    def __init__(
        self,
        file: str,
        *,
        options: Mapping[str, str] | None = None,
        buffers: Mapping[Path, str] | None = None,
        allow_outside: bool = False,
    ) -> None:
        self._file = file
        # Forking is not safe while other threads run.
        context = multiprocessing.get_context("spawn")
        self._answers, sender = context.Pipe(duplex=False)
        arguments = (sender, file, dict(options or {}), dict(buffers or {}), allow_outside)
        self._process = context.Process(target=_explore, args=arguments, daemon=True)
        with _interrupts_held():
            self._process.start()
        sender.close()

    def result(self) -> list[Diagnostic] | None:
        """All that lint found, or None while it still runs. It answers once."""
        if not self._answers.poll():
            return None
        try:
            found: list[Diagnostic] = self._answers.recv()
        except (EOFError, OSError):
            message = "The checks that explore the game stopped early."
            hint = "Run `gbdsl lint` to see why."
            raise GameError(
                Diagnostic("undecided", "note", Span.of_file(self._file), message, hint)
            ) from None
        finally:
            self.cancel()
        return found

    def cancel(self) -> None:
        self._process.kill()
        self._process.join()
        self._answers.close()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A child inherits the mask, so a Ctrl-C while it is still importing prints no traceback."""
    if sys.platform == "win32":
        yield
        return
    # Starting this helper lifts the mask, so it must be running already.
    resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _explore(
    answers: Connection,
    file: str,
    options: dict[str, str],
    buffers: dict[Path, str],
    allow_outside: bool,
) -> None:
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()

    from gbdsl.lint import lint_model

    # If this fails, the parent finds the pipe closed and says so, with no traceback.
    with suppress(Exception):
        model = load(file, options=options, buffers=buffers, allow_outside=allow_outside)
        answers.send(list(lint_model(model).diagnostics))


def _end_with_parent() -> None:
    """An editor may kill its server without warning."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
