"""What would flatter a score is found from the data, and ordinary data passes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield import InputError

FAULTS = Path(__file__).parents[1] / "faults" / "studies"
QUICK = {"models": ["linear"], "folds": 5, "jobs": 1}
COUNT = 60
NOISE = np.random.default_rng(5).normal(0, 1, COUNT)


def mixes():
    rng = np.random.default_rng(0)
    water, slag = rng.uniform(0.3, 0.6, COUNT).round(3), rng.uniform(1, 50, COUNT).round(1)
    strength = (95 - 110 * water - 0.2 * slag + rng.normal(0, 2, COUNT)).round(2)
    return pd.DataFrame({"water": water, "slag": slag, "strength (MPa)": strength})


def roles(table, **options):
    return nearfield.check(table, as_="table", target="strength", **options).columns.set_index("column")["role"]


@pytest.mark.parametrize(
    ("header", "make"),
    [
        ("fc", lambda y, x: y),
        ("psi", lambda y, x: (145.038 * y).round()),
        ("z", lambda y, x: np.log10(y).round(2)),
        ("z", lambda y, x: [float(f"{1 / value:.3g}") for value in y]),
        ("z", lambda y, x: np.tanh((y - 40) / 10)),
        ("z", lambda y, x: (y / x["water"]).round(1)),
        ("z", lambda y, x: y - x["slag"]),
        ("grade", lambda y, x: np.where(y > 40, "pass", "fail")),
        ("spread", lambda y, x: (0.05 * y * np.exp(0.2 * NOISE)).round(2)),
        ("strength_se", lambda y, x: np.abs(NOISE)),
        ("strength min", lambda y, x: y - np.abs(NOISE)),
        ("Strength_95% lower (MPa)", lambda y, x: y - 2 - np.abs(NOISE)),
        ("predicted", lambda y, x: y + NOISE),
        ("S.No", lambda y, x: np.arange(COUNT) + 1),
        ("Nr.", lambda y, x: np.delete(np.arange(101, 103 + COUNT), [7, 30])),
        ("order", lambda y, x: np.argsort(NOISE)),
    ],
)
def test_a_leak_is_left_out_whatever_its_header_unless_it_is_asked_for(header, make):
    table = mixes().assign(**{header: lambda x: make(x["strength (MPa)"], x)})
    assert roles(table)[["water", "slag", header]].tolist() == ["feature", "feature", "unused"]
    assert roles(table, features=["water", header])[header] == "feature"


@pytest.mark.parametrize(
    "make",
    [
        lambda y, x: {"load": (y * x["water"]).round(2)},
        lambda y, x: {"gross": y + x["slag"]},
        lambda y, x: {"a": (y + NOISE).round(2), "b": (y - NOISE).round(2), "c": y.where(NOISE > 0)},
        lambda y, x: {"spread (MPa)": (0.05 * y * np.exp(0.05 * NOISE)).round(2)},
        lambda y, x: {"u(strength)": np.abs(NOISE)},
    ],
)
def test_a_leak_is_found_before_the_target_too(make):
    *inputs, target = table = mixes()
    added = make(table[target], table)
    found = roles(table.assign(**added)[[*inputs, *added, target]])
    assert found[[*inputs, *added]].tolist() == ["feature"] * 2 + ["unused"] * len(added)


def test_two_honest_predictors_stay_however_well_they_fit():
    for strength in (lambda x: 90 * x["water"] + x["slag"], lambda x: x["water"] * x["slag"] * np.exp(0.03 * NOISE)):
        assert roles(mixes().assign(**{"strength (MPa)": strength})).tolist() == ["feature", "feature", "target"]


@pytest.mark.parametrize(
    ("column", "doubt"),
    [
        (np.where(mixes()["strength (MPa)"] > 40, "good", "poor"), "looks like a class"),
        (np.repeat(["Febex", "Kunigel", "Volclay", "Boom"], [5, 25, 12, 18]), "blocks as sources do"),
        (np.repeat([3054, 211, 35574, 977], [5, 25, 12, 18]), "blocks as sources do"),
    ],
)
def test_what_the_values_cannot_decide_is_used_and_named(column, doubt):
    found = nearfield.check(mixes().assign(z=column).iloc[:, [3, 0, 1, 2]], target="strength")
    assert found.columns["role"][0] == "feature"
    assert any(doubt in notice.text for notice in found.notices)


@pytest.mark.parametrize(
    ("header", "make"),
    [
        ("time (d)", lambda y: np.arange(COUNT) + 1),
        ("cycles", lambda y: np.arange(COUNT) + 1),
        ("charge", lambda y: np.resize([-1, 0, 1, 2], COUNT)),
        ("z", lambda y: np.resize([-1, 1, 2, 3], COUNT)),
        ("log C", lambda y: np.resize([-1, 0.3, 0.48, 0.7], COUNT)),
        ("T (°C)", lambda y: np.resize([-1, 20, 45, 90], COUNT)),
        ("Eh", lambda y: np.resize([-999, -400, 120, 600], COUNT)),
        ("strength 7 d (MPa)", lambda y: (0.7 * y + NOISE).round(1)),
        ("max", lambda y: NOISE.round(2)),
        ("min", lambda y: (4 * y + 5 * NOISE).round()),
        ("rebound", lambda y: (0.8 * y + 0.2 * NOISE).round(2)),
        ("pulse (km/s)", lambda y: (0.1 * y + 0.05 * NOISE).round(3)),
        ("silica source", lambda y: np.repeat(["fume", "ash", "quartz", "glass", "gel"], 12)),
        ("class", lambda y: np.repeat(["C30", "C40", "C50", "C60"], 15)),
    ],
)
def test_ordinary_data_stays_a_feature(header, make):
    assert roles(mixes().assign(**{header: lambda x: make(x["strength (MPa)"])}))[header] == "feature"


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("source_label", list("vwxyz")),
        ("Quelle", ["Smith 2019", "Li et al.", "Gin (2013)", "Vienna, 2018", "Ojovan2005"]),
        ("origin", [f"lab {x}" for x in "ABCDE"]),
        ("set", [f"R{x}" for x in range(1, 6)]),
    ],
)
def test_a_source_is_found_under_any_header_and_is_never_a_feature(header, names):
    table = mixes().assign(**{header: np.repeat(names, 12)})
    assert roles(table)[header] == "source"
    assert roles(table, group="none")[header] == "unused"
    assert roles(table.assign(doi=table[header]))[[header, "doi"]].sort_values().tolist() == ["source", "unused"]


def with_offsets(header, names, offsets=(9, -7, 4, -10, 8, -3, 11, -8, -2, 6)):
    groups = np.arange(COUNT) * len(names) // COUNT
    shifted = mixes().assign(**{"strength (MPa)": lambda x: x["strength (MPa)"] + np.take(offsets, groups)})
    return shifted.assign(**{header: np.take(names, groups)}).iloc[:, [3, 0, 1, 2]]


@pytest.mark.parametrize(
    ("header", "names", "shuffled"),
    [
        ("set", range(1, 7), False),
        ("set", range(1, 11), True),
        ("z", [3054, 211, 35574, 977, 12008, 4113], False),
        ("year", [1998, 2003, 2004, 2011, 2016, 2019], False),
        ("origin", ["Müller", "Ojovan", "Tanaka", "Frugier", "Petrov"], True),
        ("z", ["J. Smith", "Chen & Li", "Ribet"], False),
        ("measured by", ["AB", "CD", "EF"], True),
    ],
)
def test_numbered_or_named_sources_score_as_if_they_were_headed_so(header, names, shuffled):
    table = with_offsets(header, list(names))
    table = table.sample(frac=1, random_state=0) if shuffled else table
    found, told = (nearfield.fit_table(table, "strength", **QUICK, **x) for x in ({}, {"group": header}))
    assert (found.kind, found.data.space.names) == ("sources", ["water", "slag"])
    assert found.scores["mae"][0] == pytest.approx(told.scores["mae"][0])
    assert roles(table, group="none")[header] == "unused"
    assert roles(table, features=[header, "water"])[header] == "feature"


@pytest.mark.parametrize(
    ("header", "names", "offsets"),
    [
        ("passes", range(1, 7), [0, 14, 17, 18, 18, 18]),
        ("passes", range(1, 7), [0, 11, 17, 16, 9, -4]),
        ("passes", range(1, 7), [0] * 6),
        ("speed", [100, 200, 300, 400, 500], [9, -7, 4, -10, 8]),
        ("cement type", range(1, 6), [9, -7, 4, -10, 8]),
        ("rock", ["Granite", "Basalt", "Gneiss", "Marble", "Dolomite"], [9, -7, 4, -10, 8]),
        ("cation", ["Li", "Na", "Lu", "Ho", "Cs"], [9, -7, 4, -10, 8]),
        ("atomic number", [11, 17, 38, 53, 63], [9, -7, 4, -10, 8]),
        ("z", [-2, -1, 0, 1, 2], [9, -7, 4, -10, 8]),
        ("PI", [12, 25, 33, 48, 61], [0, 3, 6, 9, 12]),
        ("activated by", ["NaOH", "KOH", "waterglass"], [9, -7, 4]),
        ("cast in", ["dry season", "wet season", "monsoon"], [9, -7, 4]),
        ("formation", ["12 Ma", "35 Ma", "170 Ma"], [9, -7, 4]),
    ],
)
def test_a_setting_or_a_kind_in_blocks_stays_a_feature(header, names, offsets):
    assert roles(with_offsets(header, list(names), offsets))[header] == "feature"


def test_beside_named_sources_numbers_stay_a_feature_and_people_are_left_out_with_a_warning():
    labs = np.resize(list("ABCDE"), COUNT)
    assert roles(with_offsets("additive", [1, 2, 3, 4, 5]).assign(lab=labs))["additive"] == "feature"
    checked = nearfield.check(with_offsets("operator", ["AB", "CD", "EF"]).assign(lab=labs), target="strength")
    assert any('"operator" looks like the source of each row, and is left out' in x.text for x in checked.notices)


def test_snake_case_headers_score_as_plain_ones_do():
    study = nearfield.fit_table(FAULTS / "snake_case.csv", "uptake_mg_g", **QUICK)
    assert study.scores["r2"][0] == pytest.approx(0.13, abs=0.01)
    assert any("Not used: std_mg_g (an error bar)" in notice.text for notice in study.notices)


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x,
        lambda x: x.drop(columns="sample").sample(frac=1, random_state=0),
        lambda x: x.rename(columns={"sample": "Probe"}),
        lambda x: x.assign(sample=x["sample"].str[1:].astype(int)).rename(columns={"sample": "Probe"}),
        lambda x: x.drop(columns="sample").assign(pH=np.random.default_rng(0).normal(12, 0.3, len(x))),
    ],
)
def test_a_sample_stays_in_one_fold(change):
    table = pd.read_csv(FAULTS / "samples_at_six_ages.csv")
    study = nearfield.fit_table(changed := change(table), "y", **QUICK)
    names = table["sample"][changed.index].to_numpy()
    assert "Probe" not in study.data.space.names
    assert not any(set(names[train]) & set(names[test]) for train, test in study.folds)


def test_copies_are_flagged_and_true_replicates_still_give_the_noise():
    copied = nearfield.fit_table(FAULTS / "copied_rows.csv", "strength", **QUICK)
    assert copied.values["noise_floor"] is None
    assert copied.tables["curation"]["reason"].str.startswith("a copy of row").sum() == 12
    again = mixes().assign(**{"strength (MPa)": lambda x: x["strength (MPa)"] + np.sqrt(2) * NOISE})
    both = nearfield.fit_table(pd.concat([mixes(), again, mixes()[:30]]), "strength", log=False, **QUICK)
    assert both.evidence.noise == pytest.approx(np.sqrt(np.mean(NOISE**2)))


def test_coarse_replicates_may_agree_by_chance():
    whole = pd.concat([mixes(), mixes().assign(**{"strength (MPa)": lambda x: x["strength (MPa)"] + NOISE})])
    assert nearfield.check(whole.round({"strength (MPa)": 0}), target="strength").rows.empty


@pytest.mark.parametrize("column", ["water", "slag", "strength (MPa)"])
@pytest.mark.parametrize("code", [-9999, -1, -99, 9999])
def test_a_code_for_missing_stops(column, code):
    table = mixes()
    table.loc[[4, 9], column] = code
    with pytest.raises(InputError, match=f'row 6, column.*{code} looks like a code for "missing"'):
        nearfield.fit_table(table, "strength", **QUICK)


@pytest.mark.parametrize(("header", "low", "high"), [("rate", 0.1, 7), ("pH", 7, 11), ("Tg (°C)", 450, 600)])
def test_minus_one_is_a_code_among_small_or_signed_measurements(header, low, high):
    values = np.random.default_rng(0).uniform(low, high, COUNT).round(2)
    with pytest.raises(InputError, match="-1 looks like a code"):
        roles(mixes().assign(**{header: np.where(NOISE > 1.5, -1, values)}))


def test_the_study_chooses_its_scale_unless_told():
    def scale(table, target, **settings):
        return nearfield.fit_table(table, target, **QUICK, **settings).data.target.transform

    table = pd.read_csv(FAULTS / "decades.csv")
    assert (scale(table, "y"), scale(table, "y", log=False)) == ("ln", "none")
    assert scale(table.assign(y=np.log10(1e4 * table["y"])).rename(columns={"y": "log10 y"}), "log10 y") == "none"
    assert scale(mixes().assign(**{"strength (MPa)": lambda x: x["strength (MPa)"] - 12}), "strength") == "none"


def test_a_positive_quantity_is_never_predicted_below_zero_and_a_logarithm_may_be():
    table = mixes().assign(**{"strength (MPa)": lambda x: (x["strength (MPa)"] - 30).clip(lower=0)})
    weak = pd.DataFrame({"water": [0.6], "slag": [50]})
    predicted = nearfield.predict(nearfield.fit_table(table, "strength", **QUICK).model, weak)
    assert predicted[["predicted", "lower"]].to_numpy().tolist() == [[0, 0]]
    logged = nearfield.fit_table(table.rename(columns={"strength (MPa)": "log k"}), "log k", **QUICK).model
    assert nearfield.predict(logged, weak)["lower"][0] < 0


def test_marked_rows_make_a_study_simulated():
    study = nearfield.fit_table(mixes().assign(simulated=True), "strength", **QUICK)
    assert study.model.simulated and study.data.space.names == ["water", "slag"]
    assert not nearfield.fit_table(mixes().assign(simulated="no"), "strength", **QUICK).model.simulated
    with pytest.raises(InputError, match="marks rows as simulated"):
        nearfield.fit_table(mixes().assign(simulated=True), "strength", simulated=False, **QUICK)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"noise": 0.1}, "of the model gpr"), ({"tune": 5}, "no setting to tune"), ({"tune": 5, "paper": True}, "grid")],
)
def test_a_setting_that_would_be_ignored_stops(settings, message):
    with pytest.raises(InputError, match=message):
        nearfield.fit_table(mixes(), "strength", **QUICK, **settings)


def test_predict_accounts_for_its_columns_and_options(glasses):
    model = nearfield.fit_table(mixes(), "strength", **QUICK).model
    assert 'Not used by the model: "strength (MPa)".' in [
        x.text for x in nearfield.predict(model, mixes()).attrs["notices"]
    ]
    with pytest.raises(InputError, match="no composition"):
        nearfield.predict(model, mixes(), basis="wt")
    with pytest.raises(InputError, match='"banana" is not a basis'):
        nearfield.predict(nearfield.fit_glass(glasses, "rate", basis="wt", **QUICK).model, glasses, basis="banana")
