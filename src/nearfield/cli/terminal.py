"""What commands print: results on standard output; progress and notices on standard error."""

import logging
import sys
from typing import TYPE_CHECKING

import click

from nearfield.spelling import in_flags

if TYPE_CHECKING:
    import pandas as pd

# A table of more columns than a terminal holds, and of few rows, is printed on its side.
WIDEST, MOST_TURNED_ROWS = 20, 4
MOST_ROWS = 200
SECONDS_BETWEEN_COUNTS = 10


class _Messages(logging.Handler):
    """Progress rewrites one line on a terminal. In a log file, it prints a step's end, and now and then its count."""

    last_printed = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        text = _typed(record.getMessage())
        _, done, total = getattr(record, "progress", ("", 0, 0))
        if record.levelno >= logging.WARNING:
            print(f"Warning: {text}", file=sys.stderr, flush=True)
        elif total and sys.stderr.isatty():
            print(f"\r{text}", end="\n" if done == total else "", file=sys.stderr, flush=True)
        elif done == total or record.created - self.last_printed >= SECONDS_BETWEEN_COUNTS:
            print(text, file=sys.stderr, flush=True)
        else:
            return
        self.last_printed = record.created


def show_messages() -> None:
    """Send the package's log to standard error, and write UTF-8 whatever the system's default."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8")
    log = logging.getLogger("nearfield")
    log.handlers = [_Messages()]
    log.setLevel(logging.INFO)


def print_answer(answer: object, as_json: bool, table_written: bool) -> None:
    """Print what a public function returned. Where that is a table, its summary goes beside the notices."""
    import pandas as pd

    from nearfield.results import Result

    if isinstance(answer, pd.DataFrame) and not table_written:
        _print_table(answer)
    if not isinstance(answer, Result):
        return
    if as_json:
        print(answer.to_json())
    elif (table := answer.piped_table) is None:
        print(_typed(str(answer)))
    else:
        if not table_written:
            _print_table(table)
        print(*map(_typed, answer.summary), sep="\n", file=sys.stderr)


def _print_table(frame: "pd.DataFrame") -> None:
    """Print aligned columns on a terminal, and CSV when piped."""
    from nearfield.tables import write_csv

    if sys.stdout.isatty():
        shown = (
            frame.head(MOST_ROWS)
            .astype(object)
            .map(lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell, "ignore")
        )
        wide = len(frame) <= MOST_TURNED_ROWS and len(frame.columns) > WIDEST
        print(shown.T.to_string(header=False, na_rep="") if wide else shown.to_string(index=False, na_rep=""))
        if len(frame) > MOST_ROWS:
            print(f"... and {len(frame) - MOST_ROWS:,} more rows. Write them all with --out, or pipe them.")
    else:
        write_csv(frame, sys.stdout)


def _typed(text: str) -> str:
    context = click.get_current_context(silent=True)
    return in_flags(text, context.obj if context and context.obj else [])
