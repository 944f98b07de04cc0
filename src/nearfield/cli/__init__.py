"""The command line: a thin face on the public functions, whose signatures give its options."""

import atexit
import errno
import gc
import sys

import click

from nearfield.api.commands import GROUPS, summaries
from nearfield.cli.commands import build_command
from nearfield.cli.terminal import show_messages
from nearfield.web.command import open_workbench

INTERRUPTED = 130
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Commands(click.Group):
    """Builds only the command that was typed, so that listing them all imports none."""

    def __init__(self, words: str, text: str, epilog: str | None = None) -> None:
        super().__init__(words, help=text, epilog=epilog, no_args_is_help=True)
        self.prefix = f"{words} " if words else ""

    def _listed(self) -> dict[str, str]:
        every = {
            words.removeprefix(self.prefix): text
            for words, text in (summaries() | {"open": str(open_workbench.help)}).items()
            if words.startswith(self.prefix)
        }
        return {words.split()[0]: GROUPS[words.split()[0]] if " " in words else text for words, text in every.items()}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._listed())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._listed():
            return None
        words, text = self.prefix + cmd_name, self._listed()[cmd_name]
        if words == "open":
            return open_workbench
        return _Commands(words, text) if words in GROUPS else build_command(words, text)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[1:] == ["--help"]:
            from nearfield.cli.help_texts import stored_texts

            if text := stored_texts().get(self.prefix + args[0]):
                click.echo(text)
                ctx.exit()
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(self._listed().items()))


def _start_workers(words: list[str]) -> None:
    """A study's workers load their libraries while this process loads its own, unless there may be no workers."""
    chosen = any(word.startswith(("--jobs", "--scheduler", "--help")) for word in words)
    if words[:1] in (["fit"], ["run"], ["demo"], ["explain"]) and not chosen:
        from nearfield.parallel import start_workers

        start_workers("nearfield.api.explain" if words[0] == "explain" else "nearfield.api.study")


def main() -> None:
    """Run the command line, ending bad input and failed writes with a message instead of a traceback."""
    # Searching the libraries' objects for garbage, as they load and at exit, would slow every short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    show_messages()
    _start_workers(sys.argv[1:])
    app = _Commands(
        "",
        "Models of nuclear-waste glass and bentonite barriers, from a table of experiments.",
        "Start with `nearfield demo`, then `nearfield fit glass --help`.",
    )
    click.version_option(package_name="nearfield", message="nearfield %(version)s")(app)
    try:
        sys.exit(app.main(prog_name="nearfield", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        print("Interrupted. No output was changed. A study resumes if you repeat the command.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        remedy = " Free some space, or choose another --out." if error.errno in _DISK_FULL else ""
        print(f"Error: {place}{error.strerror or error}.{remedy}", file=sys.stderr)
        sys.exit(2)
