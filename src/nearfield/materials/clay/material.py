"""The bentonite study."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from nearfield.curation.imputation import Imputer
from nearfield.curation.mahalanobis import screen
from nearfield.decide.proposals import Allowed, Region
from nearfield.materials.clay import application, protocol
from nearfield.materials.clay.analysis import ClayAnalysis, Curation, analyse_clay
from nearfield.materials.clay.candidates import (
    AUTO_MEMBERS,
    PAPER_BEST,
    PAPER_MODELS,
    clay_candidates,
)
from nearfield.materials.clay.columns import find_columns
from nearfield.materials.clay.dataset import load_experiments, survey_experiments
from nearfield.materials.clay.demos import demo_clay
from nearfield.materials.clay.inputs import FILLED_BY, SORPTION, TARGETS, read_header
from nearfield.materials.clay.parts import PARTS
from nearfield.materials.clay.proposals import propose_diffusion
from nearfield.materials.clay.protocol import Version
from nearfield.materials.clay.reader import ClayReader
from nearfield.materials.clay.settings import ClaySettings
from nearfield.materials.guide import Guide
from nearfield.materials.interface import Demo, Material
from nearfield.model.dataset import Dataset
from nearfield.model.model import Model
from nearfield.model.predictor import Predictor
from nearfield.study.candidates import choose
from nearfield.study.plan import Plan
from nearfield.study.questions import Question
from nearfield.study.result import Study
from nearfield.tables import Table

if TYPE_CHECKING:
    from nearfield.explain.explanation import Explanation
    from nearfield.report.page import Section


class Bentonite(Material):
    settings_type = ClaySettings
    stored_parts = PARTS
    paper_reference = "table"

    def knows(self, header: str) -> bool:
        return read_header(header).name is not None

    def has_column(self, table: Table, name: str) -> bool:
        return super().has_column(table, name) or read_header(name).name in find_columns(table)

    def questions(self, table: Table, settings: ClaySettings) -> list[Question]:
        """De, Da and Kd are no features of each other unless asked for, and `derive` needs all three."""
        if len(settings.targets) < 2 or not all(read_header(name).name in TARGETS for name in settings.targets):
            return super().questions(table, settings)
        if settings.sorption:
            raise table.error("`sorption` would make one target a feature of another. Fit them one at a time.")
        return [Question(name, table, settings.model_copy(update={"target": name})) for name in settings.targets]

    def survey(self, table: Table, settings: ClaySettings) -> Dataset:
        return survey_experiments(table, settings)

    def load(self, table: Table, settings: ClaySettings) -> Dataset:
        data = load_experiments(table, settings)
        # A fault in the external table must not wait until the models are fitted.
        application.read_external(data, settings)
        if set(SORPTION) & set(data.space.names):
            data = data.warning(
                "Kd or α is an input. They come from the same experiment as the target, so these scores and intervals "
                "do not hold for a new case that lacks them."
            )
        return data

    def candidates(self, data: Dataset, settings: ClaySettings) -> dict[str, Any]:
        return clay_candidates(data, settings.seed, settings.noise)

    def blended(self, candidates: dict[str, Any]) -> list[str]:
        return AUTO_MEMBERS if set(AUTO_MEMBERS) <= set(candidates) else super().blended(candidates)

    def plan(self, data: Dataset, settings: ClaySettings) -> Plan:
        """Flag the outlying rows, and keep them."""
        screening = screen(data.space, Imputer(data.space).fit(data.X).transform(data.X), settings.cutoff)
        plan = super().plan(data.noting("flagged", screening.reasons), settings)
        return replace(plan, details=Curation({"All rows": screening}))

    def paper_plan(self, data: Dataset, settings: ClaySettings) -> Plan:
        """Run the paper's protocol, and return its models as tuned on the last dataset."""
        budget, known = settings.tune or protocol.DEFAULT_BUDGET, self.candidates(data, settings)
        models = choose(known, settings.models or PAPER_MODELS, self.blended(known), settings.seed)
        curated = protocol.curate(data, settings.cutoff, settings.folds, budget, settings.seed)
        trials = protocol.run_trials(curated.datasets, models, settings.folds, budget, settings.seed)
        ranked, imputer = protocol.ranking(trials), curated.imputer
        winners = {row["model"]: (imputer.models or {})[row["model"]] for row in imputer.comparison_ if row["chosen"]}
        versions = {
            name: Version(rows, {x.model: Predictor([], x.estimator) for x in trials if x.dataset == name})
            for name, rows in curated.datasets.items()
        }
        return Plan(
            curated.kept,
            [Imputer(data.space, winners or None, random_state=settings.seed)],
            {trial.model: clone(trial.estimator) for trial in ranked},
            choice=ranked[0].model,
            details=Curation(curated.screenings, imputer, trials, versions),
        )

    def analyse(self, study: Study) -> ClayAnalysis:
        return analyse_clay(study, self.candidates(study.data, study.settings)[PAPER_BEST])

    def explain(self, found: "Explanation", refits: list[Predictor], study: Study | None) -> Any:
        from nearfield.materials.clay.explain import explain_clay

        # The refits serve only the comparison with the paper's trends, which a default study leaves out.
        refits = refits if study is None or study.settings.paper else []
        return explain_clay(found, refits, study.details.versions if study else {})

    def study_sections(self, study: Study) -> list["Section"]:
        from nearfield.materials.clay.report.study import clay_sections

        return clay_sections(study)

    def explanation_sections(self, found: "Explanation") -> list["Section"]:
        from nearfield.materials.clay.report.explanation import clay_explanation_sections

        return clay_explanation_sections(found)

    def propose(
        self, model: Model, measured: np.ndarray, bounds: Mapping[str, Allowed], count: int, rng: np.random.Generator
    ) -> tuple[pd.DataFrame, Callable[[np.ndarray], np.ndarray]]:
        assert isinstance(model.reader, ClayReader)
        named = {key: x for key, x in bounds.items() if key in FILLED_BY}
        region = Region.of(model.space, measured, {key: x for key, x in bounds.items() if key not in named})
        return propose_diffusion(model.reader, region, measured, named, count, rng), region.holds

    def completed(self, model: Model, experiments: pd.DataFrame, X: np.ndarray) -> pd.DataFrame:
        if {"porosity", "dry density"} <= set(model.space.names):
            return experiments.assign(porosity=X[:, model.space.names.index("porosity")].round(3))
        return experiments

    def guide(self) -> Guide:
        from nearfield.materials.clay.guide import ClayGuide

        return ClayGuide()

    def demos(self) -> dict[str, Demo]:
        return {"clay": demo_clay}
