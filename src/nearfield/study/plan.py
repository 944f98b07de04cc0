"""What a study will validate."""

from dataclasses import dataclass
from typing import Any

from sklearn.base import clone

from nearfield.errors import InputError
from nearfield.model.dataset import Dataset
from nearfield.study.candidates import choose
from nearfield.study.settings import Settings
from nearfield.validation.holdout import Holdout, repeated_holdout
from nearfield.validation.swarm import SwarmTuned, settings_of

PAPER_MODELS = ["pqm", "ann", "llr", "gpr"]
NOISE_FACTORS = [0.85, 1.0, 1.3]


@dataclass(frozen=True)
class Plan:
    """The rows, and the unfitted preparation `steps` and `candidates`.

    `choice` names the candidate to save, where a protocol has already chosen. Otherwise the least error decides.
    `details` are what a material's own protocol found on the way.
    """

    data: Dataset
    steps: list[Any]
    candidates: dict[str, Any]
    choice: str | None = None
    holdout: Holdout | None = None
    details: Any = None
    starts_from_simulated: bool = False


def default_plan(
    data: Dataset, steps: list[Any], candidates: dict[str, Any], blended: list[str], settings: Settings
) -> Plan:
    names = settings.models or ["auto"]
    if settings.tune:
        if not any(map(settings_of, choose(candidates, names, blended, settings.seed).values())):
            raise InputError(f"There is no setting to tune in {', '.join(names)}. Leave out `tune`.")
        candidates = {
            name: SwarmTuned(model, settings.tune, random_state=settings.seed) for name, model in candidates.items()
        }
    return Plan(data, steps, choose(candidates, names, blended, settings.seed))


def holdout_plan(
    data: Dataset, steps: list[Any], candidates: dict[str, Any], blended: list[str], settings: Settings
) -> Plan:
    """Run the repeated hold-out, and return its models at the settings that it chose."""
    if settings.tune:
        raise InputError("Under `paper`, a grid search chooses the settings. Leave out `tune` or `paper`.")
    chosen = choose(candidates, settings.models or PAPER_MODELS, blended, settings.seed)
    X = data.X
    for step in steps:
        X = clone(step).fit(X, data.y).transform(X)
    grids = {name: getattr(getattr(model, "estimator", None), "grid", {}) for name, model in chosen.items()}
    if "gpr" in chosen and settings.noise is None:
        likeliest = clone(chosen["gpr"]).fit(X, data.y).estimator_.noise_
        grids["gpr"] = {"noise": [factor * float(likeliest) for factor in NOISE_FACTORS]}
    holdout = repeated_holdout(chosen, grids, X, data.y, data.replicates, data.censoring, settings.seed)
    best = str(holdout.table.sort_values("test_rmse")["model"].iloc[0])
    return Plan(data, steps, holdout.estimators, best, holdout)
