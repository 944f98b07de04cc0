"""A study of several targets."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from nearfield.model.model import Model
from nearfield.results import Result
from nearfield.study.result import TargetStudy
from nearfield.study.sentences import size


class TargetIndex(BaseModel):
    """targets.toml: the folder of each target's model, beside that file."""

    format: Literal[1] = 1
    folders: dict[str, Annotated[str, Field(pattern=r"^[\w-]+$")]]


@dataclass(frozen=True, eq=False, repr=False)
class Studies(Result):
    """`studies` has each target's own study, by the target as it was typed."""

    studies: dict[str, TargetStudy]

    @property
    def model(self) -> dict[str, Model]:
        """Every target's model, as `predict` takes them."""
        return {name: study.model for name, study in self.studies.items()}

    @property
    def folders(self) -> dict[str, str]:
        """A name for each target that any file system takes, and that the report's own folders do not have."""
        taken, folders = {"tables", "figures"}, {}
        for number, name in enumerate(self.studies, 1):
            folder = re.sub(r"[^\w-]+", "_", name).strip("_")[:60] or "target"
            while folder.casefold() in taken:
                folder += f"_{number}"
            taken.add(folder.casefold())
            folders[name] = folder
        return folders

    @property
    def summary(self) -> list[str]:
        return [study.summary[0] for study in self.studies.values()]

    @property
    def values(self) -> dict[str, Any]:
        return {"targets": {name: study.values for name, study in self.studies.items()}}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"targets": pd.DataFrame(_overview(name, study) for name, study in self.studies.items())}


def _overview(name: str, study: TargetStudy) -> dict[str, Any]:
    target, scores = study.model.target, study.scores.set_index("model").loc[study.model.name]
    row = {
        "target": name,
        "rows": len(study.data),
        "scale": {"none": "plain", "logit": "yes or no"}.get(target.transform, "log"),
    }
    error = f"{1 - scores['right']:.0%} called wrongly" if "right" in scores else size(target, scores["mae"])
    skill = {"R²": scores.get("r2", np.nan), "90% intervals held": scores.get("coverage", np.nan)}
    return row | {"typical error": error} | skill | {"usable": study.evidence.beats_constant}
