"""Each command's `--help`, kept as text, since reading its function's signature takes a second of imports.

After a change to a command's options, write the texts again: python -m nearfield.cli.help_texts
"""

import tomllib
from pathlib import Path

import click

from nearfield.api.commands import summaries
from nearfield.cli.commands import build_command

FILE = Path(__file__).with_suffix(".toml")
WIDTH = 78


def stored_texts() -> dict[str, str]:
    return tomllib.loads(FILE.read_text(encoding="utf-8"))


def current_texts() -> dict[str, str]:
    texts = {}
    for words, summary in summaries().items():
        command = build_command(words, summary)
        texts[words] = click.Context(command, info_name=f"nearfield {words}", terminal_width=WIDTH).get_help()
    return texts


if __name__ == "__main__":
    import tomli_w

    heading = "# Made from the functions' signatures by: python -m nearfield.cli.help_texts\n"
    FILE.write_text(heading + tomli_w.dumps(current_texts(), multiline_strings=True), encoding="utf-8")
