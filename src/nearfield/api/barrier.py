"""The release of a nuclide through a buffer."""

from typing import Annotated

from nearfield.api.barrier_parameters import draw_parameters
from nearfield.api.cell import beside
from nearfield.files import output_folder
from nearfield.notices import command, warn
from nearfield.options import About, Level, OutFolder, Seed, TomlSource
from nearfield.parallel import workers
from nearfield.tables import read_toml
from nearfield.transport.assessment import Assessment, BufferDraws, assess
from nearfield.transport.barrier import Barrier
from nearfield.transport.intervals import check_level

BarrierFile = Annotated[
    TomlSource, About("The nuclide, buffer, source and boundary.", "BARRIER.toml", "toml", argument=True)
]


@command
def barrier(settings: BarrierFile, *, level: Level = 0.9, seed: Seed = 0, out: OutFolder = None) -> Assessment:
    """Return the breakthrough time, peak flux and fraction released for a barrier file (or a dict like one)."""
    check_level(level)
    described, parameters, inputs = read_barrier(settings, level, seed)
    with workers(1):
        assessment = assess(described, parameters, level)
    for warning in assessment.warnings:
        warn(warning)
    if out is not None:
        from nearfield.report.barrier import barrier_page
        from nearfield.report.page import write_page

        with output_folder(out, inputs=inputs) as folder:
            write_page(barrier_page(assessment), folder)
            (folder / "results.json").write_text(assessment.to_json(), encoding="utf-8")
    return assessment


def read_barrier(settings: TomlSource, level: float, seed: int) -> tuple[Barrier, BufferDraws, list[object]]:
    """Return the barrier, draws of its parameters, and the files that no output may replace."""
    described = read_toml(settings, Barrier)
    named = described.transport.cell or described.transport.model
    saved = beside(settings, named) if named else None
    parameters = draw_parameters(described, saved, level, seed)
    # A cell fit's folder and a model's both hold a results.json, which a barrier's own would replace.
    kept = [saved, (saved if saved.is_dir() else saved.parent) / "results.json"] if saved else []
    return described, parameters, [settings, *(path for path in kept if path.exists())]
