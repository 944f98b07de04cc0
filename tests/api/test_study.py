import errno
import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield.materials.glass.composition import convert_basis

OXIDES = ["SiO2", "B2O3", "Na2O", "Al2O3", "ZrO2"]
FIT = [
    "fit",
    "glass",
    "glasses.csv",
    "--target",
    "rate",
    "--basis",
    "wt",
    "--models",
    "linear",
    "--figures",
    "none",
    "--jobs",
    "1",
]


@pytest.fixture
def table(glasses, tmp_path):
    glasses.to_csv(tmp_path / "glasses.csv", index=False)
    return tmp_path / "glasses.csv"


def test_the_default_study_finds_the_planted_law(glass_study):
    study, folder = glass_study
    glass = pd.DataFrame([[52, 15, 20, 8, 5]], columns=OXIDES)
    predicted = nearfield.predict(folder, glass, basis="wt").iloc[0]
    assert predicted["predicted"] == pytest.approx(np.exp(1.4), rel=0.1)
    assert 1.1 < predicted["upper"] / predicted["predicted"] < 1.5
    assert {file.name for file in folder.glob("[!.]*")} == {
        "report.html",
        "results.json",
        "study.toml",
        "model.nearfield",
        "tables",
        "figures",
    }
    assert study.model.simulated


def test_a_new_process_predicts_the_same_in_any_column_order_and_basis(glass_study, glasses, tmp_path):
    study, folder = glass_study
    moles = pd.DataFrame(convert_basis(glasses[OXIDES], OXIDES, "wt", "mol"), columns=OXIDES)
    moles[OXIDES[::-1]].to_csv(tmp_path / "moles.csv", index=False)
    command = [sys.executable, "-m", "nearfield", "predict", folder, tmp_path / "moles.csv", "--basis", "mol"]
    done = subprocess.run(command, capture_output=True, check=True, encoding="utf-8")
    printed, expected = pd.read_csv(io.StringIO(done.stdout)), nearfield.predict(study.model, glasses, basis="wt")
    columns = ["predicted", "lower", "upper"]
    np.testing.assert_allclose(printed[columns], expected[columns], rtol=1e-6)
    assert printed["nearest_row"].tolist() == list(range(2, 98))
    assert "simulated" in done.stderr


def test_far_and_foreign_glasses_are_outside_and_wider(glass_study):
    rows = pd.DataFrame([[52, 15, 20, 8, 5, 0], [20, 50, 17, 8, 5, 0], [49, 15, 20, 8, 5, 3]], columns=[*OXIDES, "PbO"])
    predicted = nearfield.predict(glass_study[1], rows, basis="wt")
    widths = predicted["upper"] / predicted["lower"]
    assert predicted["in_domain"].tolist() == [True, False, False]
    assert "PbO" in predicted["note"][2]
    assert widths[1] > widths[0]


def test_the_study_file_repeats_the_numbers(cli, table, tmp_path):
    assert cli(*FIT, "--out", "first", "--seed", "3").code == 0
    assert cli("run", "first/study.toml", "--out", "second").code == 0
    first, second = (
        json.loads((tmp_path / x / "results.json").read_text(encoding="utf-8")) for x in ("first", "second")
    )
    assert first == second
    assert {file.name for file in tmp_path.iterdir()} == {"glasses.csv", "first", "second"}


def test_a_study_of_a_data_frame_can_be_repeated(glasses, tmp_path):
    study = nearfield.fit_glass(glasses, "rate", basis="wt", models=["linear"], figures="none", jobs=1, out=tmp_path)
    pd.testing.assert_frame_equal(nearfield.run(tmp_path / "study.toml").scores, study.scores)


def test_the_default_folder_never_replaces_results_and_a_named_one_keeps_no_stale_table(cli, table, tmp_path):
    cli(*FIT, "--limit", "3")
    cli(*FIT)
    tables = tmp_path / "nearfield-glasses" / "tables"
    assert (tables / "pass_fail.csv").exists()
    assert (tmp_path / "nearfield-glasses-2" / "report.html").exists()
    (tables / "mine.csv").touch()
    cli(*FIT, "--out", "nearfield-glasses")
    assert not (tables / "pass_fail.csv").exists()
    assert (tables / "mine.csv").exists()


def test_predictions_never_replace_an_input(cli, glass_study, table):
    before = table.read_bytes()
    outcome = cli("predict", glass_study[1], table, "--basis", "wt", "--out", "glasses.csv")
    assert (outcome.code, table.read_bytes()) == (2, before)
    assert "is an input" in outcome.err


