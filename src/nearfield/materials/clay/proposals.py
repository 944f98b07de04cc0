"""Possible diffusion experiments: a real species in a real clay, under conditions that can be set."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from nearfield.decide.proposals import Allowed, Region, as_names, position_of, propose, within
from nearfield.errors import InputError
from nearfield.materials.clay.inputs import BEYOND_PAPER, FILLED_BY, SORPTION
from nearfield.materials.clay.names import usual_name
from nearfield.materials.clay.reader import ClayReader
from nearfield.tables.headers import join_header


def propose_diffusion(
    reader: ClayReader,
    region: Region,
    measured: np.ndarray,
    named: Mapping[str, Allowed],
    count: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Return experiments on the model's own species and clays, or on those that are `named`.

    Where its table had no column of names, a measured row lends all that the name would give. Sorption is an outcome,
    so it stays empty, and porosity follows from the densities.
    """
    space = reader.space
    headers = {name: join_header(name, unit) for name, unit in zip(space.names, space.shown_units, strict=True)}
    shown = pd.DataFrame(space.shown(measured), columns=space.names)
    usual = shown.where(within(shown.to_numpy(), region.low, region.high))
    columns: dict[str, np.ndarray] = {}
    given = {*SORPTION, *(["porosity"] if "dry density" in headers else [])}
    for kind, filled in FILLED_BY.items():
        if names := _names(reader, kind, named.get(kind)):
            drawn = rng.integers(len(names), size=count)
            columns[kind] = np.array(names)[drawn]
            for feature, values in _unsettled(reader, kind, names, measured, shown).items():
                columns[headers[feature]] = values[drawn]
            given |= set(filled)
    for filled in FILLED_BY.values():
        if lent := [name for name in filled if name in headers and name not in given]:
            lenders = usual[lent].drop_duplicates()
            lenders = lenders[lenders.count(axis=1) == lenders.count(axis=1).max()]
            lenders = lenders.iloc[rng.integers(len(lenders), size=count)]
            columns |= {headers[name]: lenders[name].to_numpy() for name in lent}
            given |= set(lent)
    free = [column for column, name in enumerate(space.names) if name not in given]
    table = pd.DataFrame(columns, index=range(count)).join(propose(region, measured, free, count, rng))
    return table.assign(**{headers[name]: np.nan for name in SORPTION if name in headers})


def _unsettled(
    reader: ClayReader, kind: str, names: list[str], measured: np.ndarray, shown: pd.DataFrame
) -> dict[str, np.ndarray]:
    """Where rows of one name disagree on a property, the name does not give it. Return each name's median of those."""
    features = [feature for feature in FILLED_BY[kind] if feature in shown and feature not in BEYOND_PAPER]
    known = pd.DataFrame([reader.properties[kind][name] for name in names], columns=features)
    rows = measured[:, [reader.space.names.index(feature) for feature in features]]
    # A model keeps no names with its rows, so a name's rows are those that match it on the most properties.
    matches = [np.isclose(rows, own, atol=0).sum(axis=1) for own in known.to_numpy(float)]
    alike = [count == count.max() for count in matches]
    lacking = known.columns[known.isna().any()]
    return {feature: np.array([shown[feature][rows].median() for rows in alike]) for feature in lacking}


def _names(reader: ClayReader, kind: str, allowed: Allowed | None) -> list[str]:
    """A name will do if it gives the first of its properties that the model needs. A clay mixed with sand does not."""
    needed = [name for name in FILLED_BY[kind] if name in reader.space.names][:1]
    names = sorted(name for name, known in reader.properties.get(kind, {}).items() if set(needed) <= set(known))
    if allowed is None:
        return names
    if not names:
        raise InputError(f"The model's table names no {kind}, so there is none to choose. Bound its features instead.")
    return [names[position_of(usual_name(kind, text), names, kind)] for text in as_names(allowed)]
