"""The PNNL-35884 models, imported from their coefficient table, against the check cases that came with it."""

from pathlib import Path

import pandas as pd
import pytest

import nearfield

DATA = Path(__file__).parents[2] / "shared" / "data" / "glass"
CASES = pd.read_csv(DATA / "pnnl35884_check_case.csv")
LIMITS = pd.read_csv(DATA / "pnnl35884_limits.csv").set_index("name")
INDICES = {"NALK": "Na2O + 0.66 K2O + 2.07 Li2O", "NSiAl": "SiO2 + 1.697 Al2O3"}


def vft(model, unit, celsius):
    temperature = {"form": "vft", "unit": "K", "at": f"{celsius} C"}
    return {"select": model, "unit": unit, "transform": "log10", "temperature": temperature}


MODELS = {
    "pct_nl": {"select": "pct_ln_nl", "unit": "g/m²", "transform": "ln"},
    "viscosity_1150C": vft("viscosity", "Pa s", 1150),
    "viscosity_1100C": vft("viscosity", "Pa s", 1100),
    "electrical_conductivity_1100C": vft("electrical_conductivity", "S/cm", 1100),
    "electrical_conductivity_1200C": vft("electrical_conductivity", "S/cm", 1200),
    "so3_solubility_before_offset": {
        "select": "so3_solubility",
        "unit": "wt%",
        "transform": "none",
        "without": ["SO3"],
        "skip": ["melter_offset"],
    },
    "k3_corrosion_1208C": {"select": "k3_ln_corrosion", "unit": "inch", "transform": "ln", "without": ["SO3", "Cl"]},
}


def cases(kind):
    return CASES[CASES["kind"] == kind].pivot(index="case", columns="name", values="value").fillna(0)


def glasses():
    return cases("input").div(cases("input").sum(axis=1), axis=0)


def imported(name, out=None):
    validity = LIMITS[LIMITS["kind"] != "property"]
    common = {
        "target": name,
        "amounts": "mass fraction",
        "coefficients": DATA / "pnnl35884_model_coefficients.csv",
        "ranges": {INDICES.get(name, name): (row["min"], row["max"]) for name, row in validity.iterrows()},
    }
    return nearfield.import_model(common | MODELS[name], out)


@pytest.mark.parametrize("name", MODELS)
def test_check_cases(name, tmp_path):
    imported(name, tmp_path)
    predicted = nearfield.predict(tmp_path, glasses(), basis="wt")["predicted"]
    assert predicted.tolist() == pytest.approx(cases("result")[name].tolist(), rel=1e-9)


def test_validity_agrees_with_the_limits():
    values = glasses().join(cases("result")[list(INDICES)])
    inside = (values.ge(LIMITS["min"][values.columns]) & values.le(LIMITS["max"][values.columns])).all(axis=1)
    assert nearfield.predict(imported("pct_nl"), glasses(), basis="wt")["in_domain"].tolist() == inside.tolist()
    assert inside.any()
    assert not inside.all()


def test_a_recipe_meets_every_published_limit():
    limits = {name: LIMITS.loc[name, ["min", "max"]].dropna().to_dict() for name in MODELS if name in LIMITS.index}
    models = {name: imported(name) for name in limits}
    problem = {
        "waste": {"Na2O": 45, "Al2O3": 35, "Fe2O3": 12, "P2O5": 3, "Bi2O3": 2, "Cr2O3": 1, "SO3": 1, "PbO": 1},
        "additives": {formula: formula for formula in ["SiO2", "H3BO3", "Li2CO3", "Na2CO3", "CaSiO3", "ZrSiO4"]},
        "limits": [{"model": models[name]} | ends for name, ends in limits.items()],
    }
    result = nearfield.formulate(problem)
    for name, ends in limits.items():
        row = nearfield.predict(models[name], result.glasses).iloc[0]
        assert row["in_domain"]
        assert ends.get("min", 0) <= row["predicted"] <= ends.get("max", float("inf"))
    assert result.recipe.binding


def test_the_sulfate_limit_sets_the_loading_of_a_waste_rich_in_sulfur():
    """The solubility is worked out here from the table of coefficients, for the glass that was printed."""
    limits = {name: LIMITS.loc[name, ["min", "max"]].dropna().to_dict() for name in MODELS if name in LIMITS.index}
    terms = pd.read_csv(DATA / "pnnl35884_model_coefficients.csv").query("model == 'so3_solubility'")
    terms = terms.set_index("term")["coefficient"]
    offset, kept = terms.pop("melter_offset"), 0.85
    problem = {
        "waste": {"Na2O": 45, "Al2O3": 31, "Fe2O3": 12, "P2O5": 3, "Bi2O3": 2, "Cr2O3": 1, "SO3": 5, "PbO": 1},
        "additives": {formula: formula for formula in ["SiO2", "H3BO3", "Li2CO3", "Na2CO3", "CaSiO3", "ZrSiO4"]},
        "limits": [{"model": imported(name)} | ends for name, ends in limits.items()],
        "retention": {"SO3": kept},
    }
    unlimited = nearfield.formulate(problem).recipe
    problem["limits"].append({"model": imported("so3_solubility_before_offset"), "min": f"SO3 + {offset}"})
    result = nearfield.formulate(problem)

    def tolerated(glass):
        fractions = glass.drop("SO3") / glass.drop("SO3").sum()
        fractions = fractions.groupby(lambda oxide: oxide if oxide in terms else "Others").sum()
        return (
            sum(value * fractions.reindex(term.split("*"), fill_value=0).prod() for term, value in terms.items())
            - offset
        )

    print(unlimited.loading, result.recipe.loading, result.gains)
    assert unlimited.glass["SO3"] / kept > tolerated(unlimited.glass) + 0.5
    assert 0 <= tolerated(result.recipe.glass) - result.recipe.glass["SO3"] / kept < 0.002
    assert result.gains["gain without it (wt%)"][0] == pytest.approx(
        100 * (unlimited.loading - result.recipe.loading), abs=0.05
    )
