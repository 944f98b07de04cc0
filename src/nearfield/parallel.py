"""The one place that sets the thread budget, spreads tasks over workers and shows progress."""

import pickle
import platform
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits

from nearfield.errors import InputError
from nearfield.notices import report_progress, stop_if_cancelled

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class _Budget:
    jobs: int = 1
    checkpoints: Path | None = None


_budget: ContextVar[_Budget | None] = ContextVar("budget", default=None)


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None, checkpoints: Path | None = None) -> Iterator[None]:
    """Let `run_tasks` use `jobs` processes (default: all cores), or the Dask scheduler at an address.

    Finished tasks are kept in the folder `checkpoints`, so that an interrupted run resumes.
    """
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_dask_client(scheduler))
            stack.enter_context(joblib.parallel_config(backend="dask"))
        stack.enter_context(threadpool_limits(1))
        stack.enter_context(_using(_Budget(-1 if scheduler or not jobs else jobs, checkpoints)))
        yield


def run_tasks(function: Callable[..., Outcome], tasks: Iterable[tuple[Any, ...]], label: str = "") -> list[Outcome]:
    """Return `function(*task)` for each task, in order. A `label` shows progress.

    Every task gets one thread, so the numbers are the same however many workers there are.
    Outside `workers`, and inside another task, the tasks run one after another.
    """
    tasks = list(tasks)
    budget = _budget.get()
    if budget is None:
        return [function(*task) for task in tasks]
    files = [_checkpoint(budget.checkpoints, function, task) for task in tasks]
    results = {index: pickle.loads(file.read_bytes()) for index, file in enumerate(files) if file and file.exists()}
    if results and label:
        report_progress(f"{label}: resuming after {len(results)} finished")
    calls = [
        joblib.delayed(_run_one)(index, function, task) for index, task in enumerate(tasks) if index not in results
    ]
    for index, result in joblib.Parallel(budget.jobs, return_as="generator_unordered", max_nbytes=None)(calls):
        results[index] = result
        if file := files[index]:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.with_suffix(".part").write_bytes(pickle.dumps(result))
            file.with_suffix(".part").replace(file)
        if label:
            report_progress(label, len(results), len(tasks))
        stop_if_cancelled()
    return [results[index] for index in range(len(tasks))]


def _checkpoint(folder: Path | None, function: Callable[..., Any], task: tuple[Any, ...]) -> Path | None:
    """The name depends on the machine and the place too: checkpoints are pickles, so a copied one must never load."""
    if folder is None:
        return None
    return folder / str(joblib.hash((function, task, _version(), platform.node(), str(folder.resolve()))))


@cache
def _version() -> str:
    return version("nearfield")


def _run_one(index: int, function: Callable[..., Outcome], task: tuple[Any, ...]) -> tuple[int, Outcome]:
    with threadpool_limits(1), _using(None):
        return index, function(*task)


@contextmanager
def _using(budget: _Budget | None) -> Iterator[None]:
    token = _budget.set(budget)
    try:
        yield
    finally:
        _budget.reset(token)


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('`scheduler` needs Dask. In the clone, run: pip install ".[cluster]"') from None
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"`scheduler` {address}: no Dask scheduler answers there ({error}).") from None
