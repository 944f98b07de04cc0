from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nearfield.tables import read_table

FAULTS = Path(__file__).parents[1] / "faults" / "tables"
GLASSES = pd.read_csv(FAULTS / "glasses.csv")
LINES = (FAULTS / "glasses.csv").read_text(encoding="utf-8").splitlines()


def line(label, rows=GLASSES, statistic="mean", decimals=2):
    return ",".join([label, *map(str, rows.iloc[:, 2:].agg(statistic).round(decimals))])


def with_lines(at, *lines):
    return "\n".join([*LINES[: at + 1], *lines, *LINES[at + 1 :]])


SUMMARISED = {
    "a group's": with_lines(10, line("lab A average,lab A", GLASSES[GLASSES["source"] == "lab A"])),
    "a group's, by name alone": with_lines(30, line("Avg. lab B,", GLASSES[GLASSES["source"] == "lab B"])),
    "labelled as a source": with_lines(30, line(",mean")),
    "of the rows before": with_lines(10, line("Series 1 mean,", GLASSES[:10])),
    "of the last three": with_lines(10, line("G8-10 (avg),lab A", GLASSES[7:10])),
    "on top": with_lines(0, line("Mean of all,")),
    "stale": with_lines(12, "Average,,55,12,16,7,5,5,1"),
    "unlabelled": with_lines(30, "", line(",", decimals=1)),
    "unlabelled, with its SD": with_lines(30, line(","), line(",", statistic="std")),
    "in another language": with_lines(30, "", line("Gemiddelde,")),
    "extremes": with_lines(30, line("min,", statistic="min"), line("max,", statistic="max"), "* by XRF"),
}


@pytest.mark.parametrize("kind", SUMMARISED)
def test_statistics_are_left_out_and_listed_or_else_all_answered(read, kind):
    text = SUMMARISED[kind]
    added = [number for number, typed in enumerate(text.splitlines(), 1) if typed and typed not in LINES]
    table = read(text)
    assert table.text("glass").tolist() == GLASSES["glass"].tolist()
    assert sorted(edit.row for edit in table.edits) == added
    assert len(read(text, every_row=True)) == sum(typed[-1:].isdigit() for typed in text.splitlines())


def test_the_laboratorys_average_is_left_out_of_a_file_and_a_frame():
    for source in (FAULTS / "lab_average.csv", pd.read_csv(FAULTS / "lab_average.csv")):
        assert [edit.row for edit in read_table(source).edits] == [12]


@pytest.mark.parametrize("label", ["EA (mean of 3)", "Max-Na", "SD-1", "high average", "N", ""])
def test_a_glass_is_not_left_out_for_its_name(read, label):
    assert len(read(with_lines(10, "", f"{label},lab A,50,15,18,7,6,4,1.3"))) == 31


def test_a_kind_called_average_and_a_centre_point_are_experiments():
    x = np.random.default_rng(0).uniform(0, 9, (12, 2)).round(2)
    assert len(read_table(pd.DataFrame({"curing": ["poor", "good", "average"] * 4, "x": x[:, 0], "y": x[:, 1]}))) == 12
    design = {"T": [900, 1100, 900, 1100, 1000], "t": [10, 10, 50, 50, 30], "y": [1.21, 3.41, 2.21, 4.41, 2.81]}
    assert len(read_table(pd.DataFrame(design))) == 5


def test_cases_named_in_a_last_column_are_all_answered(read):
    text = "x,y,case\n1,2,nominal\n3,4,hot\n0,1,min\n5,6,max\n"
    assert len(read(text, every_row=True, known=lambda header: header in "xy")) == 4


def test_a_comment_is_no_label(read):
    assert len(read("x,comment\n1,\n3,\n9,\n9,stated by the authors to be a maximum value\n2,\n")) == 5
