"""Settings as the command line spells them. Everywhere else, a message names one as `its_name` or `its_name=value`."""

import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence

from nearfield.options import Option

SETTING = re.compile(r'`(\w+)(?:="?([^`"]*)"?)?`')


def spellings(option: Option) -> list[str]:
    """Return the option's names, with a flag's opposite after a slash."""
    return list(option.about.spellings) or [f"--{option.name.replace('_', '-')}"]


def in_flags(text: str, options: list[Option]) -> str:
    """Return a message in which the command's own settings are written as they would be typed."""
    flags = {option.name: spellings(option)[0] for option in options if not option.about.argument}

    def typed(setting: re.Match[str]) -> str:
        name, value = setting.groups()
        if name not in flags:
            return setting[0]
        flag, _, opposite = flags[name].partition("/")
        if value == "False" and opposite:
            return opposite
        return flag if value in (None, "True") else f"{flag} {value}"

    return SETTING.sub(typed, text)


def command_line(words: str, options: list[Option], typed: Mapping[str, Sequence[str | bool]]) -> str:
    """Return the command that gives each option the texts `typed` for it. A flag has True or False for its text."""
    arguments, flags = [], []
    for option in options:
        flag, _, opposite = spellings(option)[0].partition("/")
        for text in typed.get(option.name, ()):
            if option.about.argument:
                arguments.append(str(text))
            elif isinstance(text, bool):
                flags.append(flag if text else opposite)
            else:
                flags += [flag, text]
    parts = [*flags, "--", *arguments] if any(text.startswith("-") for text in arguments) else [*arguments, *flags]
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(["nearfield", *words.split(), *parts])
