"""A measured Sr flux and the depletion of its source, fitted jointly. ../shared/data/SOURCES.md describes them."""

from pathlib import Path

import pytest

from nearfield import fit_cell

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "clay"
FILTER = {"filter": {"thickness": "1.6 mm", "porosity": 0.285, "De": "5e-10 m2/s"}}


@pytest.mark.parametrize(("filters", "De"), [({}, 7.4e-10), (FILTER, 1.8e-9)], ids=["no filters", "filters"])
def test_the_joint_fit_agrees_with_the_reference(filters, De):
    cell = {
        "species": "Sr",
        "sample": {
            "thickness": "10 mm",
            "diameter": "20 mm",
            "dry_density": "1708 kg/m3",
            "grain_density": "2800 kg/m3",
        },
        "source": {"concentration": "2.056e-4 mol/m3", "volume": "0.996 L", **filters},
        "receiver": filters,
    }
    fit = fit_cell([DATA / "sr_through_flux.csv", DATA / "sr_through_source.csv"], cell)
    print(f"De {fit.estimates['De'].text()}, α {fit.estimates['alpha'].text()}, misfit: {fit.misfit}")
    assert fit.values["measurements"] == ["breakthrough", "depletion"]
    assert fit.estimates["alpha"].value == pytest.approx(105, rel=0.12)
    assert fit.estimates["De"].value / De == pytest.approx(1, abs=0.12)
