"""What a material supplies. As it stands, `Material` is the study of any table; a material overrides what differs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from nearfield.curation.imputation import Imputer
from nearfield.decide.limits import Formula, Stated
from nearfield.decide.proposals import Allowed, Region, propose, with_whole_mixtures
from nearfield.decide.verdicts import Scatter
from nearfield.errors import InputError
from nearfield.materials.guide import Guide
from nearfield.materials.saved import starting_model
from nearfield.model.dataset import Dataset
from nearfield.model.model import Model
from nearfield.model.predictor import Predictor
from nearfield.model.schema import Part
from nearfield.models.start import Knowledge
from nearfield.results import Result
from nearfield.study.any_table import load_any_table
from nearfield.study.candidates import AUTO_MEMBERS, general_candidates
from nearfield.study.model_knowledge import ModelKnowledge
from nearfield.study.plan import Plan, default_plan, holdout_plan
from nearfield.study.questions import Question, one_per_target
from nearfield.study.response import Response
from nearfield.study.result import Study
from nearfield.study.settings import Settings
from nearfield.study.start import needs_start, with_start
from nearfield.tables import Table

if TYPE_CHECKING:
    from nearfield.explain.explanation import Explanation, Reference
    from nearfield.materials.file_kind import FileKind
    from nearfield.materials.limits_schema import LimitsFile
    from nearfield.report.page import Section

Demo = Callable[[Path, int], Result]
"""Takes the folder to write into, and a seed."""


class Material:
    """The registry gives each material its name. `details` are a material's own, and only it reads them."""

    settings_type: ClassVar[type[Settings]] = Settings
    stored_parts: ClassVar[Sequence[Part]] = ()
    """Its own classes that a saved model may hold, such as its reader."""
    paper_reference: ClassVar["Reference"] = "mean"
    """What its paper measures Shapley values from."""

    # Reading

    def knows(self, header: str) -> bool:
        """Return whether a text is a header of this material's vocabulary."""
        return False

    def is_part(self, header: str) -> bool:
        """Return whether a column so headed would be read as a part of the composition."""
        return False

    def columns_needed(self, settings: Any) -> list[str]:
        """Return the names of the columns that the settings ask for, which may be on different sheets."""
        return [*settings.targets, *settings.group_column, *(settings.features or [])]

    def has_column(self, table: Table, name: str) -> bool:
        return table.find(name) is not None

    def target_by_target(self, settings: Any) -> list[Settings]:
        """Return settings that each ask for no more than one sheet's results."""
        return [settings.model_copy(update={"target": name}) for name in settings.targets] or [settings]

    def questions(self, table: Table, settings: Any) -> list[Question]:
        """Return a question for each target. The methods below get one question's table and settings."""
        return one_per_target(table, settings)

    def load(self, table: Table, settings: Any) -> Dataset:
        """Turn a table into rows to model, with the reader that will read new rows alike."""
        return load_any_table(table, settings)

    def survey(self, table: Table, settings: Any) -> Dataset:
        """Read every row's features, as `load` does, where no target is named."""
        return load_any_table(table, settings, Response.blank(table))

    # Fitting

    def candidates(self, data: Dataset, settings: Any) -> dict[str, Any]:
        """Return every model that `models` may name, unfitted."""
        return general_candidates(data.space, settings.seed, settings.noise)

    def blended(self, candidates: dict[str, Any]) -> list[str]:
        """Return the names of the members of `auto`."""
        return AUTO_MEMBERS

    def knowledge(self, data: Dataset, model: Model | None) -> tuple[str, Knowledge] | None:
        """Return the name of the candidate that starts from `model`, or else from what is built in, and its start."""
        return None if model is None else ("updated", ModelKnowledge.of(model, data))

    def steps(self, data: Dataset, settings: Any) -> list[Any]:
        """Return the preparation that is fitted inside each fold."""
        return [Imputer(data.space)]

    def plan(self, data: Dataset, settings: Any) -> Plan:
        """Return the default study."""
        candidates = self.candidates(data, settings)
        if settings.start_from == "none":
            candidates = {name: candidate for name, candidate in candidates.items() if candidate.baseline is None}
        blended = self.blended(candidates)
        start = starting_model(settings.start_from)
        if needs_start(candidates, settings) and (known := self.knowledge(data, start)):
            candidates, blended = with_start(*known, candidates, blended, data, settings)
        plan = default_plan(data, self.steps(data, settings), candidates, blended, settings)
        return replace(plan, starts_from_simulated=start is not None and start.simulated)

    def paper_plan(self, data: Dataset, settings: Any) -> Plan:
        """Run a paper's protocol, and return its models at the settings that it chose."""
        candidates = self.candidates(data, settings)
        return holdout_plan(data, self.steps(data, settings), candidates, self.blended(candidates), settings)

    def analyse(self, study: Study) -> Any:
        """Return the study's `details`, once it has run."""
        return None

    # Explaining and reporting

    def explain(self, found: "Explanation", refits: list[Predictor], study: Study | None) -> Any:
        """Return the explanation's `details`. `study` is given for the explanation in its own report."""
        return None

    def study_sections(self, study: Study) -> list["Section"]:
        return []

    def explanation_sections(self, found: "Explanation") -> list["Section"]:
        return []

    # Deciding

    def propose(
        self, model: Model, measured: np.ndarray, bounds: Mapping[str, Allowed], count: int, rng: np.random.Generator
    ) -> tuple[pd.DataFrame, Callable[[np.ndarray], np.ndarray]]:
        """Return experiments that could be made, and a test that their features, as read back, keep the bounds."""
        region = Region.of(model.space, measured, bounds)
        drawn = propose(region, measured, list(range(len(model.space.features))), count, rng)
        return with_whole_mixtures(region, drawn, rng), region.holds

    def completed(self, model: Model, experiments: pd.DataFrame, X: np.ndarray) -> pd.DataFrame:
        """Return proposed experiments with whatever follows from their settings."""
        return experiments

    def scatter(self, model: Model, table: Table, X: np.ndarray, basis: Any, sd: Any, relative_sd: float) -> Scatter:
        """Return the rows that each row of a table may really be, given the errors of its composition."""
        raise InputError("`sd` and `relative_sd` describe a composition, and this model has none. Leave them out.")

    def counting_as_others(self, model: Model, names: Sequence[str]) -> Model:
        """Return the model, counting these components as Others if it never saw them."""
        raise InputError(f"The model of {model.target.title} has no composition. Leave out `count_as_others`.")

    def in_own_unit(self, model: Model, limit: Stated) -> Stated:
        """Return a limit in the model's unit, where it takes more than a table of units to convert it."""
        return limit

    def formula(self, text: str, unit: str, retention: Mapping[str, float]) -> Formula:
        """Return a limit that depends on the composition, such as "SO3", in `unit` and before any loss on melting."""
        raise InputError(f'"{text}" is not a number, and this model has no composition for it to depend on.')

    def draw_region(self, region: "LimitsFile", count: int, rng: np.random.Generator) -> pd.DataFrame:
        """Return compositions spread evenly over a region."""
        raise InputError("`region` bounds a composition, and this model has none. Use `bounds`.")

    def guide(self) -> Guide:
        """Return what the workbench needs to explore its models by hand."""
        return Guide()

    def file_kinds(self) -> dict[str, "FileKind"]:
        """Return the kinds of TOML file that its own commands take."""
        return {}

    # What ships with it

    def built_in_names(self) -> list[str]:
        return []

    def built_in(self, name: str) -> Model:
        raise KeyError(name)

    def demos(self) -> dict[str, Demo]:
        return {}
