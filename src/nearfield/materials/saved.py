"""Finding a model by what the user calls it: a file, a folder, or the name of a built-in one."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, TypeVar

import numpy as np

from nearfield.errors import InputError
from nearfield.materials.format_1 import migrate_model
from nearfield.materials.registry import MATERIALS, find_material
from nearfield.model.model import Model
from nearfield.model.schema import Part
from nearfield.model.storage import FILE_NAME, read_model, write_model
from nearfield.options import BUILT_IN_NAME, About
from nearfield.provenance import record_file, record_model
from nearfield.tables import read_toml, split_header
from nearfield.tables.headers import header_key

INDEX = "targets.toml"
Choice = TypeVar("Choice")
ModelSource = str | Path | Model | Mapping[str, Model]
ModelArgument = Annotated[
    ModelSource,
    About("A study's folder, a model.nearfield file, or a built-in model.", "MODEL", "model", argument=True),
]


def load_models(model: ModelSource) -> dict[str, Model]:
    """Return the models of a study of several targets, by each target as it was typed; or else one model, under ""."""
    if isinstance(model, Mapping):
        return {target: _recorded(each) for target, each in model.items()}
    files = _files_by_target(model)
    return {target: _read(file) for target, file in files.items()} if files else {"": load_model(model)}


def _files_by_target(model: ModelSource) -> dict[str, Path]:
    if not isinstance(model, str | PathLike) or not (Path(model) / INDEX).is_file():
        return {}
    from nearfield.study.several import TargetIndex

    folders = read_toml(Path(model) / INDEX, TargetIndex).folders
    return {target: Path(model) / folder / FILE_NAME for target, folder in folders.items()}


def _chosen(by_target: Mapping[str, Choice], target: str | None, name: str) -> Choice:
    spellings = {header_key(text): key for key in by_target for text in (split_header(key)[0], key)}
    if header_key(target or "") not in spellings:
        remedy = f'None is called "{target}".' if target else "Name one with `target`, or give its own folder."
        raise InputError(f"{name}: has models of {', '.join(by_target)}. {remedy}")
    return by_target[spellings[header_key(target or "")]]


def load_model(model: ModelSource, target: str | None = None) -> Model:
    """Return a built-in model, or open a saved one and check that it still gives the answers that it did.

    `target` chooses among the models of a study of several targets.
    """
    if isinstance(model, Mapping):
        return _recorded(_chosen(model, target, "The study"))
    if files := _files_by_target(model):
        return _read(_chosen(files, target, str(model)))
    loaded = _one_model(model)
    return _chosen({loaded.target.title: loaded}, target, str(model)) if target else loaded


def starting_model(start_from: object) -> Model | None:
    """Return the model that a study's `start_from` names, if it names one."""
    return None if start_from is None or str(start_from).lower() == "none" else load_model(str(start_from))


def _one_model(model: str | Path | Model) -> Model:
    if isinstance(model, Model):
        return _recorded(model)
    if (path := model_path(model)) is not None:
        return _read(path)
    names = []
    for material in map(find_material, MATERIALS):
        if str(model).lower() in material.built_in_names():
            return _recorded(material.built_in(str(model).lower()))
        names += material.built_in_names()
    raise InputError(f'There is no built-in model "{model}". Choose from: {", ".join(names)}.')


def model_path(model: ModelSource, folder: Path = Path()) -> Path | None:
    """Return the file behind a model that was given as that file or as its folder, counting from `folder`."""
    if isinstance(model, Model | Mapping):
        return None
    if not isinstance(model, str | PathLike):
        raise InputError(f"A {type(model).__name__} is not a model. Give `study.model`, a model's file or its folder.")
    path = folder / model
    if BUILT_IN_NAME.fullmatch(str(model)) and not path.exists():
        return None
    return path / FILE_NAME if path.is_dir() and not (path / INDEX).is_file() else path


def save_model(model: Model, path: Path, examples: np.ndarray) -> None:
    """Write the model, and its answers for a few of the feature rows `examples`."""
    write_model(model, path, examples, _stored_parts)


def _read(path: Path) -> Model:
    record_file(path)
    return _recorded(read_model(path, _stored_parts, migrate_model))


def _recorded(model: Model) -> Model:
    rows = f", fitted on {len(model.evidence.data):,} rows" if model.evidence else ""
    record_model(f"{model.target.title}: {model.name}{rows}{', simulated' if model.simulated else ''}")
    return model


def _stored_parts(material: str) -> Sequence[Part]:
    return find_material(material).stored_parts
