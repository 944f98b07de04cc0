"""The built-in models beside GlassNet and Fluegel's: python -m benchmarks.built_in [--fluegel CSV]

It needs training/requirements.txt, and GlassNet's own imports: pip install lightning chemparse compress-pickle lmfit
GlassNet was trained on nine in ten of these glasses. Ours saw neither their sources nor any twin of them.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

import nearfield
from nearfield.materials.glass.composition import convert_basis
from nearfield.materials.glass.knowledge.built_in import built_in_model
from nearfield.materials.glass.knowledge.components import COMPONENTS
from nearfield.materials.glass.knowledge.curves import ZERO_CELSIUS
from nearfield.materials.glass.knowledge.properties import PREFIX
from nearfield.model.model import Estimate
from training.calibration import held_out
from training.quantities import COLUMNS, measurements
from training.sciglass import TEST_PART, Glasses, borosilicate, read_glasses, waste_like

COMPARED = ["viscosity", "liquidus", "tg", "density"]
MELT_COLUMNS = {f"V{celsius}": f"Viscosity{celsius + 273}K" for celsius in range(900, 1500, 100)}
# GlassNet takes none of these, so the peers see each glass without them.
OXIDES = [name for name in COMPONENTS if name not in ("ThO2", "UO2", "Others")]


def with_intervals(glasses: Glasses, tested: pd.DataFrame) -> pd.DataFrame:
    parts = []
    for quantity, rows in tested.groupby("quantity"):
        estimate = Estimate(rows.predicted.to_numpy(), rows.distance.to_numpy(), rows.glass.to_numpy())
        lower, upper = built_in_model(PREFIX + quantity).interval(glasses.weights[rows.glass], estimate, 0.9)
        parts.append(rows.assign(inside=rows.value.between(lower, upper)))
    return pd.concat(parts, ignore_index=True)


def mole_percent(weights: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        100 * convert_basis(weights[:, np.isin(COMPONENTS, OXIDES)], OXIDES, "wt", "mol"), columns=OXIDES
    )


def glassnet(glasses: Glasses, rows: pd.DataFrame) -> np.ndarray:
    """Return its direct outputs for these values, on our scales."""
    from glasspy.predict import GlassNet

    distinct, position = np.unique(rows.glass, return_inverse=True)
    outputs = GlassNet().predict(mole_percent(glasses.weights[distinct]))
    ours = outputs[list(MELT_COLUMNS.values())].set_axis(list(MELT_COLUMNS), axis=1)
    ours["TLiq"], ours["TG"] = outputs.Tliquidus - ZERO_CELSIUS, outputs.Tg - ZERO_CELSIUS
    ours["DENSITY"] = np.log10(outputs.Density293K)
    return ours.to_numpy()[position, ours.columns.get_indexer(rows.column)]


def fluegel(glasses: Glasses, rows: pd.DataFrame, coefficients: pd.DataFrame) -> np.ndarray:
    """Return log10 of the viscosity, by the VFT curve through the model's three temperatures."""
    amounts = (
        mole_percent(glasses.weights[rows.glass]).rename(columns={"MnO": "MnO2"}).assign(ThO2=0, UO2=0, **{"1": 1})
    )
    terms = [amounts[term.split("*")].prod(axis=1) for term in coefficients.term]
    at = (pd.DataFrame(terms).set_axis(coefficients.index).mul(coefficients.coefficient_C, axis=0)).groupby(
        coefficients.log10_visc_Pas
    )
    levels, temperatures = at.sum().index.to_numpy(), at.sum().to_numpy().T
    # From log η = A + B / (T - T0):  T·log η = A·T + T0·log η + (B - A·T0).
    design = np.stack([temperatures, np.tile(levels, (len(rows), 1)), np.ones(temperatures.shape)], axis=2)
    A, T0, rest = np.linalg.solve(design, (temperatures * levels)[..., None])[..., 0].T
    return A + (rest + A * T0) / (rows.celsius.to_numpy() - T0)


def compare(title: str, rows: pd.DataFrame) -> None:
    """Print mean absolute errors: in log10 Pa s, K and g/cm³."""
    scaled = rows[["value", "predicted", "GlassNet"]].mask(rows.quantity == "density", lambda x: 10 ** x.clip(upper=2))
    errors = scaled[["predicted", "GlassNet"]].sub(scaled.value, axis=0).abs().rename(columns={"predicted": "ours"})
    table = errors.groupby(rows.quantity).mean().assign(ratio=lambda x: x.ours / x.GlassNet)
    table = table.join(rows.groupby("quantity").agg(n=("value", "size"), sources=("source", "nunique")))
    table["90% holds"] = rows.groupby("quantity").inside.mean()
    print(f"\n{title}: {gmean(table.ratio):.2f} of GlassNet's error\n{table.to_string(float_format='{:.3g}'.format)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fluegel", type=Path, help="fluegel2007_isokom_coefficients.csv")
    coefficients = parser.parse_args().fluegel
    glasses = read_glasses(COLUMNS)
    tested = with_intervals(glasses, held_out(glasses, measurements(glasses.table)))
    weights = glasses.weights[tested.glass]
    tested = tested.assign(test=tested.part == TEST_PART, borosilicate=borosilicate(weights), waste=waste_like(weights))
    shipped = tested[tested.test].assign(error=lambda x: (x.value - x.predicted).abs())
    summary = shipped.groupby("quantity").agg(n=("error", "size"), error=("error", "mean"), holds=("inside", "mean"))
    print(f"As shipped, on the scales that are learnt:\n{summary.to_string(float_format='{:.3g}'.format)}")

    rows = tested[tested.quantity.isin(COMPARED) & (tested.test | tested.borosilicate)]
    rows = rows[(rows.quantity != "viscosity") | rows.column.isin(MELT_COLUMNS)]
    rows = rows[glasses.weights[rows.glass][:, ~np.isin(COMPONENTS, [*OXIDES, "Others"])].sum(axis=1) <= 0.05]
    rows = rows.assign(GlassNet=glassnet(glasses, rows))
    compare("As shipped, on sources that no network saw", rows[rows.test])
    compare("The same, borosilicates alone", rows[rows.test & rows.borosilicate])
    compare("All borosilicates, each by the network that missed its source", rows[rows.borosilicate])
    compare("Waste-like glasses, likewise", rows[rows.waste])
    if coefficients:
        melts = rows[(rows.quantity == "viscosity") & rows.borosilicate]
        melts = melts.assign(Fluegel=fluegel(glasses, melts, pd.read_csv(coefficients)))
        # It is a model of silica-rich glasses. Outside its range a curve may diverge, hence the medians too.
        melts = melts[mole_percent(glasses.weights[melts.glass]).SiO2.to_numpy() >= 45]
        for title, chosen in (("borosilicates", melts), ("waste-like glasses", melts[melts.waste])):
            errors = chosen[["predicted", "GlassNet", "Fluegel"]].sub(chosen.value, axis=0).abs()
            print(f"\nlog10 viscosity of {title} ({len(chosen)} values)\n{errors.agg(['median', 'mean']).round(3)}")

    many = glasses.weights[np.random.default_rng(0).choice(np.flatnonzero(borosilicate(glasses.weights)), 10_000)]
    started = time.process_time()
    nearfield.properties(pd.DataFrame(100 * many, columns=COMPONENTS), basis="wt")
    print(f"\nAll properties of 10,000 glasses: {time.process_time() - started:.1f} s of CPU")


if __name__ == "__main__":
    main()
