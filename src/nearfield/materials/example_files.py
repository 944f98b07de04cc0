"""Leaving an example's inputs where the user can look at them."""

import io
from pathlib import Path

import pandas as pd

from nearfield.errors import InputError
from nearfield.files import output_file
from nearfield.tables import write_csv


def write_example(content: pd.DataFrame | str, path: Path) -> Path:
    """Write a table or a text, unless the file is there with other content: the user may have edited it."""
    if isinstance(content, pd.DataFrame):
        text = io.StringIO()
        write_csv(content, text)
        content = text.getvalue()
    if path.is_file() and path.read_bytes() != content.encode():
        raise InputError(f"{path}: differs from the demo's own, and would be overwritten. Choose another `out`.")
    with output_file(path) as scratch:
        scratch.write_bytes(content.encode())
    return path
