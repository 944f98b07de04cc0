import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nearfield.explain.dependence import dependence
from nearfield.explain.interactions import strongest_partners
from nearfield.explain.rankings import agreement, spearman, tiers
from nearfield.explain.samples import mean_row, median_row
from nearfield.explain.traces import Traces, jackknife
from nearfield.materials.clay.space import ClaySpace
from nearfield.materials.glass.reader import GlassSpace
from nearfield.models.features import Feature, FeatureSpace

OXIDES = ["Al2O3", "K2O", "Li2O", "Na2O", "SiO2"]
GLASS = GlassSpace([Feature(oxide, "fraction") for oxide in OXIDES], "mol", "wt")
PLAIN = FeatureSpace([Feature(name) for name in "abcd"])


def test_a_trace_keeps_the_total_and_the_other_ratios_in_the_users_units():
    X = np.random.default_rng(0).dirichlet([6, 3, 3, 15, 50], 200)
    traces = Traces.of(GLASS, median_row(GLASS, X), X, [3])
    shown, medians = GLASS.shown(traces.X), np.median(GLASS.shown(X), axis=0)
    np.testing.assert_allclose(shown[[0, -1], 3], np.percentile(GLASS.shown(X)[:, 3], [15, 85]))
    np.testing.assert_allclose(traces.X.sum(axis=1), 1)
    np.testing.assert_allclose(shown[:, 0] / shown[:, 4], medians[0] / medians[4])


def test_effects_are_ranked_and_grouped():
    X = np.random.default_rng(1).uniform(-1, 1, (500, 4))
    traces = Traces.of(PLAIN, np.zeros((1, 4)), X, [0, 1, 2, 3])
    output = traces.X @ [-2, 3, 0.01, 0] + 2 * traces.X[:, 3] ** 2
    effects = traces.effects(output, np.empty((0, len(output)))).set_index("feature")
    assert effects["effect"].to_dict() == {"a": "lowers", "b": "raises", "c": "little effect", "d": "rises and falls"}
    assert (effects.index[0], effects.index[1]) == ("b", "a")
    np.testing.assert_allclose(effects.loc[["a", "b"], "slope"], [-2, 3])
    shaky = np.array([output + tilt * traces.X[:, 0] for tilt in (-2, 0, 2)])
    assert traces.effects(output, shaky).set_index("feature").loc["a", "effect"] == "unclear"


def test_the_jackknife_of_a_mean_is_students_interval():
    values = np.random.default_rng(2).normal(size=5)
    refitted = np.array([np.delete(values, left_out).mean() for left_out in range(5)])
    assert jackknife(refitted) == pytest.approx(stats.t.interval(0.9, 4, scale=stats.sem(values))[1])


def test_reference_rows_suit_each_kind_of_feature():
    space = FeatureSpace([Feature("a"), Feature("b", log=True), Feature("c", "category", levels=["x", "y", "z"])])
    X = np.array([[1, 1e-12, 2], [2, 1e-11, 0], [6, 1e-7, 2], [np.nan, 1e-10, 1]])
    np.testing.assert_allclose(mean_row(space, X), [[3, 1e-10, 2]])
    np.testing.assert_allclose(median_row(space, X), [[2, 5.5e-11, 2]])


def test_accumulated_effects_ignore_what_a_model_does_far_from_the_data():
    a, jitter = np.random.default_rng(3).uniform(0, 1, (2, 600))
    X = np.column_stack([a, a + 0.02 * (jitter - 0.5), jitter, jitter])

    def function(rows):
        return rows[:, 0] + 20 * np.maximum(np.abs(rows[:, 0] - rows[:, 1]) - 0.2, 0)

    curve = dependence(function, PLAIN, X, [0])
    np.testing.assert_allclose(np.diff(curve["accumulated"]), np.diff(curve["value"]))
    every_row = [function(np.column_stack([np.full(600, value), X[:, 1:]])).mean() for value in curve["value"]]
    np.testing.assert_allclose(curve["partial"], every_row, atol=0.4)
    assert curve["partial"].iloc[0] > curve["partial"].iloc[6] + 3


@pytest.mark.parametrize(("untied", "slope"), [(False, -1 / 2700), (True, 0)])
def test_porosity_follows_density_unless_untied(untied, slope):
    names = ["dry density", "grain density", "porosity"]
    space = ClaySpace([Feature(name) for name in names], [""] * 3, np.ones(3), np.zeros(3))
    density = np.linspace(1000, 1900, 40)
    X = np.column_stack([density, np.full(40, 2700), 1 - density / 2700])
    curve = dependence(lambda rows: rows[:, 2], space, X, [0], untied)
    for method in ("partial", "accumulated"):
        np.testing.assert_allclose(np.diff(curve[method]) / np.diff(curve["value"]), slope, atol=1e-12)


def test_a_sum_is_found_as_partner_and_an_additive_feature_has_none():
    X = np.random.default_rng(4).dirichlet([6, 5, 5, 8, 50], 150)
    centred, values = X - X.mean(axis=0), np.zeros(X.shape)
    values[:, 0] = -30 * centred[:, 0] * centred[:, 1:4].sum(axis=1)
    values[:, 4] = centred[:, 4] + 3 * centred[:, 4] ** 2
    partners = strongest_partners(GLASS, X, values, [0, 4])
    assert partners[["feature", "partner", "slope"]].to_numpy().tolist() == [["Al2O3", "total alkali", "falls"]]


def test_spearman_skips_gaps_and_categories():
    a, noise = np.random.default_rng(5).normal(size=(2, 50))
    X = np.column_stack([np.where(np.arange(50) < 10, np.nan, a), np.arange(50) % 2])
    found = spearman(FeatureSpace([Feature("a"), Feature("b", "category", levels=["x", "y"])]), X, noise - a)
    assert found["a"] == pytest.approx(stats.spearmanr(a[10:], (noise - a)[10:]).statistic)
    assert np.isnan(found["b"])


def test_agreement_compares_sizes_and_tiers_need_every_refit():
    rankings = pd.DataFrame({"one": [3, 2, 1], "two": [-0.9, 0.5, 0.1], "three": [1, 2, 3]}, index=list("abc"))
    table = agreement(rankings)
    assert table["leading feature"].tolist() == ["a", "a", "c"]
    assert table["one"].tolist() == pytest.approx([1, 1, -1])
    assert tiers(rankings["one"], rankings[["two"]]) == [["a"], ["b"], ["c"]]
    assert tiers(rankings["one"], rankings[["two", "three"]]) == [["a", "b", "c"]]
