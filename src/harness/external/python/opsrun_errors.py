"""What goes wrong, as the user is to see it: one line for the report, and a traceback without the worker's frames."""

from __future__ import annotations

import os
import sys
import traceback

START_FOLDER = os.path.join(os.getcwd(), "")
MOST_PLACES = 6
LONGEST_MESSAGE = 1000

shown: set[str] = set()


class Refusal(Exception):
    """Ends a case with a message, and one of opsrun's statuses."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


def short_path(path: str) -> str:
    return path[len(START_FOLDER):] if path.startswith(START_FOLDER) else path


def drop_our_frames(report: traceback.TracebackException | None) -> None:
    if report:
        report.stack[:] = [frame for frame in report.stack
                           if not frame.filename.startswith(("<opsrun_", "<frozen importlib"))]
        drop_our_frames(report.__cause__)
        drop_our_frames(report.__context__)


def explain(error: BaseException) -> str:
    """'raised ValueError: text (k.py:9 in f)'. Also prints the traceback, unless an earlier case has shown it."""
    report = traceback.TracebackException.from_exception(error)
    drop_our_frames(report)
    places = [f"{short_path(frame.filename)}:{frame.lineno} in {frame.name}" for frame in report.stack]
    kind = type(error).__name__
    identity = repr((kind, places))
    if identity not in shown and sys.__stderr__ and not sys.__stderr__.closed:
        shown.add(identity)
        sys.__stderr__.write("".join(report.format()))
    if len(places) > MOST_PLACES:
        places[MOST_PLACES // 2:-MOST_PLACES // 2] = ["..."]
    where = f" ({', '.join(places)})" if places else ""
    if isinstance(error, SystemExit):
        return f"called sys.exit({'' if error.code is None else repr(error.code)}){where}"
    text = " ".join(str(report).split())[:LONGEST_MESSAGE]
    return f"raised {kind}{': ' if text else ''}{text}{where}"
