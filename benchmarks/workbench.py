"""How soon the workbench answers, in headless Chromium: python benchmarks/workbench.py [--moves N]

A time runs from the command, or from a slider's event, until the browser has painted the answer. The slider is timed
with five built-in models, and with five copies of the model of `nearfield demo glass`; alone, and beside a running fit.
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

import nearfield

STARTS = 3
BUILT_IN = [f"sciglass:{name}" for name in ("viscosity", "conductivity", "liquidus", "tg", "density")]
MOVE = """async (position) => {
    const screen = document.getElementById("explore"), slider = screen.querySelector("[aria-label='Na2O slider']");
    const start = performance.now();
    const painted = (event) => new Promise((resolve) => screen.addEventListener(
        event, () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start))), { once: true }
    ));
    const times = Promise.all([painted("numbers"), painted("plotted")]);
    slider.value = position;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    return times;
}"""


@contextmanager
def workbench(folder: str) -> Iterator[str]:
    command = [sys.executable, "-m", "nearfield", "open", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def first_page(page: Page, folder: str) -> dict[str, float]:
    start = time.perf_counter()
    with workbench(folder) as address:
        page.goto(address)
        page.get_by_text("Drop a workbook here").wait_for()
        shown = time.perf_counter() - start
        page.locator(".demos").wait_for()
        return {"first page (s)": shown, "with its lists of demos and models (s)": time.perf_counter() - start}


def settle(page: Page) -> None:
    page.wait_for_selector("#explore[aria-busy=false]")


def slider_times(page: Page, plot: str, moves: int) -> dict[str, float]:
    page.get_by_role("button", name=plot).click()
    settle(page)
    times = []
    for position in np.random.default_rng(0).integers(300, 700, moves).tolist():
        times.append(page.evaluate(MOVE, position))
        settle(page)
    (numbers, plots), (slow_numbers, slow_plots) = np.percentile(times, [50, 90], axis=0)
    return {"numbers (ms)": numbers, "numbers, 90%": slow_numbers, "plot (ms)": plots, "plot, 90%": slow_plots}


@contextmanager
def fit_running(tab: Page, address: str) -> Iterator[None]:
    """The paper's protocol is the longest of the demos. It takes every core."""
    tab.goto(address)
    tab.get_by_role("button", name="vht").click()
    tab.locator("progress[value]").wait_for()
    yield
    if not tab.locator(".running").count():
        sys.exit("The fit ended before the slider did. Give fewer --moves.")
    tab.get_by_role("button", name="Cancel").click()
    tab.get_by_text("Cancelled").wait_for()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--moves", type=int, default=8)
    moves, rows = parser.parse_args().moves, []
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        # A window for each, since Chromium paints a tab in the background once a second.
        page, other = (chromium.new_page(viewport={"width": 1366, "height": 768}) for _ in range(2))
        print(pd.DataFrame(first_page(page, folder) for _ in range(STARTS)).median().round(2).to_string(), flush=True)
        nearfield.demo("glass", Path(folder, "fitted"))
        with workbench(folder) as address:
            for kind, models in {"built in": BUILT_IN, "fitted": ["fitted"] * 5}.items():
                page.goto(f"{address}&screen=explore" + "".join(f"&model={model}" for model in models))
                settle(page)
                for reading in page.locator(".property").all():
                    reading.locator("input").last.fill(reading.locator(".interval").inner_text().split()[-1])
                    page.keyboard.press("Enter")
                    settle(page)
                for plot in ("Traces", "Map"):
                    case = {"five models": kind, "plot": plot.lower()}
                    rows.append(case | {"fit running": "no"} | slider_times(page, plot, moves))
                    with fit_running(other, address):
                        rows.append(case | {"fit running": "yes"} | slider_times(page, plot, moves))
    print(pd.DataFrame(rows).round().to_string(index=False))
    print("Medians, and the times that 90% of the moves kept. The targets are 3 s, 100 ms and 300 ms.")


if __name__ == "__main__":
    main()
