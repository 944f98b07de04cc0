"""The candidate that starts from what another model knows, and learns the table's difference from it."""

from typing import Any

from sklearn.base import clone

from nearfield.errors import InputError
from nearfield.model.dataset import Dataset
from nearfield.models.shy import Shy
from nearfield.models.start import Knowledge, Start
from nearfield.notices import note, warn
from nearfield.study.settings import Settings

# The probability, by the whole table, that it measures something known.
SURELY_KNOWN = 0.95
# Where the start explains a small table, these others are enough. The rest cost time, and win weight only by luck.
RIVALS, MOST_ROWS_OF_SMALL_TABLE = ["gp", "pqm"], 150
LARGE_TABLE_RIVALS = [*RIVALS, "robust-trees"]


def with_start(
    name: str, knowledge: Knowledge, candidates: dict[str, Any], blended: list[str], data: Dataset, settings: Settings
) -> tuple[dict[str, Any], list[str]]:
    """Return the candidates and the members of `auto`, with the candidate `name` that starts from `knowledge`."""
    chosen = settings.start_from is not None
    if chosen and {name, "auto"}.isdisjoint(map(str.lower, settings.models or ["auto"])):
        raise InputError(f"`start_from` is used by the models auto and {name}. Add one of them to `models`.")
    process = candidates["gp"]
    candidates = candidates | {
        name: clone(process).set_params(estimator=Shy(process.estimator), baseline=Start(knowledge))
    }
    start = Start(knowledge).fit(data.X, data.y, data.sources, data.censoring)
    if start.shares_.sum() >= SURELY_KNOWN:
        title = knowledge.quantities[start.which_[0]].title
        note(f"The model {name} starts from the known {title}, which follows {data.target.name} most closely.")
        rivals = RIVALS if len(data) <= MOST_ROWS_OF_SMALL_TABLE else LARGE_TABLE_RIVALS
        return candidates, [name, *(member for member in blended if member in rivals or candidates[member].baseline)]
    if chosen and start.shares_.sum() < 0.5:
        warn(f"The model in `start_from` does not follow {data.target.name} in this table, so it is of little help.")
    return candidates, [name, *blended]
