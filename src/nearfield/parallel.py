"""The one place that sets the thread budget, spreads tasks over workers and shows progress."""

import gc
import pickle
import platform
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from importlib import import_module
from importlib.metadata import version
from itertools import starmap
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, TypeVar

import joblib
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor
from threadpoolctl import ThreadpoolController

from nearfield.errors import InputError
from nearfield.notices import report_progress, silenced, stop_if_cancelled

Outcome = TypeVar("Outcome")
_Call = tuple[int, Callable[..., Any], tuple[Any, ...]]
IDLE_SECONDS = 300
MOST_JOBS = 1024
# One for each fold of a default study.
MOST_STARTED_EARLY = 5
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


@dataclass(frozen=True)
class _Budget:
    """This process is one of the `jobs`, unless the tasks go to a `cluster`."""

    jobs: int
    cluster: bool
    checkpoints: Path | None


_budget: ContextVar[_Budget | None] = ContextVar("budget", default=None)
# Workers outlive a command, so that the next one in a notebook or the workbench finds them ready.
_pools: dict[int, ProcessPoolExecutor] = {}
_pools_lock = Lock()


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None, checkpoints: Path | None = None) -> Iterator[None]:
    """Let `run_tasks` use `jobs` processes (default: all cores), or the Dask scheduler at an address.

    Finished tasks are kept in the folder `checkpoints`, so that an interrupted run resumes.
    """
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise InputError(f"`jobs` is the number of worker processes, from 1 to {MOST_JOBS}.")
    count = 1 if scheduler else joblib.effective_n_jobs(jobs or -1)
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_dask_client(scheduler))
            stack.enter_context(joblib.parallel_config(backend="dask"))
        stack.enter_context(_one_thread())
        stack.enter_context(_using(_Budget(count, bool(scheduler), checkpoints)))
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
    waiting: list[_Call] = [(index, function, task) for index, task in enumerate(tasks) if index not in results]
    with closing(_on_cluster(waiting) if budget.cluster else _on_this_machine(waiting, budget.jobs)) as finished:
        for index, result in finished:
            results[index] = result
            if file := files[index]:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.with_suffix(".part").write_bytes(pickle.dumps(result))
                file.with_suffix(".part").replace(file)
            if label:
                report_progress(label, len(results), len(tasks))
            stop_if_cancelled()
    return [results[index] for index in range(len(tasks))]


def start_workers(module: str) -> None:
    """Have the default workers load `module` now, so that they are ready when this process has loaded it too."""
    jobs = joblib.effective_n_jobs(-1)
    for _ in range(min(jobs - 1, MOST_STARTED_EARLY)):
        _submit(jobs, _load, module)


def _load(module: str) -> None:
    import_module(module)


def start_task(function: Callable[..., Outcome], *arguments: Any) -> Callable[[], Outcome]:
    """Start a task in a worker, and return the call that waits for it. Without a worker, that call does the work."""
    budget = _budget.get()
    if budget is None or budget.jobs == 1:
        return partial(function, *arguments)
    return _submit(budget.jobs, function, *arguments).result


def _on_cluster(calls: list[_Call]) -> Generator[tuple[int, Any], None, None]:
    yield from joblib.Parallel(-1, return_as="generator_unordered")(joblib.delayed(_run_one)(*call) for call in calls)


def _on_this_machine(calls: list[_Call], jobs: int) -> Generator[tuple[int, Any], None, None]:
    """Yield each result. This process takes tasks too, since a worker needs seconds to load its libraries."""
    if jobs == 1:
        yield from starmap(_run_one, calls)
        return
    waiting, finished = deque(calls), SimpleQueue[Future[tuple[int, Any]]]()
    for _ in range(min(jobs, len(calls)) - 1):
        Thread(target=_feed_worker, args=(jobs, calls[0][1], waiting, finished), daemon=True).start()
    try:
        for _ in calls:
            if finished.empty() and (call := _next(waiting)):
                with silenced():  # as in a worker, so that it does not matter who took the task
                    result = _run_one(*call)
            else:
                result = finished.get().result()
            yield result
    except BaseException:
        waiting.clear()
        _stop_workers(jobs)
        raise


def _feed_worker(jobs: int, function: object, waiting: deque[_Call], finished: SimpleQueue[Future[Any]]) -> None:
    """Give a worker one task after another, but none until it is free and has loaded the tasks' function."""
    try:
        _submit(jobs, callable, function).result()
        while call := _next(waiting):
            future = _submit(jobs, _run_one, *call)
            future.result()
            finished.put(future)
    except BaseException as error:
        failed = Future[Any]()
        failed.set_exception(error)
        finished.put(failed)


def _next(waiting: deque[_Call]) -> _Call | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _submit(jobs: int, function: Callable[..., Outcome], *arguments: Any) -> Future[Outcome]:
    with _pools_lock:
        if jobs not in _pools:
            # Searching the libraries' objects for garbage as they load would slow a worker's start.
            _pools[jobs] = ProcessPoolExecutor(
                jobs - 1, timeout=IDLE_SECONDS, initializer=gc.set_threshold, initargs=(50_000,), env=_ONE_THREAD
            )
        try:
            return _pools[jobs].submit(function, *arguments)
        except BrokenProcessPool:  # a worker was killed while it was idle
            del _pools[jobs]
    return _submit(jobs, function, *arguments)


def _stop_workers(jobs: int) -> None:
    with _pools_lock:
        if pool := _pools.pop(jobs, None):
            pool.shutdown(wait=False, kill_workers=True)


def _checkpoint(folder: Path | None, function: Callable[..., Any], task: tuple[Any, ...]) -> Path | None:
    """The name depends on the machine and the place too: checkpoints are pickles, so a copied one must never load."""
    if folder is None:
        return None
    return folder / str(joblib.hash((function, task, _version(), platform.node(), str(folder.resolve()))))


@cache
def _version() -> str:
    return version("nearfield")


def _run_one(index: int, function: Callable[..., Outcome], task: tuple[Any, ...]) -> tuple[int, Outcome]:
    with _one_thread(), _using(None):
        return index, function(*task)


def _one_thread() -> AbstractContextManager[Any]:
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _thread_pools(imported_modules: int) -> ThreadpoolController:
    """The search for libraries takes longer than a small task, so it is repeated only after an import."""
    return ThreadpoolController()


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
