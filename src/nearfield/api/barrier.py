"""The release of nuclides from a canister, through its buffer."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated

from nearfield.api.barrier_parameters import OneNuclide, read_barrier
from nearfield.errors import InputError
from nearfield.files import RESULTS, check_report_folder, output_folder
from nearfield.materials.example_files import write_example
from nearfield.notices import command, warn
from nearfield.options import About, Jobs, Level, OutFolder, Scheduler, Seed, TomlSource
from nearfield.parallel import workers
from nearfield.transport.barrier.one_nuclide import Assessment, assess
from nearfield.transport.barrier.whole_inventory import InventoryRelease, assess_inventory
from nearfield.transport.intervals import check_level

SAMPLES, MOST_SAMPLES = 401, 20_000
# Starting workers takes longer than this many samples of one nuclide do.
LEAST_FOR_WORKERS = 5000

BarrierFile = Annotated[
    TomlSource, About("The inventory, source, buffer and boundary.", "BARRIER.toml", "toml", argument=True)
]
Samples = Annotated[int, About("How many samples to draw of the uncertain quantities.", "N")]


@command
def barrier(
    settings: BarrierFile,
    *,
    samples: Samples = SAMPLES,
    level: Level = 0.9,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: OutFolder = None,
) -> Assessment | InventoryRelease:
    """Return what leaves the buffer, for a barrier file (or a dict like one) of one nuclide or a whole inventory."""
    check_level(level)
    check_sampling(samples, seed)
    if jobs is not None and jobs < 1:
        raise InputError("`jobs` is the number of worker processes: 1 or more.")
    if out is not None:
        check_report_folder(out)
    read = read_barrier(settings, samples, seed)
    work = samples * (1 if isinstance(read, OneNuclide) else len(read.case.decay)) if read.parameters.uncertain else 0
    with workers(jobs or (1 if work < LEAST_FOR_WORKERS else None), scheduler):
        result: Assessment | InventoryRelease
        if isinstance(read, OneNuclide):
            result = assess(read.barriers, read.in_buffer, read.parameters, level)
        else:
            result = assess_inventory(read.file, read.case, read.parameters, level)
    for warning in result.warnings:
        warn(warning)
    if out is not None:
        _write_report(result, out, [settings, *read.parameters.files])
    return result


def demo_barrier(out: Path, seed: int = 0) -> Assessment | InventoryRelease:
    """Run a canister of vitrified waste, and leave its file beside the report."""
    text = (files("nearfield.transport.barrier") / "canister.toml").read_text(encoding="utf-8")
    return barrier(write_example(text, out / "canister.toml"), seed=seed, out=out)


def check_sampling(samples: int, seed: int) -> None:
    if not 0 <= samples <= MOST_SAMPLES:
        raise InputError(f"`samples` is a number from 0, for the stated values alone, to {MOST_SAMPLES:,}.")
    if seed < 0:
        raise InputError("`seed` is a whole number, 0 or more.")


def _write_report(result: Assessment | InventoryRelease, out: str | Path, inputs: list[object]) -> None:
    from nearfield.report.barrier import inventory_page, one_nuclide_page
    from nearfield.report.page import write_page

    with output_folder(out, inputs=inputs) as folder:
        write_page(one_nuclide_page(result) if isinstance(result, Assessment) else inventory_page(result), folder)
        (folder / RESULTS).write_text(result.to_json(), encoding="utf-8")
