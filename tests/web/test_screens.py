import json
import shlex
import tomllib
from importlib.resources import files

import openpyxl
import pandas as pd
import pytest
import tomli_w
from playwright.sync_api import expect

import nearfield
from nearfield.transport.cell.simulation import simulate_cells
from nearfield.web.screens.places import FORMS

HOSTILE = "<img src=x onerror=window.injected=1>"


def run(page, workbench):
    """Press Run, and return the folder that gets the result."""
    page.get_by_role("button", name="Run").click()
    outcome = page.locator("#outcome .result > header h1, #outcome > .error")
    page.wait_for_url("**run=*")
    outcome.wait_for()
    assert page.locator("#outcome > .error").all_inner_texts() == []
    return workbench.folder / outcome.inner_text()


def test_start_offers_demos_and_lists_the_command_lines_work(workbench, page):
    page.goto(workbench.address)
    expect(page.get_by_role("link", name="viscosity")).to_be_visible()
    page.get_by_role("button", name="clay").click()
    expect(page.locator(".running")).to_contain_text("nearfield demo clay --out nearfield-demo-clay")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#outcome")).to_contain_text("Cancelled")
    assert not (workbench.folder / "nearfield-demo-clay" / "report.html").exists()

    page.get_by_role("link", name="Start").click()
    page.locator("#earlier").get_by_role("link", name="rate", exact=True).click()
    page.frame_locator("iframe").locator("svg.marks").first.wait_for(state="attached")
    expect(page.locator(".command")).to_have_text("nearfield run rate/study.toml")
    page.get_by_text("Download tables and figures").click()
    with page.expect_download() as table:
        page.locator("li", has_text="held_out").first.get_by_text(".xlsx").click()
    with table.value.path().open("rb") as stream:
        cells = [cell for row in openpyxl.load_workbook(stream).active for cell in row if cell.value == "=1+1"]
    assert [cell.data_type for cell in cells] == ["s"]
    with page.expect_download() as figure:
        page.get_by_role("link", name="PDF").first.click()
    assert figure.value.path().read_bytes().startswith(b"%PDF")


def test_a_workbook_is_corrected_and_fitted_with_its_tab_closed(workbench, page, browser, glasses, tmp_path):
    table = glasses.head(40).astype({"Na2O": object}).assign(**{HOSTILE: HOSTILE})
    table.loc[5, "Na2O"] = "see log"
    table.to_excel(book := tmp_path / "simulated_melts.xlsx", index=False)
    page.goto(workbench.at("study"))
    page.locator("[type=file]").set_input_files(book)
    expect(page.locator("#as_read .error")).to_contain_text("Basis")
    page.get_by_label("Basis").select_option("wt")
    expect(page.locator("td.faulty").get_by_label("Row 7, Na2O")).to_have_value("see log")
    page.get_by_label("Row 7, Na2O").fill(str(glasses["Na2O"][5]))
    page.keyboard.press("Enter")
    expect(page.locator("[data-role=component]")).to_have_count(5)
    page.get_by_label("Unit of rate").fill("g/m2/d")
    page.keyboard.press("Enter")
    page.get_by_label("Role of rate (g/m2/d)").select_option("target")
    expect(page.locator("[data-role=target]")).to_contain_text("rate")
    page.reload()
    expect(page.locator(".cells td").last).to_have_text(HOSTILE)
    page.get_by_text("More settings").click()
    for label, text in [("Models", "pqm"), ("Folds", "2"), ("Jobs", "1")]:
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_label("Figures").select_option("none")
    page.get_by_role("button", name="Fit").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    following = page.url
    page.goto("about:blank")

    page.goto(following)
    expect(page.frame_locator("iframe").locator("h1")).to_contain_text("rate")
    model = nearfield.load_model(workbench.folder / "nearfield-simulated_melts-corrected")
    assert (model.target.unit, model.simulated, len(model.evidence.data)) == ("g/m2/d", True, 40)
    assert (workbench.folder / book.name).read_bytes() == book.read_bytes()


def test_a_file_that_is_no_table_gets_a_message(workbench, page):
    page.goto(workbench.address)
    page.locator("[type=file]").set_input_files({"name": "a.exe", "mimeType": "text/plain", "buffer": b"a"})
    expect(page.locator("#alarm")).to_contain_text("is not a kind of file")
    dragged = page.evaluate_handle("new DataTransfer()")
    dragged.evaluate("dragged => dragged.items.add(new File(['PK'], 'torn.xlsx'))")
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": dragged})
    expect(page.locator("#as_read .error")).to_contain_text("torn.xlsx")
    page.goto(workbench.at("study", table="../secret.csv"))
    expect(page.locator("#as_read")).to_contain_text("outside the workbench's folder")


@pytest.mark.parametrize(("screen", "words"), [(screen, words) for screen in FORMS for words in FORMS[screen]])
def test_every_command_has_a_form(workbench, screen, words):
    text = workbench.request(f"/?screen={screen}&command={words.replace(' ', '+')}").text
    assert f"<h1>{FORMS[screen][words]}</h1>" in text
    assert text.count("notice error") == 1  # The empty one of every page.


