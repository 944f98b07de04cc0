"""The files that `python -m training` writes."""

from functools import cache
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).with_name("data")


@cache
def read_arrays(name: str) -> dict[str, np.ndarray]:
    with np.load(FOLDER / f"{name}.npz") as arrays:
        return dict(arrays)
