"""Where each slice of a profile lies. A depth that is taken for a centre, and is a face, puts De out by a fifth."""

import re

import numpy as np

from nearfield.errors import InputError
from nearfield.tables.units import convert, is_convertible
from nearfield.transport.cell.columns import Columns
from nearfield.transport.cell.measurements import FEWEST_SAMPLES

# The roles that can place a slice, in order of preference. A "depth" is a centre too, unless the table shows otherwise.
DEPTHS = ("centre", "depth", "to", "from")
# Clay swells as it is pushed out and cut, so the slices may add up to this much more than the sample.
_SWELLING = 1.1
# Rounded depths and uneven cuts may be out by this share of a slice.
_SLACK = 0.25
_SPAN = re.compile(r"(\d+(?:[.,]\d+)?) ?(?:[-–]|to) ?(\d+(?:[.,]\d+)?)")


def slice_faces(columns: Columns) -> tuple[np.ndarray, np.ndarray]:
    """Return the depths of each slice's near and far face."""
    role, cell = next(role for role in DEPTHS if role in columns), columns.cell
    if "from" in columns and "to" in columns:
        role, starts, ends = "to", _lengths(columns, "from"), _lengths(columns, "to")
    elif (spans := _spans(columns, role)) is not None:
        starts, ends = spans
    else:
        starts, ends = _from_one_depth(columns, role)
    columns.refuse(role, ends <= starts, "leaves its slice no thickness. Give each slice once, its near face first.")
    order, slack = np.argsort(starts), _SLACK * (ends - starts)
    overlapping = np.zeros(len(starts), bool)
    overlapping[order[1:]] = ends[order[:-1]] - starts[order[1:]] > np.maximum(slack[order[1:]], slack[order[:-1]])
    columns.refuse(role, overlapping, "overlaps the slice before it. Give each slice's centre, and check the units.")
    if not cell.source.is_thin:
        columns.refuse(role, starts < -slack, "puts a slice in front of the sample. Give the depth of its centre.")
        starts = starts.clip(0)
    message = f"is beyond the sample, which is {1000 * cell.sample.path:g} mm thick. Check the units."
    columns.refuse(role, np.maximum(ends, -starts) > _SWELLING * cell.sample.path, message)
    return starts, ends


def _lengths(columns: Columns, role: str) -> np.ndarray:
    return columns.measure(role, "m", f"{role} (mm)")


def _spans(columns: Columns, role: str) -> np.ndarray | None:
    """Return both faces of each slice, if every depth is written like 0.4-0.8."""
    spans, unit = [_SPAN.fullmatch(text) for text in columns.text(role)], columns.header(role).unit
    if not (all(spans) and is_convertible(unit, "m")):
        return None
    return convert([[float(face.replace(",", ".")) for face in span.groups()] for span in spans if span], unit, "m").T


def _from_one_depth(columns: Columns, role: str) -> np.ndarray:
    depths = _lengths(columns, role)
    order = np.argsort(depths)
    depths, widths = depths[order], None
    if "thickness" in columns:
        widths = _lengths(columns, "thickness")
        columns.refuse("thickness", widths <= 0, "must be above zero.")
        widths = widths[order]
    if role == "depth":
        role = _meaning(columns, depths, widths)
    if widths is None:
        widths = _touching(columns, role, depths)
    starts = depths - {"from": 0.0, "to": 1.0}.get(role, 0.5) * widths
    return np.array([starts, starts + widths])[:, np.argsort(order)]


def _meaning(columns: Columns, depths: np.ndarray, widths: np.ndarray | None) -> str:
    """Return what a plain "depth" is of: "from" or "to" if the thicknesses show a face. Raise if it only may be one."""
    if depths[0] < 0 or len(depths) < FEWEST_SAMPLES:
        return "depth"
    if widths is None:
        if depths[0] == 0:
            raise _perhaps_faces(columns, "near", "from", "starts at zero")
        if _like_far_faces(depths):
            raise _perhaps_faces(columns, "far", "to", "fits slices that end at these depths")
        return "depth"
    ends, slack = np.cumsum(widths), _SLACK * widths.min()
    if depths[0] == 0:
        role = "from"
    elif np.abs(depths - ends).max() > slack:
        return "depth"
    elif np.ptp(widths) > 0.1 * widths.min():
        role = "to"
    else:
        raise _perhaps_faces(columns, "far", "to", "is the running sum of the thicknesses")
    columns.notes.append(
        f'by the thicknesses, "{columns.headers["depth"]}" is of each slice\'s {"far" if role == "to" else "near"} '
        "face, and is read so."
    )
    return role


def _like_far_faces(depths: np.ndarray) -> bool:
    """Centres lie half a slice off the faces. Faces that are taken for centres give slices thick and thin in turn."""
    if (step := _even_step(depths)) is not None:
        slices = depths[0] / step
        return bool(slices > 1 - _SLACK and (slices < 1 + _SLACK or abs(slices - round(slices)) < 0.1))
    as_centres, as_faces = _widths_from_the_face(depths), np.diff(depths, prepend=0.0)
    if (as_centres <= 0).any():
        return bool((as_faces > 0).all())
    first, second, third, fourth, fifth = as_centres[:5]
    return bool(second < 0.7 * min(first, third) and fourth < 0.8 * (third + fifth) / 2)


def _perhaps_faces(columns: Columns, face: str, header: str, sign: str) -> InputError:
    unit = columns.header("depth").unit
    centres = "" if face == "near" else f' If they are centres, head it "centre ({unit})".'
    return columns.error(
        "depth",
        f"{sign}, so it seems to give each slice's {face} face, and not its centre. That would change De and Da by a "
        f'fifth or more. If it does, head the column "{header} ({unit})".{centres} Add a column "thickness ({unit})" '
        "if the slices do not touch.",
    )


def _touching(columns: Columns, role: str, depths: np.ndarray) -> np.ndarray:
    """Return the widths of slices that touch."""
    if (step := _even_step(depths)) is not None and role not in ("from", "to"):
        return np.full(len(depths), step)
    if role == "to":
        return np.diff(depths, prepend=0.0)
    if role == "from":
        columns.notes.append("the last slice is taken to be as thick as the one before it.")
        return np.diff(depths, append=2 * depths[-1] - depths[-2:][0])
    widths = _widths_from_the_face(depths)
    # Slices with gaps between them come out alternately thick and thin.
    ratios = widths[1:] / np.where(widths[:-1] > 0, widths[:-1], np.nan)
    if (widths <= 0).any() or np.sum((ratios[:-1] > 3) & (ratios[1:] < 1 / 3)) > 1:
        raise columns.error(
            role, 'cannot be the centres of slices that touch, from the face on. Add a column "thickness (mm)".'
        )
    return widths


def _even_step(depths: np.ndarray) -> float | None:
    steps = np.diff(depths)
    return float(steps.mean()) if len(steps) and np.ptp(steps) <= 0.15 * steps.mean() else None


def _widths_from_the_face(centres: np.ndarray) -> np.ndarray:
    widths, face = np.empty(len(centres)), 0.0
    for position, centre in enumerate(centres):
        widths[position] = 2 * (centre - face)
        face += widths[position]
    return widths
