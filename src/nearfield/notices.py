"""What a command tells its caller besides the answer: notices, and progress."""

import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from threading import Event
from typing import Any, Literal, NamedTuple, ParamSpec, TypeVar

from nearfield.errors import Cancelled
from nearfield.provenance import recording

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
log = logging.getLogger("nearfield")


class Notice(NamedTuple):
    """A `warning` needs the reader's attention. A `note` records what was read or assumed."""

    text: str
    kind: Literal["warning", "note"] = "warning"
    file: str | None = None
    row: int | None = None
    column: str | None = None


class Progress(NamedTuple):
    """`done` of the `total` tasks of a `step` have finished. A step that is not counted has a total of 0."""

    step: str
    done: int = 0
    total: int = 0

    def __str__(self) -> str:
        return f"{self.step}: {self.done} of {self.total}" if self.total else self.step


_notices: ContextVar[list[Notice] | None] = ContextVar("notices", default=None)
_silent: ContextVar[bool] = ContextVar("silent", default=False)
_running: ContextVar[str] = ContextVar("running", default="")
_listener: ContextVar[Callable[[Progress], object] | None] = ContextVar("listener", default=None)
_cancel: ContextVar[Event | None] = ContextVar("cancel", default=None)


def current_notices() -> list[Notice]:
    """Return the running command's own list, which grows until the command ends."""
    notices = _notices.get()
    return [] if notices is None else notices


def running_command() -> str:
    """Return the name of the innermost public function that is running. It owns the outputs that are written."""
    return _running.get()


def warn(text: str, *, file: str | None = None, row: int | None = None, column: str | None = None) -> None:
    _tell(Notice(text, "warning", file, row, column), logging.WARNING)


def note(text: str, *, file: str | None = None, row: int | None = None, column: str | None = None) -> None:
    _tell(Notice(text, "note", file, row, column), logging.INFO)


def _tell(notice: Notice, level: int) -> None:
    if not _silent.get() and notice not in current_notices():
        current_notices().append(notice)
        log.log(level, "%s", notice.text)


def command(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Collect a public function's notices: a `Result` has them as `notices`, and a DataFrame as `attrs["notices"]`."""

    @wraps(function)
    def collecting(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        outer, notices = current_notices(), list[Notice]()
        token, name_token = _notices.set(notices), _running.set(function.__name__)
        try:
            with recording(_arguments(function, args, kwargs)):
                answer = function(*args, **kwargs)
        finally:
            _notices.reset(token)
            _running.reset(name_token)
        outer.extend(notice for notice in notices if notice not in outer)
        if hasattr(answer, "attrs"):
            answer.attrs["notices"] = notices
        return answer

    return collecting


def _arguments(function: Callable[..., object], args: tuple[object, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    try:
        bound = inspect.signature(function).bind(*args, **kwargs)
    except TypeError:
        return {}  # The call itself raises this, and names the function.
    bound.apply_defaults()
    return bound.arguments


@contextmanager
def silenced() -> Iterator[None]:
    """Drop the notices of a trial, such as a look at a sheet that may not be used."""
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)


@contextmanager
def watching(progress: Callable[[Progress], object] | None = None, cancel: Event | None = None) -> Iterator[None]:
    """Within the block, call `progress` as work advances, and raise `Cancelled` soon after `cancel` is set."""
    listener_token, cancel_token = _listener.set(progress), _cancel.set(cancel)
    try:
        yield
    finally:
        _listener.reset(listener_token)
        _cancel.reset(cancel_token)


def stop_if_cancelled() -> None:
    if (cancel := _cancel.get()) and cancel.is_set():
        raise Cancelled


def report_progress(step: str, done: int = 0, total: int = 0) -> None:
    stop_if_cancelled()
    progress = Progress(step, done, total)
    log.info("%s", progress, extra={"progress": progress})
    if listener := _listener.get():
        listener(progress)
