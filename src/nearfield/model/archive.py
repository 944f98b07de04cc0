"""Objects as data: a zip of JSON, NumPy arrays and raw bytes. Nothing in it is code, and nothing is pickled."""

import dataclasses
import json
import math
from importlib import import_module
from typing import Any
from zipfile import ZipFile

import numpy as np

Classes = dict[str, str]
"""The classes that may be stored: each one's name, which is part of the format, and its module."""


def write_object(archive: ZipFile, name: str, value: object, classes: Classes) -> None:
    """Write `value` as the JSON entry `name`, with its arrays and bytes as entries of their own."""
    written: dict[int, tuple[object, dict[str, str]]] = {}

    def entry(value: np.ndarray | bytes) -> dict[str, str]:
        if id(value) not in written:
            kind, path = (
                ("bytes", f"data/{len(written)}.bin")
                if isinstance(value, bytes)
                else ("array", f"data/{len(written)}.npy")
            )
            with archive.open(path, "w", force_zip64=True) as stream:
                if isinstance(value, bytes):
                    stream.write(value)
                else:
                    np.save(stream, value, allow_pickle=False)
            written[id(value)] = (value, {kind: path})
        return written[id(value)][1]

    def plain(value: Any) -> Any:
        match value:
            case np.generic():
                return plain(value.item())
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | bool() | int() | float() | str():
                return value
            case np.ndarray() | bytes():
                return entry(value)
            case list() | tuple():
                return [plain(item) for item in value]
            case dict():
                return {"dict": {key: plain(item) for key, item in value.items()}}
        if classes.get(type(value).__name__) != type(value).__module__:
            raise TypeError(f"{type(value)} is not among the classes that can be saved")
        if dataclasses.is_dataclass(value):
            arguments, fitted = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}, {}
        else:
            arguments = value.get_params(deep=False)
            fitted = {key: item for key, item in vars(value).items() if _is_fitted_attribute(key)}
        return {"class": type(value).__name__, "arguments": plain(arguments), "fitted": plain(fitted)}

    archive.writestr(name, json.dumps(plain(value), allow_nan=False))


def read_object(archive: ZipFile, name: str, classes: Classes) -> Any:
    """Invert `write_object`."""

    def revive(value: Any) -> Any:
        match value:
            case list():
                return [revive(item) for item in value]
            case {"float": text}:
                return float(text)
            case {"array": path}:
                with archive.open(path) as stream:
                    return np.lib.format.read_array(stream, allow_pickle=False)
            case {"bytes": path}:
                return archive.read(path)
            case {"dict": items}:
                return {key: revive(item) for key, item in items.items()}
            case {"class": class_name, "arguments": arguments, "fitted": fitted}:
                arguments["dict"].pop("findings", None)
                built = getattr(import_module(classes[class_name]), class_name)(**revive(arguments))
                vars(built).update({key: item for key, item in revive(fitted).items() if _is_fitted_attribute(key)})
                return built
        return value

    return revive(json.loads(archive.read(name)))


def _is_fitted_attribute(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")
