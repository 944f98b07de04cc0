"""Every other command, on a small and a large input: from a cold start, and as a second call in Python.

These have no peer that does the same job. The tables are simulated, apart from the models of `demo formulate`.
"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import tomli_w
from harness import timed
from processes import NEARFIELD, Figure, quickest, usage
from simulated import compiled_glasses

import nearfield
from nearfield.materials.clay.simulation import simulate_clay
from nearfield.materials.glass.borosilicates import sciglass
from nearfield.transport.cell.simulation import simulate_cells

PUBLISHED = {
    "target": "invented",
    "unit": "Pa s",
    "transform": "ln",
    "amounts": "mass fraction",
    "coefficients": "rows.csv",
    "rmse": 0.1,
    "ranges": {"SiO2": [0.3, 0.6], "Na2O": [0.05, 0.25], "Others": [0.15, 0.65]},
}
REGION = {
    "SiO2": [36, 52], "B2O3": [6, 13], "Na2O": [8, 24], "Al2O3": [4, 12], "CaO": [0, 10], "Fe2O3": [0, 6],
    "K2O": [0, 5], "Li2O": [0, 4], "MgO": [0, 3], "TiO2": [0, 3], "ZnO": [1, 4], "ZrO2": [2, 7],
}  # fmt: skip
MELTER = [
    {"model": "sciglass:viscosity", "conditions": {"temperature": "1150 °C"}, "min": "2 Pa s", "max": "10 Pa s"},
    {"model": "sciglass:conductivity", "conditions": {"temperature": "1150 °C"}, "max": "0.7 S/cm"},
    {"model": "sciglass:liquidus", "max": "1050 °C"},
]
BUFFER = {
    "nuclide": "I-129",
    "buffer": {"geometry": "planar", "thickness": "0.35 m", "area": "1 m^2", "dry_density": "1600 kg/m^3"},
    "source": {"inventory": "2 GBq", "solubility": "1e-3 mol/L"},
    "outer": {"boundary": "zero"},
    "transport": {"physics": True, "Kd": "0 m^3/kg"},
}


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for demo in ["glass", "vht", "clay", "cell", "formulate"]:
            used = usage(*NEARFIELD, "demo", demo, "--out", folder / demo)
            yield Figure(f"`demo {demo}`", used.seconds, f"{used.gigabytes:.1f} GB")
        simulate_clay().table.to_csv(table := folder / "simulated_clay.csv", index=False)
        used = usage(*NEARFIELD, "fit", "clay", table, "--paper", "--out", folder / "paper")
        yield Figure("`fit clay --paper`, 838 rows", used.seconds, "", "600 s", used.seconds < 600)
        groups = (model_calls, glass_calls, campaign_calls, transport_calls)
        for work, words, call in chain.from_iterable(group(folder) for group in groups):
            [command] = quickest([*NEARFIELD, *words], repeats=2)
            if command < 5:
                call()
            yield Figure(work, command, f"{timed(call)[0]:.2f} s in Python")


def model_calls(folder: Path) -> Iterator[tuple]:
    """Yield a name, the command's words, and the same work as a function."""
    model, table, out = folder / "glass", folder / "rows.csv", folder / "out"
    for rows in [1, 20_000]:
        compiled_glasses(rows, seed=3).to_csv(table, index=False)
        words = [model, table, "--basis", "wt"]
        yield f"`predict`, {rows:,} × 28", ["predict", *words], lambda: nearfield.predict(model, table, basis="wt")
        yield (
            f"`qualify`, {rows:,} × 28",
            ["qualify", *words, "--max", 2],
            lambda: nearfield.qualify(model, table, max=2, basis="wt"),
        )
    for rows in [1, 200]:
        sciglass().sample(rows, random_state=0).to_csv(table, index=False)
        yield (
            f"`explain`, {rows} × 28",
            ["explain", model, table, "--basis", "wt", "--out", out],
            lambda: nearfield.explain_model(model, table, basis="wt"),
        )
    yield "`explain`, the model's own rows", ["explain", model, "--out", out], lambda: nearfield.explain_model(model)
    for count in [5, 50]:
        yield f"`suggest`, {count}", ["suggest", model, "-n", count], lambda n=count: nearfield.suggest(model, n)
    problem = folder / "formulate" / "formulate.toml"
    yield "`formulate`, one recipe", ["formulate", problem], lambda: nearfield.formulate(problem)
    table.write_text("term,coefficient\nSiO2,4\nNa2O,-9\nOthers,1\n", encoding="utf-8")
    (published := folder / "published.toml").write_text(tomli_w.dumps(PUBLISHED), encoding="utf-8")
    yield "`import`", ["import", published, "--out", folder / "imported"], lambda: nearfield.import_model(published)


