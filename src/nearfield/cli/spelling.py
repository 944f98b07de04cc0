"""Settings as the command line spells them. Everywhere else, a message names one as `its_name` or `its_name=value`."""

import re

from nearfield.options import Option

_SETTING = re.compile(r'`(\w+)(?:="?([^`"]*)"?)?`')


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

    return _SETTING.sub(typed, text)
