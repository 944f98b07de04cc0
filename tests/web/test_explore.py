import shlex

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import nearfield
from nearfield.materials.clay.simulation import simulate_clay
from nearfield.materials.saved import save_model

OXIDES = ["SiO2", "B2O3", "Na2O", "Al2O3", "ZrO2"]


def settle(page):
    page.wait_for_selector("#explore[aria-busy=false]")


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def paste(page, text, basis=""):
    page.locator("aside details").evaluate("details => details.open = true")
    page.get_by_label("Pasted cells", exact=True).fill(text)
    page.get_by_label("Basis of the pasted cells").select_option(basis)
    press(page, "Use it")


def amounts(page, names=OXIDES):
    return [float(page.get_by_label(name, exact=True).input_value()) for name in names]


def value(page, name):
    text = page.locator(f"[data-property='{name}'] .value").inner_text()
    return float(text.replace("×10", "e").translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")))


def test_a_glass_is_moved_judged_and_saved(workbench, page, cli, monkeypatch):
    page.goto(workbench.at("explore", model=["rate", "sciglass:viscosity"]))
    settle(page)
    paste(page, "name\tSiO2\tB2O3\tNa2O\tAl2O3\tZrO2\nmine\t52\t15\t20\t8\t5", "wt")
    expect(page.get_by_role("status")).to_have_text("Not used: name.")
    # The table was simulated with this rate.
    assert value(page, "rate") == pytest.approx(np.exp(0.12 * 20 - 0.2 * 5), rel=0.15)
    press(page, "Pin this glass")
    page.get_by_label("Lock ZrO2").check()
    enter(page, "Na2O", "12.5")
    assert amounts(page) == [57.2, 16.5, 12.5, 8.8, 5]
    expect(page.locator("[data-property=rate] .nearest")).to_contain_text("pinned")
    for limit, verdict in [("0.8", "fail"), ("4", "pass")]:
        enter(page, "rate max", limit)
        expect(page.locator("[data-property=rate] .verdict")).to_contain_text(verdict)

    page.reload()
    settle(page)
    assert amounts(page) == [57.2, 16.5, 12.5, 8.8, 5]
    press(page, "Save")
    monkeypatch.chdir(workbench.folder)
    lines = (workbench.folder / "nearfield-explore" / "command.txt").read_text(encoding="utf-8").splitlines()
    assert cli(*shlex.split(lines[0])[1:], "--out", "judged.csv").code == 0
    assert cli(*shlex.split(lines[1])[1:], "--out", "viscous.csv").code == 0
    assert pd.read_csv("judged.csv")["verdict"][0] == "pass"
    assert pd.read_csv("viscous.csv")["predicted"][0] == pytest.approx(value(page, "viscosity"), rel=0.005)


def test_sliders_and_panels_move_the_glass_and_the_domain_is_plain(workbench, page):
    page.goto(workbench.at("explore", model="rate"))
    settle(page)
    before = amounts(page)
    page.get_by_label("Na2O slider").press("ArrowRight")
    settle(page)
    assert amounts(page)[2] > before[2]
    page.locator("#plot svg").click(position={"x": 60, "y": 100})
    settle(page)
    assert amounts(page)[0] < before[0]
    assert sum(amounts(page)) == pytest.approx(100, abs=0.03)
    page.get_by_label("ZrO2 slider").press("End")
    expect(page.locator(".reading.beyond")).to_contain_text("is outside the model's range")
    press(page, "Go to")
    expect(page.locator(".reading.beyond")).to_have_count(0)
    paste(page, "SiO2=50, B2O3=15, Na2O=20, Al2O3=8, ZrO2=5, PbO=2", "wt")
    expect(page.locator(".reading.beyond")).to_contain_text("contains PbO, which the model never saw")


def test_bad_input_changes_nothing(workbench, page):
    page.goto(workbench.at("explore", model="sciglass:tg"))
    settle(page)
    paste(page, "SiO2\t75\nNa2O\t25", "mol")
    sodium = 25 * 61.979 / (25 * 61.979 + 75 * 60.084)
    for act, message in [
        (lambda: enter(page, "Na2O", "lots"), "Give a number"),
        (lambda: enter(page, "Tg max", "5 kg"), "kg"),
        (lambda: paste(page, "Si02=70, B2O3=10, Na2O=20", "wt"), "SiO2"),
        (lambda: paste(page, "SiO2=80, Na2O=20"), "Basis"),
        (lambda: paste(page, "<img src=x onerror=window.injected=1>"), ""),
    ]:
        act()
        expect(page.locator("#said .error")).to_contain_text(message)
        assert amounts(page, ["Na2O"]) == pytest.approx([100 * sodium], abs=0.01)
    page.get_by_label("Basis", exact=True).select_option("mol")
    expect(page.get_by_label("Na2O", exact=True)).to_have_value("25.00")


def test_the_map_shows_the_passing_region_and_downloads(workbench, page):
    page.goto(workbench.at("explore", model="rate"))
    settle(page)
    enter(page, "rate max", "4")
    with page.expect_download() as traces:
        page.get_by_role("link", name="SVG").click()
    assert "simulated data" in traces.value.path().read_text(encoding="utf-8")
    for link, column in zip(page.get_by_role("link", name=".xlsx").all(), ["rate verdict", "measured"], strict=True):
        with page.expect_download() as table:
            link.click()
        assert pd.read_excel(table.value.path(), engine="openpyxl")[column].notna().all()
    press(page, "Map")
    expect(page.locator("#plot")).to_contain_text("meets all limits")
    page.get_by_label("Third axis").select_option("")
    expect(page.locator("#plot .role-axis-title")).to_have_count(2)
    with page.expect_download() as figure:
        page.get_by_role("link", name="PDF").click()
    assert figure.value.path().read_bytes().startswith(b"%PDF")


def test_the_same_screen_serves_clay(workbench, page):
    study = nearfield.fit_clay(simulate_clay(0).table.iloc[::6], models=["hybrid"], folds=2, jobs=1, simulated=True)
    save_model(study.model, workbench.folder / "clay.nearfield", study.data.X)
    page.goto(workbench.at("explore", model="clay.nearfield"))
    settle(page)
    density, grain, porosity = (page.locator(f"[data-input^='{x}'] .amount") for x in ("dry", "grain", "porosity"))
    found = []
    for text in ("1200", "1700"):
        density.fill(text)
        density.press("Enter")
        settle(page)
        found.append(value(page, "De"))
    assert found[1] < found[0]
    assert float(porosity.input_value()) == pytest.approx(1 - 1700 / float(grain.input_value()), abs=1e-3)
    page.get_by_label("species", exact=True).select_option("I-")
    expect(page.get_by_label("charge", exact=True)).to_have_value("-1")
    press(page, "Map")
    expect(page.get_by_label("species", exact=True).locator(":checked")).to_have_text("I⁻")
    expect(page.locator("#plot")).to_contain_text("Contours: De")


def test_and_any_table(workbench, page):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"time (h)": rng.uniform(1, 9, 40), "oven": ["<i>old", "new"] * 20})
    table["loss (g)"] = 2 * table["time (h)"] + 5 * (table["oven"] == "new") + rng.normal(0, 0.05, 40)
    study = nearfield.fit_table(table, "loss", models=["gp"], log=False, folds=2, jobs=1, simulated=True)
    save_model(study.model, workbench.folder / "loss.nearfield", study.data.X)
    page.goto(workbench.at("explore", model="loss.nearfield"))
    settle(page)
    paste(page, "time (min)\toven\n240\tnew")
    assert value(page, "loss") == pytest.approx(13, abs=0.3)
    page.get_by_label("oven", exact=True).select_option("<i>old")
    settle(page)
    assert value(page, "loss") == pytest.approx(8, abs=0.3)
