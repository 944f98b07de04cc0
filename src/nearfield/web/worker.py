"""One command of the workbench, as its own process: `python -m nearfield.web.worker RECORD`."""

import json
import multiprocessing
import os
import shutil
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from nearfield.api.commands import function_of
from nearfield.errors import Cancelled, InputError
from nearfield.files import REPORT
from nearfield.notices import Progress, watching
from nearfield.options import Option, options_of
from nearfield.web.runs import Run
from nearfield.web.workspace import ANSWER, replace_text

SECONDS_BETWEEN_REPORTS = 0.25
# A command stops by itself between two tasks. If its task is longer than this, its process is ended.
SECONDS_TO_STOP = 2


class _Reporter(threading.Thread):
    """Keeps the run's record fresh, and passes on a request to cancel."""

    def __init__(self, run: Run) -> None:
        super().__init__(daemon=True)
        self.record, self.progress = run, Progress("Starting")
        self.cancel, self.done = threading.Event(), threading.Event()

    def hear(self, progress: Progress) -> None:
        self.progress = progress

    def run(self) -> None:
        while not self.done.wait(SECONDS_BETWEEN_REPORTS):
            # Windows cannot replace a file while it is being read. The next report will do.
            with suppress(PermissionError):
                self.record.tell("running", progress=self.progress)
            if self.record.is_cancelled:
                self.cancel.set()
                if not self.done.wait(SECONDS_TO_STOP):
                    self._end_the_process()
                return

    def _end_the_process(self) -> None:
        """An exception would not do: raised inside a library's callback, it is lost or corrupts memory."""
        for child in multiprocessing.active_children():
            child.kill()
        _give_up(self.record)
        os._exit(1)


def perform(run: Run) -> None:
    reporter = _Reporter(run)
    reporter.start()
    try:
        try:
            function = function_of(run.words)
            given = {x.name: _value(x, run.typed[x.name]) for x in options_of(function) if x.name in run.typed}
            with watching(reporter.hear, reporter.cancel):
                answer = function(**given)
            _keep(answer, run)
        finally:
            reporter.done.set()
            reporter.join()
    except Cancelled:
        _give_up(run)
    except (InputError, OSError) as error:
        run.tell("failed", error=str(error))
    except Exception as error:
        traceback.print_exc()
        log = (run.record / "log.txt").relative_to(Path.cwd())
        run.tell("failed", error=f"nearfield has a fault here ({error!r}). The details are in {log}.")
    else:
        run.tell("finished")


def _give_up(run: Run) -> None:
    """The next run gets a new folder, so it would never resume from the hidden, unfinished work in this one."""
    for unfinished in Path(run.out).glob(".*/"):
        shutil.rmtree(unfinished, ignore_errors=True)
    with suppress(OSError):
        Path(run.out).rmdir()
    run.tell("cancelled")


def _value(option: Option, texts: list[Any]) -> Any:
    convert = {"integer": int, "number": float}.get(option.kind)
    try:
        return option.read([convert(text) for text in texts] if convert else texts)
    except InputError:
        raise
    except ValueError:
        wanted = "a whole number" if option.kind == "integer" else "a number, with a decimal point and no unit"
        raise InputError(f'`{option.name}` is "{texts[0]}". Give {wanted}.') from None


def _keep(answer: Any, run: Run) -> None:
    """Leave the command, and what it would have printed, beside its outputs."""
    from nearfield.results import Result
    from nearfield.tables import write_csv

    out, is_result = Path(run.out), isinstance(answer, Result)
    out.mkdir(exist_ok=True)
    if is_result and not (out / REPORT).exists():
        written = any(out.glob("*.csv"))
        for name, table in answer.tables.items():
            if len(table) and not (written and table.equals(answer.piped_table)):
                (out / "tables").mkdir(exist_ok=True)
                write_csv(table, out / "tables" / f"{name}.csv")
    notices = answer.notices if is_result else getattr(answer, "attrs", {}).get("notices", [])
    said = {"summary": answer.summary if is_result else [], "notices": [[x.kind, x.text] for x in notices]}
    replace_text(out / "command.txt", f"{run.command}\n")
    replace_text(out / ANSWER, json.dumps({"words": run.words, "typed": run.typed} | said, indent=1))


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)  # The sliders come first.
    perform(Run.at(Path(sys.argv[1])))
