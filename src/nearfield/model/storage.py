"""The saved model: model.nearfield."""

import hashlib
import json
import zlib
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np

from nearfield.errors import InputError
from nearfield.model.archive import read_object, write_object
from nearfield.model.model import Model
from nearfield.model.stored_classes import STORED_CLASSES

FORMAT = 1
FILE_NAME = "model.nearfield"
LARGEST_BYTES = 2 * 1024**3
CHECKED_ROWS = 8
_PACKAGES = ["nearfield", "numpy", "scipy", "scikit-learn", "lightgbm", "catboost"]


def save_model(model: Model, path: Path, examples: np.ndarray, table_csv: str = "") -> None:
    """Write the model, the table behind it, and its predictions for a few of the feature rows `examples`."""
    checked = examples[np.linspace(0, len(examples) - 1, CHECKED_ROWS).astype(int)]
    header = {
        "format": FORMAT,
        "target": model.target.title,
        "simulated": model.simulated,
        "packages": {package: version(package) for package in _PACKAGES},
        "table_sha256": hashlib.sha256(table_csv.encode()).hexdigest(),
    }
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("header.json", json.dumps(header, indent=2))
        archive.writestr("table.csv", table_csv)
        content = {"model": model, "checked": checked, "predicted": model.predictor.predict(checked)}
        write_object(archive, "model.json", content, STORED_CLASSES)


def read_model(path: Path) -> Model:
    """Open a saved model, and check that it still predicts what it did."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Give the {FILE_NAME} that `nearfield fit` wrote, or its folder.")
    try:
        with ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > LARGEST_BYTES:
                raise InputError(
                    f"{path}: unpacks to more than {LARGEST_BYTES // 1024**3} GB, the most that a model may."
                )
            header = json.loads(archive.read("header.json"))
            if header["format"] > FORMAT:
                raise InputError(f"{path}: has format {header['format']}, from a newer nearfield. Upgrade to open it.")
            content = read_object(archive, "model.json", STORED_CLASSES)
        predicted = content["model"].predictor.predict(content["checked"])
    except InputError:
        raise
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: is damaged, or is not a nearfield model ({error}). Copy it again, or rerun its study.toml."
        ) from None
    if not np.allclose(predicted, content["predicted"], rtol=0, atol=1e-6 * np.abs(content["predicted"]).max()):
        packages = ", ".join(f"{name} {number}" for name, number in header["packages"].items())
        raise InputError(
            f"{path}: no longer predicts what it did when it was saved. Rerun its study.toml, or install {packages}."
        )
    return content["model"]
