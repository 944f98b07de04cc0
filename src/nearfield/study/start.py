"""The candidate that starts from what another model knows, and learns the table's difference from it."""

from typing import Any

from sklearn.base import clone

from nearfield.errors import InputError
from nearfield.model.dataset import Dataset
from nearfield.models.shy import Shy
from nearfield.models.start import Knowledge, Start
from nearfield.notices import note, warn
from nearfield.study.settings import Settings

# Beside a recognised start these others are enough. On the shipped tables the rest took a third of the time, and
# lowered the error by 2% at most.
RIVALS = ["gp", "pqm"]
# A table with more rows may know better than the user's own starting model, and be a compilation that needs the trees.
MOST_ROWS_OF_AN_UPDATE = 150


def needs_start(candidates: dict[str, Any], settings: Settings) -> bool:
    """Return whether a start is asked for, or a model that is none of `candidates`, as `auto` is."""
    if settings.start_from is not None:
        return settings.start_from != "none"
    return any(name.lower() not in candidates for name in settings.models or ["auto"])


def with_start(
    name: str, knowledge: Knowledge, candidates: dict[str, Any], blended: list[str], data: Dataset, settings: Settings
) -> tuple[dict[str, Any], list[str]]:
    """Return the candidates and the members of `auto`, with the candidate `name` that starts from `knowledge`."""
    chosen = settings.start_from is not None
    if chosen and {name, "auto"}.isdisjoint(map(str.lower, settings.models or ["auto"])):
        raise InputError(f"`start_from` is used by the models auto and {name}. Add one of them to `models`.")
    started = clone(candidates["gp"]).set_params(estimator=Shy(candidates["gp"].estimator), baseline=Start(knowledge))
    start = Start(knowledge).fit(data.X, data.y, data.sources, data.censoring)
    if start.recognised_:
        title = knowledge.quantities[start.which_[0]].title
        note(f"The measured values vary as the predicted {title} does, so the model {name} starts from that.")
        if not chosen or len(data) <= MOST_ROWS_OF_AN_UPDATE:
            blended = [member for member in blended if member in RIVALS or candidates[member].baseline]
        return candidates | {name: started}, [name, *blended]
    if chosen and not start.related_:
        warn(f"The model in `start_from` does not clearly follow {data.target.name} here, and may be of no help.")
    # A start that is unrelated to the table wins weight by luck: it cost up to 9% on tables of durability.
    return candidates | {name: started}, [*blended, name] if chosen or start.related_ else blended
