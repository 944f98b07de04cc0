from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from nearfield import InputError
from nearfield.files import output_file, output_folder
from nearfield.notices import command
from nearfield.tables import read_table, write_table
from nearfield.tables.answers import with_results


def write(folder, text, names=("report.html", "results.json", "tables/curve.csv")):
    with output_folder(folder) as scratch:
        (scratch / "tables").mkdir()
        for name in names:
            (scratch / name).write_text(text, encoding="utf-8")


@command
def fit_cell(*arguments):
    write(*arguments)


@command
def barrier(*arguments):
    write(*arguments)


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("[!.]*.*")}


def test_a_command_replaces_its_own_output_and_clears_its_stale_tables(tmp_path):
    fit_cell(tmp_path, "first")
    (tmp_path / "tables" / "mine.csv").write_bytes(b"mine")
    fit_cell(tmp_path, "second", ["report.html", "results.json"])
    assert contents(tmp_path) == {"report.html": b"second", "results.json": b"second", "tables/mine.csv": b"mine"}


@pytest.mark.parametrize("name", ["report.html", "results.json", "tables/curve.csv"])
@pytest.mark.parametrize("ran_before", [False, True])
def test_a_users_own_or_edited_file_is_kept(tmp_path, name, ran_before):
    if ran_before:
        fit_cell(tmp_path, "first")
    (tmp_path / "tables").mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="would be overwritten"):
        fit_cell(tmp_path, "second")
    assert contents(tmp_path) == before


def test_another_commands_output_is_kept(tmp_path):
    fit_cell(tmp_path, "cell")
    with pytest.raises(InputError, match="another command"):
        barrier(tmp_path, "barrier")
    assert set(contents(tmp_path).values()) == {b"cell"}


def test_a_folder_of_the_first_version_belongs_to_the_command_that_wrote_it(tmp_path):
    (tmp_path / "tables").mkdir()
    for name in ("report.html", "results.json", "tables/curve.csv", ".report-parts"):
        (tmp_path / name).write_bytes(b"tables/curve.csv")
    with pytest.raises(InputError, match="another command"):
        barrier(tmp_path, "barrier")
    fit_cell(tmp_path, "cell")
    assert set(contents(tmp_path).values()) == {b"cell"}


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_answers_replace_only_earlier_answers_that_nobody_has_edited(tmp_path, name):
    def answer(**columns):
        with_results(read_table(pd.DataFrame(columns)), pd.DataFrame({"predicted": [2.5]}), tmp_path / name, [])

    answer(x=[1])
    answer(other=[7])
    assert read_table(tmp_path / name).columns == ["other", "predicted"]
    for users in ({"other": [7], "predicted": [3.1]}, {"other": [7], "predicted": [2.5], "y": [3]}):
        write_table(pd.DataFrame(users), tmp_path / name)
        edited = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match="was changed after this command wrote it"):
            answer(other=[7])
        assert (tmp_path / name).read_bytes() == edited


def test_tables_written_into_one_folder_at_the_same_time_can_all_be_written_again(tmp_path):
    def save(number, text):
        with output_file(tmp_path / f"{number}.csv") as path:
            path.write_bytes(text)

    with ThreadPoolExecutor(8) as pool:
        for text in (b"first", b"second"):
            list(pool.map(save, range(40), [text] * 40))
    assert list(contents(tmp_path).values()) == [b"second"] * 40


def test_a_lock_that_a_killed_command_left_is_cleared(tmp_path, monkeypatch):
    monkeypatch.setattr("nearfield.files._LONGEST_WAIT_SECONDS", 0.01)
    (tmp_path / ".nearfield-lock").mkdir()
    fit_cell(tmp_path, "first")
    assert [file.name for file in tmp_path.glob(".*")] == [".nearfield-outputs"]


def test_outputs_are_staged_with_ordinary_permissions(tmp_path):
    (tmp_path / "ordinary").mkdir()
    with output_folder(tmp_path) as scratch:
        assert scratch.stat().st_mode == (tmp_path / "ordinary").stat().st_mode


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "a").touch()
    with pytest.raises(InputError, match="no folder"), output_file(tmp_path / "a" / "b.csv"):
        pass


def test_one_locked_file_leaves_all_as_they_were(tmp_path, monkeypatch):
    def locked(path, mode="r", *others, **options):
        if path == tmp_path / "b" and mode != "r":
            raise PermissionError
        return opened(path, mode, *others, **options)

    with output_folder(tmp_path) as scratch:
        for name in "abc":
            (scratch / name).write_bytes(b"old")
    opened = Path.open
    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(InputError, match="in use"), output_folder(tmp_path) as scratch:
        for name in "abc":
            (scratch / name).write_bytes(b"new")
    assert [file.read_text(encoding="utf-8") for file in tmp_path.glob("?")] == ["old"] * 3
