import hashlib
import re
from datetime import date
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest

import nearfield
from nearfield.explain.effort import BRIEF
from nearfield.explain.explanation import Choices, Subjects, explain
from nearfield.report.typography import as_html, typeset


def text_of(folder):
    html = (folder / "report.html").read_text(encoding="utf-8")
    return html[html.index("<body>") : html.index("<script>")]


def labels_in(figure):
    return re.findall(r">([^<>]+)</(?:text|tspan)>", figure.read_text(encoding="utf-8"))


def test_three_answers_and_two_figures_come_before_anything_folded(glass_study):
    page = text_of(glass_study[1])
    front = page[: page.index('<details class="section"')]
    assert re.findall("<h2>(.*?)</h2>", front)[:3] == ["How good it is", "What matters", "What needs attention"]
    assert re.findall(r'data-name="(\w+)"', front) == ["parity", "effects"]
    assert "rises most with Na<sub>2</sub>O" in front and "falls most with ZrO<sub>2</sub>" in front
    numbers = re.findall(r"<b>Figure (\d+)\.", page)
    assert numbers == [str(number) for number in range(1, page.count("<figure>") + 1)]


def test_a_default_study_leaves_the_paper_alone(glass_study):
    folder = glass_study[1]
    assert not re.search("the (glass )?paper|random folds", text_of(folder), re.IGNORECASE)
    assert not [*folder.glob("*/overfitting*"), *folder.glob("*/extremes*")]


def test_the_parity_plot_has_real_units_and_the_scores_of_its_points(glass_study, glasses):
    rows, labels = pd.read_csv(glass_study[1] / "tables/held_out.csv"), labels_in(glass_study[1] / "figures/parity.svg")
    residuals = np.log(glasses["rate"]) - rows["predicted"]
    np.testing.assert_allclose(rows["residual"], residuals, atol=1e-6)
    assert f"R² = {1 - (residuals**2).mean() / np.log(glasses['rate']).var(ddof=0):.3f}, in logarithms" in labels
    assert {"Measured rate", "1", "10"} <= set(labels) and any(label.startswith("RMSE = ") for label in labels)
    bias = pd.read_csv(glass_study[1] / "tables/bias.csv").query("banded_by == 'measured'")
    assert np.average(bias["mean_residual"], weights=bias["rows"]) == pytest.approx(residuals.mean(), abs=1e-6)


def test_figures_have_subscripts_and_tables_do_not(glass_study):
    assert {"Na₂O", "ZrO₂", "Change in the component (wt%)"} <= set(labels_in(glass_study[1] / "figures/effects.svg"))
    assert "Na2O" in pd.read_csv(glass_study[1] / "tables/shap.csv").columns


@pytest.mark.parametrize("text", ["B2", "CS3", "SON68", "HLW98-51", "visc_SiO2", "Na2O.xlsx", "Al2O3-2", "Cs-137"])
def test_a_name_that_is_no_formula_stays_as_it_is(text):
    assert typeset(text) == as_html(text) == text


def test_an_equation_says_when_it_is_no_part_of_the_model_and_a_limit_is_drawn(glasses, tmp_path):
    stepped = glasses.assign(rate=np.where(glasses["Na2O"] > glasses["Na2O"].median(), 9.0, 1.0) + glasses["rate"] / 99)
    stepped.to_csv(tmp_path / "glasses.csv", index=False)
    options = {"basis": "wt", "models": ["linear", "lgbm"], "folds": 2, "limit": 5, "jobs": 1, "start_from": "none"}
    study = nearfield.fit_glass(tmp_path / "glasses.csv", "rate", out=tmp_path / "out", **options)
    assert study.model.name == "lgbm" and "has a weight of 0" in text_of(tmp_path / "out")
    assert all("limit, 5" in labels_in(tmp_path / f"out/figures/{name}.svg") for name in ("parity", "effects"))

    record = pd.read_csv(tmp_path / "out/tables/record.csv").set_index(["item", "name"])["value"].to_dict()
    assert record["input SHA-256", "glasses.csv"] == hashlib.sha256((tmp_path / "glasses.csv").read_bytes()).hexdigest()
    assert (record["made", "nearfield"], record["made", "date"]) == (version("nearfield"), str(date.today()))
    assert record["setting", "limit"] == "5.0" and "lgbm (LightGBM)" in record["model", "reference"]
    assert str(tmp_path) not in text_of(tmp_path / "out")


def test_any_commands_report_records_its_model_and_its_arguments(glass_study, glasses, tmp_path):
    nearfield.explain_model(glass_study[1], glasses[:3], basis="wt", seed=7, out=tmp_path, figures="none", jobs=1)
    record = pd.read_csv(tmp_path / "tables/record.csv").set_index(["item", "name"])["value"].to_dict()
    saved = (glass_study[1] / "model.nearfield").read_bytes()
    assert record["input SHA-256", "model.nearfield"] == hashlib.sha256(saved).hexdigest()
    assert record["setting", "seed"] == "7" and "fitted on 96 rows" in record["model", "reference"]


def test_a_copy_of_the_model_ranks_exactly_as_the_model_does(glass_study):
    """So no difference between a blend's bars and its members' comes from the rows that each was sampled on."""
    study = glass_study[0]
    found = explain(
        study.model, Subjects.sample(study.data, 30), Choices(effort=BRIEF), [], {"copy": study.model.predictor}
    )
    np.testing.assert_allclose(found.importance["copy"], found.importance[study.model.name])
