"""The reference tables that ship with the package. data/README.md gives their sources."""

import csv
import difflib
from collections.abc import Mapping
from importlib.resources import files


def reference_rows(name: str) -> list[dict[str, str]]:
    """Return the rows of data/NAME.csv, with every cell as text."""
    text = (files("nearfield.materials.clay") / "data" / f"{name}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def close_names(key: str, names: Mapping[str, str]) -> list[str]:
    """Return the names whose spellings, the keys of `names`, come closest to `key`."""
    return list(dict.fromkeys(names[match] for match in difflib.get_close_matches(key, names, n=8)))[:3]
