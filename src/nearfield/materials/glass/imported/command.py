"""A published mixture model, made into a saved model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import numpy as np

from nearfield.errors import InputError
from nearfield.files import output_file
from nearfield.materials.glass.imported.description import Publication
from nearfield.materials.glass.imported.file import published_model
from nearfield.materials.saved import save_model
from nearfield.model.model import Model
from nearfield.model.recheck import CHECKED_ROWS
from nearfield.model.storage import FILE_NAME
from nearfield.notices import command, report_progress, warn
from nearfield.options import About, NewFolder, TomlSource
from nearfield.tables import read_toml


@command
def import_model(
    description: Annotated[
        TomlSource, About("The description of the published model.", "MODEL.toml", "toml", argument=True)
    ],
    out: NewFolder = None,
) -> Model:
    """Return the model that a TOML file or a dict describes, and save it in the folder `out`."""
    publication = read_toml(description, Publication)
    folder = Path() if isinstance(description, Mapping) else Path(description).parent
    try:
        model = published_model(publication, folder)
    except InputError as error:
        raise error if isinstance(description, Mapping) else InputError(f"{description}: {error}") from None
    for caution in model.cautions:
        warn(caution)
    if publication.covariance and not publication.rmse:
        warn("Without an rmse, this model supports claims about the mean only, and predict gives no interval.")
    if out is not None:
        path = Path(out) if Path(out).suffix == Path(FILE_NAME).suffix else Path(out) / FILE_NAME
        if (path.parent / "study.toml").exists() and path.name == FILE_NAME:
            raise InputError(f"{out}: holds a fitted study, whose model would be overwritten. Choose another `out`.")
        ranges = model.applicability
        examples = np.random.default_rng(0).uniform(ranges.low, ranges.high, (CHECKED_ROWS, len(ranges.low)))
        with output_file(path, inputs=[description]) as scratch:
            save_model(model, scratch, model.space.from_shown(examples))
        report_progress(f"Wrote {path}")
    return model
