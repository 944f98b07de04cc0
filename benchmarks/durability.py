"""The default model beside its peers on durability tables: python benchmarks/durability.py DATA [--seeds N ...]

DATA holds the reference tables, which the package does not ship, in glass/ and other/. Every peer is fitted on the
study's own folds and features. On tables this small one split says little, so errors are averaged over the seeds.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import peer_errors, peers

import nearfield

PEERS = {"ridge": "ridge", "paper's GP": "paper's GP", "LGBM-CatB": "LGBM-CatB, ours"}
VIENNA_RATE = "log10_rf_g_m2_d"
FRUGIER = {"initial rate": "r0_100C_g_m2_d", "boron release": "NL_B_1yr_g_m2", "rate at a year": "rate_1yr_g_m2_d"}
FRUGIER_GROUPS = ["FP", "Fines", "Fe_Ni_Cr_oxides"]


def with_hidden_regime(vienna: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Slow a tenth of the glasses by 2 to 4 decades, as if they had been tested near saturation. This is simulated."""
    rng, glasses = np.random.default_rng(seed), vienna["glass_id"].unique()
    shifts = {glass: rng.uniform(2, 4) for glass in rng.choice(glasses, round(len(glasses) / 10), replace=False)}
    return vienna.assign(**{VIENNA_RATE: vienna[VIENNA_RATE] - vienna["glass_id"].map(shifts).fillna(0)})


def studies(folder: Path, **settings) -> Iterator[tuple]:
    """Yield each table's name and its default study."""
    vienna = pd.read_csv(folder / "glass/vienna2018_forward_rates.csv")
    options = {"basis": "mol", "conditions": ["T_C", "pH_at_T"], **settings}
    shifted = with_hidden_regime(vienna, settings["seed"])
    for name, table in {"Vienna": vienna, "Vienna, shifted (simulated)": shifted}.items():
        yield f"{name}, by glass", nearfield.fit_glass(table, VIENNA_RATE, group="glass_id", **options)
        yield f"{name}, by cluster", nearfield.fit_glass(table, VIENNA_RATE, **options)

    frugier = pd.read_csv(folder / "glass/frugier2005_leaching.csv")
    lumped = frugier.drop(columns=FRUGIER_GROUPS).assign(Others=frugier[["Others", *FRUGIER_GROUPS]].sum(axis=1))
    components = list(frugier.loc[:, "SiO2":"Others"])
    for name, target in FRUGIER.items():
        yield f"Frugier, {name}", nearfield.fit_glass(lumped, target, basis="wt", log=True, **settings)
        yield (
            f"Frugier, {name}, as any table",
            nearfield.fit_table(frugier, target, features=components, log=True, **settings),
        )

    gin = folder / "glass/gin2020_initial_rates.csv"
    yield "Gin", nearfield.fit_glass(gin, "r0_Si_g_m2_d", basis="mol", log=True, **settings)
    concrete = folder / "other/concrete_chloride.csv"
    for name, log in {"Concrete": False, "Concrete, logarithm": True}.items():
        yield name, nearfield.fit_table(concrete, "d_rcm_1e12_m2_s", log=log, **settings)


def scores(study, seed: int) -> Iterator[dict]:
    errors = {"auto": study.data.y - study.held_out["auto"]}
    errors |= {name: peer_errors(study, peers(seed)[peer]) for name, peer in PEERS.items()}
    for model, error in errors.items():
        yield {"model": model, "MAE": np.abs(error).mean(), "RMSE": np.sqrt(np.mean(error**2))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    results = pd.DataFrame(
        {"table": name, **row}
        for seed in options.seeds
        for name, study in studies(options.data, seed=seed, jobs=options.jobs)
        for row in scores(study, seed)
    )
    for measure in ("MAE", "RMSE"):
        table = results.pivot_table(measure, "table", "model", sort=False)
        table["auto / best peer"] = table["auto"] / table[list(PEERS)].min(axis=1)
        print(f"\n{measure}\n{table.to_string(float_format='{:.3f}'.format)}")


if __name__ == "__main__":
    main()
