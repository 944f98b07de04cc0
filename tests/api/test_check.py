import json
from pathlib import Path

import pandas as pd
import pytest

import nearfield

FAULTS = Path(__file__).parents[1] / "faults" / "studies"


def test_a_workbook_is_accounted_for_without_a_target():
    found = nearfield.check(FAULTS / "six_campaigns.xlsx")
    columns = found.columns.set_index("column")
    assert (found.material, found.basis, len(columns)) == ("glass", "wt%", 37)
    assert columns.loc[["Glass ID", "Study", "SiO2 (wt%)", "TL (°C)"], ["role", "unit"]].to_numpy().tolist() == [
        ["label", ""],
        ["source", ""],
        ["component", "wt%"],
        ["unused", "°C"],
    ]
    assert found.groups["rows"].tolist() == [10, 7, 18, 22, 8, 35]


def test_rows_left_out_or_changed_are_listed_by_their_numbers(glasses):
    table = glasses.assign(rate=glasses["rate"].where(glasses.index != 3))
    table.loc[5, "SiO2"] += 2
    rows = nearfield.check(table, basis="wt", target="rate").rows
    assert rows[["row", "label", "action"]].to_numpy().tolist() == [[7, "G5", "changed"], [5, "G3", "skipped"]]


def test_three_rows_can_be_checked(glasses):
    assert len(nearfield.check(glasses[:3], basis="wt").cells) == 3


def test_a_fit_has_the_same_account(glass_study):
    study, folder = glass_study
    found = nearfield.check(folder.parent / "simulated_glasses.csv", basis="wt", target="rate", log=True)
    pd.testing.assert_frame_equal(found.columns, study.tables["columns"])


def test_the_command_names_the_option_that_corrects(cli):
    table = FAULTS / "log_of_target.csv"
    line = next(x for x in cli("check", table, "--target", "y").out.splitlines() if x.startswith("log y"))
    assert "computed from y" in line and "--features" in line
    assert json.loads(cli("check", FAULTS / "decades.csv", "--as", "table", "--json").out)["material"] == "table"


def test_an_option_of_another_material_stops():
    with pytest.raises(nearfield.InputError, match="`basis` means nothing"):
        nearfield.check(FAULTS / "log_of_target.csv", as_="table", basis="wt")


def test_a_basis_shows_that_two_oxides_are_a_glass():
    binary = pd.DataFrame({"SiO2": [60, 70, 80], "Na2O": [40, 30, 20]})
    assert nearfield.check(binary, basis="mol").basis == "mol%"
