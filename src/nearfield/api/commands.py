"""The commands, for the command line and the workbench. Listing them imports nothing heavy."""

from collections.abc import Callable
from typing import Any, NamedTuple

import nearfield
from nearfield.materials.registry import MATERIALS, find_material


class Command(NamedTuple):
    """`function` is a public name of nearfield."""

    function: str
    summary: str


GROUPS = {
    "fit": "Model a table; write a report and the best model.",
    "cell": "Fit and plan diffusion experiments.",
}
COMMANDS = {
    "demo": Command("demo", "Run an example, from its table to its report."),
    "check": Command("check", "Show how a table is read, without fitting it."),
    "run": Command("run", "Repeat a study from its study file."),
    "predict": Command("predict", "Predict each row, with an interval for a new measurement."),
    "properties": Command("properties", "Predict glass properties from composition alone, by the built-in models."),
    "curve": Command("curve", "Draw a property against temperature, or find the temperature at a value."),
    "explain": Command("explain_model", "Show what each oxide or other input does."),
    "qualify": Command("qualify", "Judge each row against limits: pass, fail, uncertain or outside."),
    "formulate": Command("formulate", "Find the glass recipe with the highest waste loading."),
    "batch": Command("batch_sheet", "Give the masses to weigh for a glass."),
    "compare": Command("compare", "Compare two glasses, or a swap of oxides."),
    "map": Command("map_region", "Draw a property, and where all limits are met, over two or three oxides."),
    "design": Command("design", "Plan a first matrix of glasses in a region."),
    "import": Command("import_model", "Turn a published mixture model into a saved model."),
    "suggest": Command("suggest", "Choose the next experiments."),
    "diffusivity": Command("diffusivity", "Estimate De in bentonite from physics, with no table."),
    "cell fit": Command("fit_cell", "Fit De, the capacity factor and Kd to one cell's measurements."),
    "cell series": Command("fit_cells", "Fit several cells, and tabulate them for `fit clay`."),
    "cell plan": Command("plan_cell", "Say how to run a cell and when to sample it."),
    "speciate": Command("speciate", "Give an element's species against pH, through PHREEQC."),
    "barrier": Command("barrier", "Compute the release of nuclides through a buffer."),
    "export": Command("export", "Give a barrier to PHREEQC, OpenGeoSys or GoldSim."),
}


def summaries() -> dict[str, str]:
    """Return what each command does, by its words on the command line."""
    fits = {f"fit {name}": entry.summary for name, entry in MATERIALS.items()}
    return fits | {words: command.summary for words, command in COMMANDS.items()}


def function_of(words: str) -> Callable[..., Any]:
    """Return the function behind a command."""
    if words in COMMANDS:
        return getattr(nearfield, COMMANDS[words].function)
    from nearfield.api.study import fit_function

    name = words.removeprefix("fit ")
    return fit_function(name, find_material(name).settings_type)