def test_qualify_gives_what_its_command_gives(workbench, page, cli, monkeypatch):
    page.goto(workbench.at("decide", model="rate"))
    page.get_by_label("Table", exact=True).select_option("simulated_candidates.csv")
    page.get_by_label("Upper limit").fill("4")
    page.get_by_text("More settings").click()
    page.get_by_label("Basis").select_option("wt")
    folder = run(page, workbench)
    shown = pd.read_csv(folder / "qualify.csv")
    expect(page.locator("#outcome table").first).to_contain_text("verdict")
    monkeypatch.chdir(workbench.folder)
    (folder / "qualify.csv").unlink()
    assert cli(*shlex.split(page.locator(".command").text_content())[1:]).code == 0
    pd.testing.assert_frame_equal(pd.read_csv(folder / "qualify.csv"), shown)


def test_a_region_is_edited_in_a_form_and_designed(workbench, page):
    page.goto(workbench.at("decide", command="design"))
    page.get_by_label("Number of experiments").fill("9")
    bounds = page.locator("[data-key=bounds]")
    bounds.locator(".pair").last.get_by_label("Remove").click()
    bounds.get_by_role("button", name="Add").click()
    added = bounds.locator(".pair").last
    added.get_by_label("Name").fill("Li2O")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#outcome")).to_contain_text("give Li2O both a name and a value")
    added.get_by_label("Min").fill("1")
    added.get_by_label("Max").fill("2.5")
    glasses = pd.read_csv(run(page, workbench) / "design.csv")
    assert len(glasses) == 9
    assert glasses.filter(like="Li2O").iloc[:, 0].between(1, 2.5).all()
    assert glasses.filter(like="ZrO2").empty


def test_the_example_waste_is_formulated(workbench, page):
    page.goto(workbench.at("decide", command="formulate", jobs="1"))
    run(page, workbench)
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("loading")


def test_experiments_are_suggested(workbench, page):
    page.goto(workbench.at("decide", command="suggest", model="rate"))
    page.get_by_label("Number of experiments").fill("3")
    assert len(pd.read_csv(run(page, workbench) / "suggest.csv")) == 3


def test_de_is_looked_up_after_a_mistake(workbench, page):
    page.goto(workbench.at("diffusion", command="diffusivity"))
    page.get_by_label("Species").fill("I-")
    page.get_by_label("Dry density").fill("dense")
    page.keyboard.press("Enter")
    expect(page.locator("#outcome .error")).to_contain_text('“Dry density”: "dense" is not a number')
    page.get_by_label("Dry density").fill("1600")
    page.keyboard.press("Enter")
    page.locator("#outcome iframe").wait_for()
    said = json.loads((workbench.folder / "nearfield-diffusivity" / "answer.json").read_bytes())
    assert said["summary"] == nearfield.diffusivity("I-", 1600).summary


def test_a_cell_is_fitted_from_its_own_file(workbench, page, tmp_path):
    cell = simulate_cells(0)[0]
    cell.curve.to_csv(tmp_path / "simulated_run.csv", index=False)
    (tmp_path / "run.toml").write_text(tomli_w.dumps(cell.settings), encoding="utf-8")
    page.goto(workbench.at("diffusion"))
    page.get_by_label("Add a file as Curve").set_input_files(tmp_path / "simulated_run.csv")
    expect(page.get_by_role("listbox")).to_have_values(["simulated_run.csv"])
    page.get_by_label("Add a settings file").set_input_files(tmp_path / "run.toml")
    page.wait_for_url("**cell=run.toml*")
    fit = pd.read_json(run(page, workbench) / "results.json", typ="series")
    assert fit["De"]["value"] == pytest.approx(cell.De, rel=0.2, abs=0)
    assert not (workbench.folder / "run-2.toml").exists()


def test_the_barriers_form_keeps_a_whole_inventory_and_stays_in_the_folder(workbench, page):
    page.goto(workbench.at("diffusion", command="barrier", samples="0"))
    page.locator("[data-key=transport] > div > details > summary").click()
    page.locator("[data-key=transport]").get_by_label("Model", exact=True).fill("../secret.csv")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#outcome")).to_contain_text("outside the workbench's folder")
    page.get_by_label("Start from").select_option("example:inventory")
    page.wait_for_url("**inventory*")
    page.get_by_label("Duration").fill("1e6 furlongs")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#outcome .error")).to_contain_text("duration")
    page.get_by_label("Duration").fill("1e6 yr")
    assert (run(page, workbench) / "tables" / "release.csv").exists()
    example = (files("nearfield.transport.barrier") / "canister.toml").read_text(encoding="utf-8")
    saved = (workbench.folder / "inventory.toml").read_text(encoding="utf-8")
    assert tomllib.loads(saved) == tomllib.loads(example) | {"duration": "1e6 yr"}
