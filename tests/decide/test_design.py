import io
import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import beta, kstest

import nearfield
from nearfield.decide.polytope import Polytope

SIMPLEX = {"basis": "mol", "bounds": {oxide: {"min": 0} for oxide in ["SiO2", "B2O3", "Na2O"]}}
BOUNDS = {"SiO2": [40, 58], "B2O3": [6, 20], "Na2O": [10, 24], "Al2O3": [3, 12], "ZrO2": [2, 2]}
REGION = {"basis": "wt%", "bounds": BOUNDS | {"ZrO2": 2, "(Na2O + Al2O3) / SiO2": {"max": 0.7}}}


def rows(result, oxides=("SiO2", "B2O3", "Na2O")):
    return sorted(map(tuple, result.table[list(oxides)].to_numpy()))


def test_the_sample_of_a_simplex_is_uniform():
    shares = Polytope(np.eye(8), list("abcdefgh")).sample(2000, np.random.default_rng(0))
    assert min(kstest(column, beta(1, 7).cdf).pvalue for column in shares.T) > 0.001


def test_the_d_optimal_designs_of_a_simplex_are_scheffes_lattices():
    corners = sorted(set(itertools.permutations([100, 0, 0])))
    linear = nearfield.design(SIMPLEX, 6, criterion="D-optimal")
    assert rows(linear) == sorted(2 * corners)
    assert linear.quality["d_efficiency"] == pytest.approx(1, abs=0.01)
    # Each coefficient is the mean of two runs, and a share's mean square over the simplex is 1/6.
    assert linear.quality["mean_variance"] == pytest.approx(3 / 2 / 6, rel=0.03)
    lattice = sorted({*corners, *itertools.permutations([50, 50, 0])})
    assert rows(nearfield.design(SIMPLEX, 6, criterion="d", terms="quadratic")) == lattice


def test_an_i_optimal_design_adds_the_centre():
    """Goos, Jones and Syafitri (2016): for seven runs, the lattice and the centroid."""
    found = np.array(rows(nearfield.design(SIMPLEX, 7, criterion="i", terms="quadratic")))
    expected = [[0, 0, 100]] * 3 + [[0, 50, 50]] * 3 + [[33.3] * 3]
    assert np.array(sorted(np.sort(found).tolist(), key=max, reverse=True)) == pytest.approx(np.array(expected), abs=4)


@pytest.mark.parametrize(("criterion", "terms"), [("space-filling", "linear"), ("d", "linear"), ("i", "quadratic")])
def test_the_glasses_keep_their_bounds_as_printed(cli, tmp_path, criterion, terms):
    lines = [f'"{name}" = {{ min = {low}, max = {high} }}' for name, (low, high) in BOUNDS.items()]
    (tmp_path / "r.toml").write_text("\n".join(['basis = "wt"', "[bounds]", *lines, '"Na2O / SiO2" = { max = 0.47 }']))
    outcome = cli(
        "design", "r.toml", "--n", 15, "--criterion", criterion, "--terms", terms, "--centroid", "--replicates", 2
    )
    table = pd.read_csv(io.StringIO(outcome.out))
    assert table[list(BOUNDS)].sum(axis=1).tolist() == pytest.approx([100] * 15, abs=1e-9)
    assert all(table[oxide].between(*ends).all() for oxide, ends in BOUNDS.items())
    assert (table["Na2O"] / table["SiO2"] <= 0.47 + 1e-12).all()
    assert table["note"].str.contains("replicate of").sum() == table.duplicated(list(BOUNDS)).sum() >= 2
    assert (table["note"] == "centroid").sum() == 1
    assert "D-efficiency" in outcome.err


def test_space_filling_glasses_lie_further_apart_than_any_random_ones():
    found = np.array(rows(nearfield.design(SIMPLEX, 10)))
    random = 100 * np.random.default_rng(0).dirichlet([1, 1, 1], (500, 10))
    assert pdist(found).min() > 1.5 * max(pdist(x).min() for x in random)


def test_a_design_completes_the_glasses_already_made():
    made = pd.DataFrame({"SiO2 (mol%)": [100, 100, 0, 0], "B2O3 (mol%)": [0, 0, 100, 100]})
    result = nearfield.design(SIMPLEX, 2, criterion="d", existing=made)
    assert rows(result) == [(0, 0, 100)] * 2
    assert result.table["glass"].tolist() == ["D05", "D06"]


@pytest.mark.parametrize("criterion", ["space-filling", "d"])
def test_a_limit_keeps_the_glasses_meltable(publish, criterion):
    model = publish({"SiO2": 10.0, "Na2O": -10.0, "Others": 0.0}, rmse=0.1)
    table = nearfield.design(REGION | {"limits": [{"model": model, "max": 2.6}]}, 8, criterion=criterion).table
    assert 25 < (table["SiO2"] - table["Na2O"]).max() <= 26
    with pytest.raises(nearfield.InputError, match=r"p at most 1: 0\.0%"):
        nearfield.design(REGION | {"limits": [{"model": model, "max": 1}]})


def test_suggestions_may_come_from_the_same_region(glass_study):
    table = nearfield.suggest(glass_study[0].model, 5, region=REGION)
    assert all(table[f"{oxide} (wt%)"].between(*ends).all() for oxide, ends in BOUNDS.items())


@pytest.mark.parametrize(
    ("region", "options", "message"),
    [
        ({"bounds": BOUNDS}, {}, "by mass or by mole"),
        ({"basis": "wt", "bounds": {"SiO2": [0.4, 0.7], "Na2O": [0.3, 0.6]}}, {}, "in percent"),
        (REGION | {"bounds": BOUNDS | {"Na2O + K2O": {"max": 20}}}, {}, "K2O, which has no bound"),
        (REGION | {"bounds": BOUNDS | {"Na2O + B2O3": {"max": 15}}}, {}, "no glass has all of"),
        (REGION, {"n": 9, "criterion": "d", "terms": "quadratic"}, "at least 10 glasses"),
        (REGION, {"n": 3, "replicates": 3}, "leave room"),
        (REGION, {"criterion": "a"}, "give space-filling"),
    ],
)
def test_bad_regions(region, options, message):
    with pytest.raises(nearfield.InputError, match=message):
        nearfield.design(region, **options)
