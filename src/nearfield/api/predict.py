"""Predictions from a saved model."""

from contextlib import AbstractContextManager
from typing import Annotated

import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.saved import ModelArgument, ModelSource, load_model, load_models, model_path
from nearfield.model.model import Model
from nearfield.model.reader import Rows
from nearfield.notices import command, note, warn
from nearfield.options import About, CompositionSet, GivenBasis, Jobs, Level, OutFile, Sheet, TableArgument, TableSource
from nearfield.parallel import workers
from nearfield.study.identity import is_headed_as_name
from nearfield.tables import Table, read_table, split_header
from nearfield.tables.answers import with_results
from nearfield.tables.table import quoted

# A worker takes a second to start, in which this process predicts about as many rows.
MOST_ROWS_ALONE = 60_000

OwnSource = Annotated[
    str | None, About("Predict for this source of the model's table. By default, for a new laboratory.", "NAME")
]


@command
def predict(
    model: ModelArgument,
    table: TableArgument,
    *,
    basis: GivenBasis = None,
    composition: CompositionSet = None,
    level: Level = 0.9,
    source: OwnSource = None,
    sheet: Sheet = None,
    out: OutFile = None,
    jobs: Jobs = None,
) -> pd.DataFrame:
    """Return the table with `predicted`, `lower`, `upper`, `in_domain`, the closest measured row and `note` added.

    The interval holds a new measurement with probability `level`. That measurement is by a laboratory that is not in
    the model's table, unless `source` names one that is. The closest measured row is given as `nearest_row`,
    `nearest_name` and `nearest_value`. A study of several targets gives them all for each, after the target's name.
    """
    models = {name: as_asked(each, basis, composition, source) for name, each in load_models(model).items()}
    given = _read(table, list(models.values()), sheet, composition)
    used, answers = [], []
    for name, loaded in _answerable(models, given).items():
        rows, prefix = loaded.reader.read(given, basis), f"{name} " if name else ""
        for caution in loaded.cautions:
            shared = all(caution in other.cautions for other in models.values())
            warn(caution if shared else f"{name}: {caution}")
        with workers_for(given, jobs):
            predictions = loaded.predict(rows, level)
        if outside := int((~predictions["in_domain"]).sum()):
            domain = f"the domain of {name}" if name else "the model's domain"
            warn(f"{outside} of {len(given)} rows are outside {domain}. The column {prefix}note says why.")
        used += used_columns(loaded, given, rows)
        answers.append(predictions.add_prefix(prefix))
    note_unused(given, used)
    return with_results(given, pd.concat(answers, axis=1), out, inputs=[table, model_path(model)])


def workers_for(table: Table, jobs: int | None) -> AbstractContextManager[None]:
    return workers(1 if jobs is None and len(table) <= MOST_ROWS_ALONE else jobs)


def read_for_model(
    model: ModelSource,
    table: TableSource,
    basis: str | None,
    sheet: str | None,
    source: str | None = None,
    composition: str | None = None,
) -> tuple[Model, Table, Rows]:
    """Load a model, for one `source` if that is given, pass on its cautions, and read a table's features for it."""
    loaded = as_asked(load_model(model), basis, composition, source)
    for caution in loaded.cautions:
        warn(caution)
    given = _read(table, [loaded], sheet, composition)
    rows = loaded.reader.read(given, basis)
    note_unused(given, used_columns(loaded, given, rows))
    return loaded, given, rows


def _read(table: TableSource, models: list[Model], sheet: str | None, composition: str | None) -> Table:
    def known(text: str) -> bool:
        return any(model.reader.knows(text) for model in models)

    return read_table(table, sheet=sheet, known=known, every_row=True, column_set=composition)


def as_asked(model: Model, basis: str | None, composition: str | None, source: str | None) -> Model:
    """Return the model for this `source`, and refuse the settings that mean nothing to it."""
    has_composition = any(model.space.shown_units[column] for column in model.space.columns("fraction"))
    for name, value in (("basis", basis), ("composition", composition)):
        if value is not None and not has_composition:
            raise InputError(f"The model of {model.target.title} has no composition. Leave out `{name}`.")
    if basis not in (None, "wt", "mol"):
        raise InputError(f'"{basis}" is not a basis. Give `basis=wt` or `basis=mol`.')
    return model if source is None else model.for_source(source)


def _answerable(models: dict[str, Model], table: Table) -> dict[str, Model]:
    """Of several models, pass over one that needs a condition which the table lacks, as long as another answers."""
    lacking = {name: _lacking_conditions(model, table) for name, model in models.items()}
    if all(lacking.values()):
        return models
    for name, columns in lacking.items():
        if columns:
            warn(f"{name} is not predicted, since the table has no column {quoted(columns)}.", file=table.name)
    return {name: model for name, model in models.items() if not lacking[name]}


def _lacking_conditions(model: Model, table: Table) -> list[str]:
    conditions = [x.name for x in model.space.features if x.kind != "fraction" and model.space.columns("fraction")]
    return [name for name in conditions if not (table.find(name) or table.find(split_header(name)[0]))]


def used_columns(model: Model, table: Table, rows: Rows) -> list[str]:
    return rows.columns or [column for column in table.columns if model.reader.knows(column)]


def note_unused(table: Table, used: list[str]) -> None:
    """List the columns that the answers owe nothing to. One headed as the rows' names goes without saying."""
    if unused := table.unused([*used, *filter(is_headed_as_name, table.columns)]):
        note(f"Not used by the model: {quoted(unused)}.", file=table.name)
