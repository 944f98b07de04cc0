"""The models beside theory: De/Dw against dry density, and errors on unseen measurements (the paper's Fig. 9)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nearfield.materials.clay.candidates import physics_baseline
from nearfield.materials.clay.columns import only_column
from nearfield.materials.clay.inputs import TARGETS
from nearfield.materials.clay.names import species_names
from nearfield.materials.clay.reader import ClayReader
from nearfield.materials.clay.settings import ClaySettings
from nearfield.materials.clay.targets import find_target, read_quantity
from nearfield.model.dataset import Dataset
from nearfield.model.predictor import Predictor
from nearfield.model.reader import Rows
from nearfield.study.result import Study
from nearfield.tables import convert, read_table
from nearfield.validation.scores import scores

PHYSICS, ARCHIE = "physics model", "Archie's law"
MOST_SPECIES = 9
DRAWN_DENSITIES = (800.0, 2000.0)  # kg/m³, or the data's range if that is wider
Predict = Callable[[np.ndarray, pd.DataFrame], np.ndarray]
"""Takes the features, and the physics model's own inputs of the same rows, which need not be features."""


@dataclass(frozen=True)
class External:
    """Measurements that no model is fitted on. `y` is on the study's modelled scale."""

    rows: np.ndarray
    species: np.ndarray
    features: Rows
    y: np.ndarray
    further: pd.DataFrame


def read_external(data: Dataset, settings: ClaySettings) -> External | None:
    """Return the measured rows of the table `settings.external`, if there is one."""
    if settings.external is None:
        return None
    table = read_table(settings.external, known=data.reader.knows)
    entry = TARGETS[data.target.name]
    column = only_column(table, entry.name) or find_target(table, settings.single_target or entry.name)[1]
    measured = read_quantity(table, entry, column)
    usable = (measured.values > 0) & (measured.censoring == 0)
    if not usable.any():
        raise table.error("has no measured value, so there is nothing to compare with.", column=column)
    table, values = table.take(usable), convert(measured.values[usable], entry.unit, data.target.unit)
    features = data.reader.read(table)
    names = species_names(table)
    species = _species(data, features.X) if names is None else names
    assert isinstance(data.reader, ClayReader)
    further = data.reader.inputs(table).for_physics
    return External(table.rows, species, features, data.target.modelled(values), further)


def theory_scores(study: Study) -> pd.DataFrame:
    """Return the errors of the chosen model on unseen rows, and of the theories, which never saw the table."""
    data = study.data
    theories = {name: predict(data.X, _further(data)) for name, predict in _theories(study).items()}
    predicted = {study.model.name: study.evidence.held_out} | theories
    return pd.DataFrame([{"model": name} | scores(data.y, x, data.censoring) for name, x in predicted.items()])


def external_errors(study: Study, external: External) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each model's error in percent of the measurement for each row, and a summary by model."""
    X, model = external.features.X, study.model
    models = {name: _from_features(predictor) for name, predictor in study.fitted.items()} | _theories(study)
    log_ratios = pd.DataFrame({name: predict(X, external.further) - external.y for name, predict in models.items()})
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
    measured = {"table": (_species(data, data.X), data.X, data.y, _further(data))}
    if external:
        measured = {"unseen": (external.species, external.features.X, external.y, external.further)} | measured
    shown = [name for names, *_ in measured.values() for name in pd.Series(names).value_counts().index]
    models = {study.model.name: _from_features(study.model.predictor)} | _theories(study)

    def series(name: str, label: str, X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
        ratio = 10**y * baseline.unit_size / X[:, Dw]
        return pd.DataFrame({"species": name, "series": label, "density": X[:, density], "ratio": ratio}).dropna()

    ends = np.concatenate([DRAWN_DENSITIES, *(X[:, density] for _, X, *_ in measured.values())])
    grid = np.linspace(np.nanmin(ends), np.nanmax(ends), 25) * baseline.space.scales[density]
    frames = []
    for name in [name for name in dict.fromkeys(shown) if name][:MOST_SPECIES]:
        own = {label: [x[names == name] for x in rest] for label, (names, *rest) in measured.items() if name in names}
        frames += [series(name, label, X, y) for label, (X, y, _) in own.items()]
        X, _, further = next(iter(own.values()))
        X = study.model.predictor.prepare(X)
        typical = np.full(len(grid), _typical_row(study, X))
        swept = space.move(X[typical], density, grid)
        frames += [series(name, label, swept, f(swept, further.iloc[typical])) for label, f in models.items()]
    return pd.concat(frames, ignore_index=True)


def _theories(study: Study) -> dict[str, Predict]:
    baseline, prepare = physics_baseline(study.data), study.model.predictor.prepare
    if baseline is None:
        return {}
    return {
        PHYSICS: lambda X, further: baseline(prepare(X), {name: further[name].to_numpy() for name in further}),
        ARCHIE: lambda X, _: baseline.archie(prepare(X)),
    }


def _from_features(predictor: Predictor) -> Predict:
    return lambda X, _: predictor.predict(X)


def _further(data: Dataset) -> pd.DataFrame:
    return data.details.loc[data.rows]


def _typical_row(study: Study, X: np.ndarray) -> int:
    coordinates = study.evidence.neighbours.coordinates(X)
    return int(np.abs(coordinates - np.median(coordinates, axis=0)).sum(axis=1).argmin())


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
