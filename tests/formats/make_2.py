"""Freeze the samples of format 2 in 2/, and list its kinds and fields there and in docs/formats.md.

Run it once, just before format 2 is released: python tests/formats/make_2.py. Every table here is simulated.
"""

import json
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import nearfield
from nearfield.materials.registry import MATERIALS, find_material
from nearfield.model.archive import Archive
from nearfield.model.parts import PARTS

HERE = Path(__file__).parent
PAGE = HERE.parents[1] / "docs/formats.md"
GLASSES, CLAYS, MELTS = "simulated_glasses.csv", "simulated_clays.csv", "simulated_melts.csv"
QUICK = {"folds": 3, "figures": "none", "jobs": 1}
RATE = {"target": "rate", "log": True}
ALONE = {"start_from": "none"}
MEASURED = RATE | {"features": ["Na2O (wt%)", "ZrO2 (wt%)", "cooling", "pH"]}


def studies(folder):
    """Return each sample's material, table and settings. Together they hold every kind of part."""
    general = ["ann", "llr", "rf", "xgb", "lgbm-catb", "robust-trees", "gp", "pqm"]
    return {
        "glass": ("glass", GLASSES, RATE | ALONE | {"conditions": ["cooling", "pH"], "eliminate": True}),
        "by-mass": ("glass", GLASSES, RATE | ALONE | {"fractions": "wt", "models": ["svm"], "tune": 4}),
        "extremes": ("glass", GLASSES, RATE | ALONE | {"extrapolate": True}),
        "from-a-model": ("glass", GLASSES, RATE | {"start_from": str(folder / "by-mass.nearfield")}),
        "from-built-in": ("glass", MELTS, {"target": "Tg"}),
        "viscosity": ("glass", MELTS, {"target": "viscosity", "models": ["linear"]} | ALONE),
        "yes-or-no": ("glass", MELTS, {"target": "nepheline"}),
        "clay": ("clay", CLAYS, {"models": ["hybrid"]}),
        "clay-auto": ("clay", CLAYS, {}),
    } | {name: ("table", GLASSES, MEASURED | {"models": [name]}) for name in general}


def melts(glasses):
    rng = np.random.default_rng(0)
    table = glasses.filter(like="wt%").sample(60, replace=True, random_state=0) * rng.uniform(0.9, 1.1, (60, 5))
    table = (100 * table.div(table.sum(axis=1), axis=0)).round(2)
    soda, alumina, celsius = table["Na2O (wt%)"], table["Al2O3 (wt%)"], np.tile([1000, 1100, 1200, 1300], 15)
    return table.assign(
        **{
            "temperature (°C)": celsius,
            "viscosity (Pa s)": (10 ** ((4000 - 40 * soda) / (celsius - 260) - 2.6 + rng.normal(0, 0.03, 60))).round(3),
            "Tg (°C)": (700 - 8 * soda + rng.normal(0, 3, 60)).round(),
            "nepheline": np.where(alumina + rng.normal(0, 1, 60) > alumina.median(), "yes", "no"),
        }
    )


def save_invented_equation(folder, scratch):
    terms = {"SiO2": 4.0, "Na2O": -3.0, "Others": 1.0, "SiO2*Na2O": 2.0}
    pd.DataFrame({"term": list(terms), "coefficient": list(terms.values())}).to_csv(scratch / "terms.csv", index=False)
    ranges = {"SiO2": (0.3, 0.7), "Na2O": (0.05, 0.3), "Others": (0, 0.5), "SiO2 + Na2O": (0.5, 0.9)}
    description = {"target": "invented", "unit": "", "transform": "ln", "amounts": "mole fraction", "rmse": 0.1}
    nearfield.import_model(
        description | {"coefficients": scratch / "terms.csv", "ranges": ranges}, scratch / "equation"
    )
    shutil.copy(scratch / "equation/model.nearfield", folder / "imported.nearfield")


def save_samples(folder, scratch):
    for table in (GLASSES, CLAYS):
        shutil.copy(HERE / "1" / table, folder)
    melts(pd.read_csv(folder / GLASSES)).to_csv(folder / MELTS, index=False)
    save_invented_equation(folder, scratch)
    tables = {"imported": GLASSES}
    for name, (material, table, settings) in studies(folder).items():
        print("Fitting", name)
        getattr(nearfield, f"fit_{material}")(folder / table, out=scratch / name, **QUICK, **settings)
        shutil.copy(scratch / name / "model.nearfield", folder / f"{name}.nearfield")
        tables[name] = table
    study = (scratch / "glass/study.toml").read_text(encoding="utf-8")
    (folder / "study.toml").write_text(re.sub(r"(?m)^table = .*", f'table = "{GLASSES}"', study), encoding="utf-8")
    answers = [
        nearfield.predict(folder / f"{name}.nearfield", folder / table).head(8).assign(model=name, table=table)
        for name, table in tables.items()
    ]
    columns = ["model", "table", "predicted", "lower", "upper", "in_domain"]
    pd.concat(answers)[columns].to_csv(folder / "predictions.csv", index=False, float_format="%.8g")


def list_the_schema(folder):
    parts = [*PARTS, *(part for name in MATERIALS for part in find_material(name).stored_parts)]
    schema = {part.kind: {"fields": list(part.arguments), "learnt": list(part.attributes)} for part in parts}
    (folder / "schema.json").write_text(json.dumps(schema, indent=1) + "\n", encoding="utf-8")
    rows = [f"| {kind} | {', '.join(x['fields'])} | {', '.join(x['learnt'])} |\n" for kind, x in schema.items()]
    head = "| kind | fields | learnt |\n|---|---|---|\n"
    page = re.sub(re.escape(head) + r"(\|.*\n)*", head + "".join(rows), PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8")
    held = "".join(Archive.read(path).entries["model.json"].decode() for path in folder.glob("*.nearfield"))
    print("Kinds that no sample holds:", [kind for kind in schema if f'"kind": "{kind}"' not in held])


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else HERE / "2"
    if target.exists():
        sys.exit(f"{target} exists, and samples of a released format are never written again.")
    target.mkdir()
    with TemporaryDirectory() as name:
        save_samples(target, Path(name))
    list_the_schema(target)
