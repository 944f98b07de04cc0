"""The default study beside an earlier version's: python -m benchmarks.small_tables EARLIER/src [--keep DIR]

It needs training/requirements.txt. Each trial fits a study, and predicts glasses that are not in its table.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

from nearfield.materials.glass.borosilicates import sciglass
from nearfield.materials.glass.knowledge.components import COMPONENTS
from training.quantities import COLUMNS
from training.sciglass import TEST_PART, borosilicate, read_glasses

# Each column of the shipped table, with SciGlass's own, what to add to that, and its plausible range.
TARGETS = {
    "log10_visc_1100C_Pas": ("V1100", -1, (-1, 6)),
    "log10_visc_1200C_Pas": ("V1200", -1, (-1, 6)),
    "liquidus_C": ("TLiq", 0, (500, 1700)),
    "Tg_C": ("TG", 0, (250, 900)),
    "density_g_cm3": ("DENSITY", 0, (2, 4.5)),
}
DRAWS, LABORATORY_DRAWS = 4, 3


def unseen_glasses(oxides: list[str]) -> pd.DataFrame:
    """Return the glasses that no network saw, nor a twin of them, with the shipped table's columns."""
    glasses = read_glasses(COLUMNS)
    table = pd.DataFrame(100 * glasses.weights, columns=COMPONENTS)[oxides[:-1]]
    table["Others"] = (100 - table.sum(axis=1)).clip(lower=0).round(6)
    for target, (column, shift, plausible) in TARGETS.items():
        table[target] = (glasses.table[column] + shift).where(lambda x, ends=plausible: x.between(*ends))
    table = table.assign(source="S" + glasses.table.KOD.astype(str), borosilicate=borosilicate(glasses.weights))
    return table[(glasses.part == TEST_PART) & ~glasses.has_twin & (table.Others <= 5) & (table.SiO2 >= 25)]


def trials() -> Iterator[tuple[str, str, pd.DataFrame, pd.DataFrame]]:
    """Yield each trial's case and target, its table, and the glasses to predict."""
    random, shipped = np.random.default_rng(0), sciglass()
    oxides = list(shipped.loc[:, "Al2O3":"Others"])
    unseen = unseen_glasses(oxides)
    for target in TARGETS:
        columns, new = ["source", *oxides, target], unseen.dropna(subset=target)
        own, tested = shipped.dropna(subset=target)[columns], new[new.borosilicate][columns]
        own = own[~own.source.isin(unseen.source)]
        yield "the full shipped table", target, own, tested
        for _ in range(DRAWS):
            yield "40 glasses of mixed sources, in SciGlass", target, own.sample(40, random_state=random), tested
        for case, table in (("15 glasses of a new laboratory", new[columns]), ("15 of a laboratory in SciGlass", own)):
            sizes = table.groupby("source")[target].nunique()
            for source in sizes.index[sizes >= 18].repeat(LABORATORY_DRAWS):
                glasses = table[table.source == source].sample(frac=1, random_state=random)
                yield case, target, glasses[:15], glasses[15:]


def results(source: Path, folder: Path, name: str) -> pd.DataFrame:
    if not (folder / f"{name}.csv").exists():
        command = [sys.executable, Path(__file__).with_name("run_trials.py"), folder, folder / f"{name}.csv"]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(source)}, check=True)
    return pd.read_csv(folder / f"{name}.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path, help="the src folder of the version to compare with")
    parser.add_argument("--keep", type=Path, help="keep the trials and results here, and reuse those there")
    arguments = parser.parse_args()
    folder = arguments.keep or Path(tempfile.mkdtemp())
    folder.mkdir(exist_ok=True)
    if not (folder / "trials.pickle").exists():
        pd.to_pickle(list(trials()), folder / "trials.pickle")
    old = results(arguments.earlier, folder, "earlier")
    new = results(Path(__file__).parents[1] / "src", folder, "now")
    ratios = (new.groupby(["case", "target"]).error.mean() / old.groupby(["case", "target"]).error.mean()).unstack()
    table = ratios.assign(**{"error ratio": gmean(ratios, axis=1, nan_policy="omit")})
    for name, found in (("earlier", old), ("now", new)):
        table[f"90% holds, {name}"] = found.groupby("case").covered.mean()
        table[f"CPU s, {name}"] = found.groupby("case").seconds.mean()
    print(table.assign(trials=new.groupby("case").size()).T.to_string(float_format="{:.2f}".format))


if __name__ == "__main__":
    main()