def glass_calls(folder: Path) -> Iterator[tuple]:
    table = folder / "rows.csv"
    for rows in [30, 10_000]:
        compiled_glasses(rows, seed=3).to_csv(table, index=False)
        words = [table, "--basis", "wt"]
        yield f"`check`, {rows:,} × 28", ["check", *words], lambda: nearfield.check(table, basis="wt")
        yield f"`properties`, {rows:,} × 28", ["properties", *words], lambda: nearfield.properties(table, basis="wt")


def campaign_calls(folder: Path) -> Iterator[tuple]:
    region, limits, table, out = (folder / x for x in ("region.toml", "limits.toml", "rows.csv", "map"))
    limits.write_text(tomli_w.dumps({"limits": MELTER}), encoding="utf-8")
    for count, terms, screens in [(30, "linear", []), (30, "linear", MELTER[:1]), (200, "quadratic", [])]:
        region.write_text(tomli_w.dumps({"basis": "wt", "bounds": REGION, "limits": screens}), encoding="utf-8")
        yield (
            f"`design`, {count} × 12, D-optimal, {terms}, {len(screens)} limits",
            ["design", region, "-n", count, "--criterion", "d", "--terms", terms],
            lambda n=count, terms=terms: nearfield.design(region, n, criterion="d", terms=terms).summary,
        )
    glasses = nearfield.design({"basis": "wt", "bounds": REGION}, 500).table
    for rows in [1, 500]:
        glasses[:rows].to_csv(table, index=False)
        yield f"`batch`, {rows} × 12", ["batch", table], lambda: nearfield.batch_sheet(table)
        yield (
            f"`curve`, {rows} × 12",
            ["curve", "sciglass:viscosity", table, "--at", 10],
            lambda: nearfield.curve("sciglass:viscosity", table, at=10),
        )
        yield (
            f"`compare`, {rows} × 12, three models",
            ["compare", limits, table, "--swap", "Na2O=-1,Li2O=1"],
            lambda: nearfield.compare(limits, table, swap={"Na2O": -1, "Li2O": 1}),
        )
    for oxides in [["Na2O", "B2O3"], ["Na2O", "B2O3", "SiO2"]]:
        yield (
            f"`map`, {len(oxides)} oxides, three models (Python: no report)",
            ["map", limits, table, "--oxides", ",".join(oxides), "--out", out],
            lambda oxides=oxides: nearfield.map_region(limits, table, oxides=oxides),
        )


def transport_calls(folder: Path) -> Iterator[tuple]:
    table = folder / "rows.csv"
    yield "`diffusivity`", ["diffusivity", "I-", "--dry-density", 1600], lambda: nearfield.diffusivity("I-", 1600)

    simulated, cell = simulate_cells(1)[0], folder / "cell.toml"
    cell.write_text(tomli_w.dumps(simulated.settings), encoding="utf-8")
    for samples in [20, 400]:
        days, amounts = simulated.curve.iloc[:, :2].to_numpy().T
        times = np.linspace(days[0], days[-1], samples)
        pd.DataFrame({"time (d)": times, "cumulative (mol)": np.interp(times, days, amounts)}).to_csv(
            table, index=False
        )
        yield (
            f"`cell fit`, {samples} samples",
            ["cell", "fit", table, "--cell", cell],
            lambda: nearfield.fit_cell(table, cell),
        )
    yield (
        "`cell plan`",
        ["cell", "plan", "--cell", cell, "--De", 1e-11, "--alpha", 0.2],
        lambda: nearfield.plan_cell(cell, 1e-11, 0.2),
    )
    (buffer := folder / "buffer.toml").write_text(tomli_w.dumps(BUFFER), encoding="utf-8")
    yield "`barrier`", ["barrier", buffer], lambda: nearfield.barrier(buffer)
    yield "`export`", ["export", buffer], lambda: nearfield.export(buffer)
    totals = {"Eu": "1e-3", "EDTA": "1e-3", "NaCl": "0.6"}
    yield "`speciate`", ["speciate", *(f"{x}={y}" for x, y in totals.items())], lambda: nearfield.speciate(totals)
