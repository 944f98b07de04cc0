"""Numbers, formulas and settings as the pages show them."""

import math
import re

from nearfield.report.typography import typeset, with_powers
from nearfield.spelling import SETTING


def figures(value: object, digits: int = 3) -> str:
    """Return a number to a few figures, and anything else as text.

    >>> figures(1264.2), figures(0.012345), figures(2.5e-11), figures(float("nan"))
    ('1264', '0.0123', '2.5e-11', '')
    """
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if not isinstance(value, float):
        return str(value)
    return f"{value:.0f}" if 10**digits - 0.5 <= abs(value) < 1e7 else f"{value:.{digits}g}"


def readable(value: float) -> str:
    """Return a number to three figures, with a power of ten where it needs one.

    >>> readable(4.52e-10), readable(1e-9), readable(3981071.0), readable(1264.2)
    ('4.52×10⁻¹⁰', '10⁻⁹', '3.98×10⁶', '1264')
    """
    return with_powers(f"{value:.3g}" if abs(value) >= 1e5 else figures(float(value))).removeprefix("1×")


def readable_unit(unit: str) -> str:
    """Return a unit with its powers raised.

    >>> readable_unit("m2/s")
    'm²/s'
    """
    return typeset(f"({unit})")[1:-1]


def label_of(name: str) -> str:
    """Return the label for a setting or a key. A symbol keeps its own capitals.

    >>> label_of("dry_density"), label_of("pH"), label_of("as_")
    ('Dry density', 'pH', 'As')
    """
    words = name.replace("_", " ").strip()
    return words.capitalize() if words.islower() else words


def in_labels(text: str) -> str:
    """Return a message whose settings are called what the forms call them.

    >>> in_labels("Give `basis=wt`, or leave out `start_from`.")
    'Give “Basis: wt”, or leave out “Start from”.'
    """

    def labelled(setting: re.Match[str]) -> str:
        value = {"True": "yes", "False": "no"}.get(setting[2], setting[2])
        return f"“{label_of(setting[1])}: {value}”" if value else f"“{label_of(setting[1])}”"

    return SETTING.sub(labelled, text)
