"""How a public function describes its parameters, so that the command line and the workbench are made from it."""

import csv
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class About:
    """Describes a parameter: `Annotated[int, About("The number of folds.", "N")]`.

    `form` shows what to type. A `place` says what kind of file or folder is named. An `argument` is typed without
    its name. `parse` turns typed text into the value; with `repeat`, it gets the list of texts. `spellings` replace
    the usual option, as in ("--pH", "--ph").
    """

    text: str
    form: str | None = None
    place: Literal["table", "model", "toml", "out file", "out folder", "new folder"] | None = None
    argument: bool = False
    repeat: bool = False
    parse: Callable[[Any], Any] | None = None
    spellings: tuple[str, ...] = ()


# One letter before the colon would be a Windows drive.
BUILT_IN_NAME = re.compile(r"[a-z]{2,}:[\w -]+", re.IGNORECASE)

TableSource = Union[str, Path, "pd.DataFrame"]
TomlSource = str | Path | Mapping[str, Any]

TableArgument = Annotated[TableSource, About("A CSV file or an Excel workbook.", "TABLE", "table", argument=True)]
Sheet = Annotated[str | None, About("The workbook's sheet, where several could be meant.", "NAME")]
GivenBasis = Annotated[Literal["wt", "mol"] | None, About("How compositions are given, unless the headers say.")]
CompositionSet = Annotated[
    str | None,
    About("Where each oxide has several columns, the word that marks those to read, such as analysed.", "WORD"),
]
Level = Annotated[float, About("The probability that each interval holds its value.", "P")]
OutFile = Annotated[str | Path | None, About("Write the table here, as .csv or .xlsx.", "FILE", "out file")]
OutFolder = Annotated[str | Path | None, About("Also write a report, tables and figures here.", "DIR", "out folder")]
NewFolder = Annotated[
    str | Path | None, About("The folder for the outputs. By default, a new one.", "DIR", "new folder")
]
Figures = Annotated[Literal["svg", "pdf", "none"], About("The format of the exported figures.")]
Seed = Annotated[int, About("The seed of every random choice.", "N")]
Jobs = Annotated[int | None, About("Worker processes. By default, one per core.", "N")]
Scheduler = Annotated[str | None, About("Run on the Dask cluster at this address.", "ADDRESS")]

Kind = Literal["flag", "integer", "number", "names", "text"]


@dataclass(frozen=True)
class Option:
    """One parameter of a public function. `choices` are the only texts that it takes, if it has any."""

    name: str
    about: About
    kind: Kind
    choices: tuple[str, ...]
    default: Any
    required: bool

    def read(self, texts: Sequence[Any]) -> Any:
        """Return the value of what was typed, which is one text unless the option may be repeated."""
        if self.about.parse:
            return self.about.parse(list(texts) if self.about.repeat else texts[0])
        if self.about.repeat:
            return list(texts)
        return [name for text in texts for name in split_names(text)] if self.kind == "names" else texts[0]


def options_of(function: Callable[..., Any]) -> list[Option]:
    """Return the parameters that have an `About`. Any others are for Python alone."""
    options = []
    for name, parameter in inspect.signature(function).parameters.items():
        for about in (x for x in getattr(parameter.annotation, "__metadata__", ()) if isinstance(x, About)):
            types, required = _alternatives(parameter.annotation), parameter.default is parameter.empty
            choices = tuple(choice for x in types if get_origin(x) is Literal for choice in get_args(x))
            options.append(
                Option(name, about, _kind(types), choices, None if required else parameter.default, required)
            )
    return options


def split_names(text: str) -> list[str]:
    """Split a list at its commas. A name with a comma in it goes in double quotes.

    >>> split_names('pH, "T (C, mean)"')
    ['pH', 'T (C, mean)']
    """
    return [name.strip() for row in csv.reader([text], skipinitialspace=True) for name in row if name.strip()]


def _alternatives(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [each for member in get_args(annotation) for each in _alternatives(member)]
    return [] if annotation is NoneType else [annotation]


def _kind(types: list[Any]) -> Kind:
    if any(get_origin(each) in (list, Sequence) for each in types):
        return "names"
    plain: dict[tuple[Any, ...], Kind] = {(bool,): "flag", (int,): "integer", (float,): "number"}
    return plain.get(tuple(types), "text")
