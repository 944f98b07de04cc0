"""The models beside theory: De/Dw against dry density, and errors on unseen measurements (the paper's Fig. 9)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nearfield.materials.clay.candidates import physics_baseline
from nearfield.materials.clay.columns import only_column
from nearfield.materials.clay.dataset import read_De, target_column
from nearfield.materials.clay.inputs import DE
from nearfield.materials.clay.reader import ClayReader, species_names
from nearfield.materials.clay.settings import ClaySettings
from nearfield.model.dataset import Dataset
from nearfield.model.reader import Rows
from nearfield.study.run import Study
from nearfield.tables import convert, read_table
from nearfield.validation.scores import scores

PHYSICS, ARCHIE = "physics model", "Archie's law"
MOST_SPECIES = 9
DRAWN_DENSITIES = (800.0, 2000.0)  # kg/m³, or the data's range if that is wider
Predict = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class External:
    """Measurements that no model is fitted on. `y` is on the study's modelled scale."""

    rows: np.ndarray
    species: np.ndarray
    features: Rows
    y: np.ndarray


def read_external(data: Dataset, settings: ClaySettings) -> External | None:
    """Return the measured rows of the table `settings.external`, if there is one."""
    if settings.external is None:
        return None
    table = read_table(settings.external, known=data.reader.knows)
    column = only_column(table, DE.name) or target_column(table, settings.target)
    measured = read_De(table, column)
    usable = ~np.isnan(measured.values) & (measured.censoring == 0)
    if not usable.any():
        raise table.error("has no measured value, so there is nothing to compare with.", column=column)
    table, values = table.take(usable), convert(measured.values[usable], DE.unit, data.target.unit)
    features = data.reader.read(table)
    names = species_names(table)
    species = _species(data, features.X) if names is None else names
    return External(table.rows, species, features, data.target.modelled(values))


def theory_scores(study: Study) -> pd.DataFrame:
    """Return the errors of the chosen model on unseen rows, and of the theories, which never saw the table."""
    data = study.data
    predicted = {study.model.name: study.evidence.held_out} | {name: f(data.X) for name, f in _theories(study).items()}
    return pd.DataFrame([{"model": name} | scores(data.y, x, data.censoring) for name, x in predicted.items()])


def external_errors(study: Study, external: External) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each model's error in percent of the measured De for each row, and a summary by model."""
    X, model = external.features.X, study.model
    models = {name: predictor.predict for name, predictor in study.fitted.items()} | _theories(study)
    log_ratios = pd.DataFrame({name: predict(X) - external.y for name, predict in models.items()})
    percent = 100 * (10**log_ratios - 1)
    rows = pd.DataFrame({"row": external.rows, "species": external.species})
    if "dry density" in model.space.names:
        rows["dry density (kg/m³)"] = X[:, model.space.names.index("dry density")]
    rows[f"measured {model.target.title}"] = model.target.natural(external.y)
    summary = {
        "median size of error (%)": percent.abs().median(),
        "lowest (%)": percent.min(),
        "highest (%)": percent.max(),
        "typical factor": 10 ** log_ratios.abs().mean(),
    }
    rows = rows.join(percent.add_suffix(" (%)")).assign(note=model.predict(external.features)["note"])
    return rows, pd.DataFrame(summary).rename_axis("model").reset_index()


def density_series(study: Study, external: External | None) -> pd.DataFrame:
    """Return De/Dw against dry density for the commonest species: measured points, and a curve per model.

    The curves hold the other inputs at those of one real row: the most typical of the species' unseen rows, if it
    has any, and otherwise of its rows in the table.
    """
    data, space, baseline = study.data, study.data.space, physics_baseline(study.data)
    assert baseline is not None
    density, Dw = space.names.index("dry density"), space.names.index("Dw")
    measured = {"table": (_species(data, data.X), data.X, data.y)}
    if external:
        measured = {"unseen": (external.species, external.features.X, external.y)} | measured
    shown = [name for names, _, _ in measured.values() for name in pd.Series(names).value_counts().index]
    models = {study.model.name: study.model.predictor.predict} | _theories(study)

    def series(name: str, label: str, X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
        ratio = 10**y * baseline.unit_size / X[:, Dw]
        return pd.DataFrame({"species": name, "series": label, "density": X[:, density], "ratio": ratio}).dropna()

    ends = np.concatenate([DRAWN_DENSITIES, *(X[:, density] for _, X, _ in measured.values())])
    grid = np.linspace(np.nanmin(ends), np.nanmax(ends), 25) * baseline.space.scales[density]
    frames = []
    for name in [name for name in dict.fromkeys(shown) if name][:MOST_SPECIES]:
        own = {
            label: (X[names == name], y[names == name]) for label, (names, X, y) in measured.items() if name in names
        }
        frames += [series(name, label, X, y) for label, (X, y) in own.items()]
        typical = _typical_row(study, study.model.predictor.prepare(next(iter(own.values()))[0]))
        swept = space.move(np.tile(typical, (len(grid), 1)), density, grid)
        frames += [series(name, label, swept, predict(swept)) for label, predict in models.items()]
    return pd.concat(frames, ignore_index=True)


def _theories(study: Study) -> dict[str, Predict]:
    baseline, prepare = physics_baseline(study.data), study.model.predictor.prepare
    if baseline is None:
        return {}
    return {PHYSICS: lambda X: baseline(prepare(X)), ARCHIE: lambda X: baseline.archie(prepare(X))}


def _typical_row(study: Study, X: np.ndarray) -> np.ndarray:
    coordinates = study.evidence.neighbours.coordinates(X)
    return X[np.abs(coordinates - np.median(coordinates, axis=0)).sum(axis=1).argmin()]


def _species(data: Dataset, X: np.ndarray) -> np.ndarray:
    """Name each row's species by the nearest properties, or give its charge where the table named none."""
    assert isinstance(data.reader, ClayReader)
    marks = [name for name in ("charge", "Dw", "molecular weight") if name in data.space.names]
    values = X[:, [data.space.names.index(name) for name in marks]]
    known = data.reader.properties.get("species", {})
    if "charge" not in marks:
        return np.full(len(X), "")
    if not known:
        return np.char.mod("charge %g", values[:, 0])
    properties = np.array([[facts.get(name, np.nan) for name in marks] for facts in known.values()])
    misfits = [np.nansum(np.abs(values - row) / (np.abs(values) + np.abs(row) + 1e-30), axis=1) for row in properties]
    return np.where(np.isnan(values[:, 0]), "", np.array(list(known))[np.argmin(misfits, axis=0)])
