"""Finding a model by what the user calls it: a file, a folder, or the name of a built-in one."""

import re
from os import PathLike
from pathlib import Path
from typing import Annotated

from nearfield.errors import InputError
from nearfield.materials.registry import MATERIALS, find_material
from nearfield.model.model import Model
from nearfield.model.storage import FILE_NAME, read_model
from nearfield.options import About

ModelSource = str | Path | Model
ModelArgument = Annotated[
    ModelSource,
    About("A study's folder, a model.nearfield file, or a built-in model.", "MODEL", "model", argument=True),
]
# One letter before the colon would be a Windows drive.
_BUILT_IN = re.compile(r"[a-z]{2,}:[\w -]+", re.IGNORECASE)


def load_model(model: ModelSource) -> Model:
    """Return a built-in model, or open a saved one and check that it still gives the answers that it did."""
    if isinstance(model, Model):
        return model
    if (path := model_path(model)) is not None:
        return read_model(path)
    names = []
    for material in map(find_material, MATERIALS):
        if str(model).lower() in material.built_in_names():
            return material.built_in(str(model).lower())
        names += material.built_in_names()
    raise InputError(f'There is no built-in model "{model}". Choose from: {", ".join(names)}.')


def model_path(model: ModelSource, folder: Path = Path()) -> Path | None:
    """Return the file behind a model that was given as that file or as its folder, counting from `folder`."""
    if isinstance(model, Model):
        return None
    if not isinstance(model, str | PathLike):
        raise InputError(f"A {type(model).__name__} is not a model. Give `study.model`, a model's file or its folder.")
    path = folder / model
    if _BUILT_IN.fullmatch(str(model)) and not path.exists():
        return None
    return path / FILE_NAME if path.is_dir() else path
