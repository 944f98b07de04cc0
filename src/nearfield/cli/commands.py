"""One command of the command line, made from a public function."""

import inspect
from pathlib import Path
from typing import Any, get_args

import click

from nearfield.api.commands import function_of
from nearfield.cli.terminal import print_answer
from nearfield.errors import InputError
from nearfield.options import Option, options_of
from nearfield.spelling import in_flags, spellings

_TYPES = {"integer": int, "number": float}
_AS_JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print the whole result as JSON.")


def build_command(words: str, summary: str) -> click.Command:
    from nearfield.results import Result

    function = function_of(words)
    options = options_of(function)

    def run(as_json: bool = False, **typed: Any) -> None:
        click.get_current_context().obj = options
        try:
            given = _values(options, typed)
            places = {option.about.place: option.name for option in options}
            if "new folder" in places and places["new folder"] not in given:
                given[places["new folder"]] = _new_folder(words, given)
            answer = function(**given)
        except InputError as error:
            raise click.ClickException(in_flags(str(error), options)) from None
        print_answer(answer, as_json, table_written=places.get("out file") in given)

    returned = inspect.signature(function).return_annotation
    parameters = [_parameter(option, options) for option in options]
    if all(inspect.isclass(each) and issubclass(each, Result) for each in get_args(returned) or [returned]):
        parameters.append(_AS_JSON)
    described = [f"{_form(x)}: {in_flags(x.about.text, options)}" for x in options if x.about.argument]
    return click.Command(words, callback=run, params=parameters, help="\n\n".join([summary, *described]))


def _parameter(option: Option, options: list[Option]) -> click.Parameter:
    about, kind = option.about, _TYPES.get(option.kind, str)
    if about.argument:
        form = _form(option) if option.required else f"[{_form(option)}]"
        count = -1 if about.repeat else 1
        return click.Argument([option.name.lower()], option.required, nargs=count, metavar=form, type=kind)
    names, text = [*spellings(option), option.name.lower()], in_flags(about.text, options)
    if option.kind == "flag":
        return click.Option(names, is_flag=True, default=None, help=text)
    if option.default not in (None, (), []):
        text += f" [default: {option.default}]"
    if option.name == "seed":
        kind = click.IntRange(min=0)  # type: ignore[assignment]
    # Every option is collected as often as it was typed, since otherwise the last would silently win.
    return click.Option(names, multiple=True, required=option.required, type=kind, metavar=_form(option), help=text)


def _form(option: Option) -> str:
    return option.about.form or "|".join(option.choices) or "X"


def _values(options: list[Option], typed: dict[str, Any]) -> dict[str, Any]:
    """Return the values of the options that were typed. The others keep the function's defaults."""
    values = {}
    for option in options:
        texts = typed[option.name.lower()]
        texts = texts if isinstance(texts, tuple) else () if texts is None else (texts,)
        if len(set(texts)) > 1 and not option.about.repeat and option.kind != "names":
            raise InputError(f"`{option.name}` is given as {texts[0]} and as {texts[1]}. Give it once.")
        if texts:
            values[option.name] = option.read(texts)
    return values


def _new_folder(words: str, given: dict[str, Any]) -> Path:
    """Return the name of a folder that holds no earlier results, so that the default never replaces any."""
    stem = Path(given["table"]).stem if words.startswith("fit ") else words
    if given.get("name", "glass") != "glass":
        stem += f"-{given['name']}"
    folder, number = Path(f"nearfield-{stem}"), 1
    while any(folder.glob("[!.]*")):
        number += 1
        folder = Path(f"nearfield-{stem}-{number}")
    return folder
