"""A model fitted to the forward rates of Vienna et al. (2018), npj Mater. Degrad. 2:22, drives a release."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nearfield import barrier, fit_glass

DATA = Path(__file__).parents[2] / "shared" / "data" / "glass"
GLASS, PH, CELSIUS = "AFCI", 9.0, 40.0


@pytest.mark.skipif(not DATA.exists(), reason="the reference data are not beside the repository")
def test_an_unseen_glass_releases_iodine_at_its_published_rate(tmp_path):
    rates = pd.read_csv(DATA / "vienna2018_forward_rates.csv").query("outlier_in_paper == 0 and pH_at_T >= 7")
    unseen = rates["glass_id"] == GLASS
    options = {"basis": "mol", "conditions": ["T_C", "pH_at_T"], "group": "glass_id", "models": ["gp"], "folds": 4}
    fit_glass(rates[~unseen], "log10_rf_g_m2_d", **options, jobs=1, figures="none", out=tmp_path)
    glass = {"mass": "400 kg", "area": "2 m2", "model": str(tmp_path), "pH": PH, "temperature": f"{CELSIUS} degC"}
    glass |= {"composition": rates[unseen].iloc[0]["Al2O3":].to_dict(), "basis": "mol"}
    result = barrier(
        {
            "source": {"glass": glass},
            "buffer": {"thickness": "0.35 m", "area": "5 m2", "dry_density": "1600 kg/m3"},
            "outer": {"boundary": "zero"},
            "inventory": {"I-129": "1 mol"},
            "elements": {"I": {"De": "1e-11 m2/s", "Kd": "0 m3/kg", "accessible_porosity": 0.1}},
        }
    )
    fit = pd.read_csv(DATA / "vienna2018_published_fits.csv").set_index("glass_id").loc[GLASS]
    log_rate = fit["log10_k0"] + fit["eta"] * PH - 1000 * fit["Ea_kJ_mol"] / (8.314 * (CELSIUS + 273.15) * np.log(10))
    published, found = 10**log_rate * 365.25 * 2 / 400_000, result.peaks.iloc[0]
    print(f"From the paper's own fit {published:.2e} mol/yr; ours:", found.iloc[1:5].to_dict(), *result.warnings)
    assert found["limited by"] == "dissolution"
    assert found["lower (mol/yr)"] < published < found["upper (mol/yr)"] < 30 * found["lower (mol/yr)"]