def test_predicting_on_predictions_loses_no_column(glass_study, glasses):
    once = nearfield.predict(glass_study[1], glasses.assign(note="mine"), basis="wt")
    twice = nearfield.predict(glass_study[1], once, basis="wt")
    assert len(twice.columns) == len(once.columns) + 8
    assert set(twice["input note"]) == {"mine"}


@pytest.mark.parametrize(
    ("fault", "code", "message"),
    [(OSError(errno.ENOSPC, "No space left on device"), 2, "No space left"), (KeyboardInterrupt(), 130, "Interrupted")],
)
def test_a_full_disk_or_an_interrupt_leaves_the_earlier_outputs_whole(
    cli, table, tmp_path, monkeypatch, fault, code, message
):
    def fail(*arguments):
        raise fault

    def outputs():
        return {
            x: x.read_bytes() for x in (tmp_path / "out").rglob("*") if x.is_file() and x.parent.name != ".unfinished"
        }

    cli(*FIT, "--out", "out")
    before = outputs()
    with monkeypatch.context() as patch:
        patch.setattr("nearfield.api.study_outputs.save_model", fail)
        outcome = cli(*FIT, "--out", "out", "--log")
    assert (outcome.code, outputs()) == (code, before)
    assert message in outcome.err
    assert "resuming after 6 finished" in cli(*FIT, "--out", "out", "--log").err
    assert not (tmp_path / "out" / ".unfinished").exists()


def test_a_tuned_study_reports_its_settings_and_reloads(glasses, tmp_path):
    study = nearfield.fit_glass(glasses, "rate", basis="wt", models=["svm"], tune=6, folds=2, jobs=1, out=tmp_path)
    tuned = pd.read_csv(tmp_path / "tables" / "tuned_settings.csv").set_index("setting")["value"]
    assert tuned.to_dict() == pytest.approx(study.model.predictor.estimator.params_)
    np.testing.assert_allclose(
        nearfield.load_model(tmp_path).predictor.predict(study.data.X), study.model.predictor.predict(study.data.X)
    )
    assert len(study.model.predictor.estimator.history_) == 6
    assert (tmp_path / "figures" / "convergence.svg").exists()


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("simulated_vht.csv", [], True),
        ("Simulated HLW glasses.csv", [], False),
        ("simulated_vht.csv", ["--measured"], False),
        ("mine.csv", ["--simulated"], True),
    ],
)
def test_a_simulant_is_a_real_material(cli, glasses, tmp_path, name, options, expected):
    glasses.to_csv(tmp_path / name, index=False)
    quick = ["--models", "linear", "--folds", 2, "--figures", "none", "--jobs", 1, "--out", "out"]
    outcome = cli("fit", "glass", name, "--target", "rate", "--basis", "wt", *quick, *options)
    assert ("This model was fitted on simulated data" in outcome.err) is expected
    assert nearfield.load_model(tmp_path / "out").simulated is expected


def test_the_targets_error_bar_is_no_feature(glasses):
    bars = dict.fromkeys(["rate SD", "sd_rate", "±", "rate std dev (g/m2/d)"], glasses["rate"] / 10)
    table = glasses[["Na2O", "ZrO2", "rate"]].assign(**bars)
    assert nearfield.fit_table(table, "rate", models="linear", jobs=1).data.space.names == ["Na2O", "ZrO2"]


def test_a_faulty_study_file_is_named(cli, tmp_path):
    (tmp_path / "mine.toml").write_text('domain = "glass"\ntable = "t.csv"\nfolds = 1', encoding="utf-8")
    assert 'mine.toml, key "folds"' in cli("run", "mine.toml").err


def test_a_notebook_shows_the_verdicts_and_names_stay_text(glass_study, glasses):
    study, named = glass_study[0], glasses.head(2).assign(glass="<script>")
    assert "gp</td>" in study._repr_html_()
    shown = nearfield.qualify(study.model, named, max=5, basis="wt")._repr_html_()
    assert "&lt;script&gt;" in shown and "<script>" not in shown and "verdict" in shown


def test_a_saved_model_names_no_folder_of_its_maker(glass_study, glasses):
    study = nearfield.fit_glass(glasses[:24], "rate", basis="wt", start_from=glass_study[1], folds=2, jobs=1)
    assert study.model.settings["start_from"] == "out"
