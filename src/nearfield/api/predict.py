"""Predictions from a saved model."""

from pathlib import Path

import pandas as pd

from nearfield.materials.saved import ModelArgument, load_model, model_path
from nearfield.model.model import Model
from nearfield.model.reader import Rows
from nearfield.notices import command, warn
from nearfield.options import (
    GivenBasis,
    Level,
    OutFile,
    Sheet,
    TableArgument,
)
from nearfield.parallel import workers
from nearfield.tables import Table, read_table
from nearfield.tables.answers import with_results


@command
def predict(
    model: ModelArgument,
    table: TableArgument,
    *,
    basis: GivenBasis = None,
    level: Level = 0.9,
    sheet: Sheet = None,
    out: OutFile = None,
) -> pd.DataFrame:
    """Return the table with `predicted`, `lower`, `upper`, `in_domain`, `nearest_row` and `note` added.

    The interval holds a new measurement, from a source that is not in the model's table, with probability `level`.
    """
    loaded, source, rows = read_for_model(model, table, basis, sheet)
    with workers(1):
        predictions = loaded.predict(rows, level)
    if outside := int((~predictions["in_domain"]).sum()):
        warn(f"{outside} of {len(source)} rows are outside the model's domain. The column note says why.")
    return with_results(source, predictions, out, inputs=[table, model_path(model)])


def read_for_model(
    model: str | Path | Model, table: str | Path | pd.DataFrame, basis: str | None, sheet: str | None
) -> tuple[Model, Table, Rows]:
    """Load a model, pass on its cautions, and read a table's features for it."""
    loaded = load_model(model)
    for caution in loaded.cautions:
        warn(caution)
    source = read_table(table, sheet=sheet, known=loaded.reader.knows)
    return loaded, source, loaded.reader.read(source, basis)
