"""The glass study."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from nearfield.curation.elimination import Elimination
from nearfield.curation.outliers import MISFIT, gross_misfits
from nearfield.decide.limits import Formula, Stated
from nearfield.decide.proposals import Allowed
from nearfield.decide.verdicts import Scatter
from nearfield.errors import InputError
from nearfield.materials.glass.candidates import glass_candidates, glass_knowledge
from nearfield.materials.glass.dataset import load_glasses, survey_glasses
from nearfield.materials.glass.knowledge.properties import BUILT_IN_NAMES
from nearfield.materials.glass.lumping import counting_as_others
from nearfield.materials.glass.oxides import component, is_component, is_total, mentions_component
from nearfield.materials.glass.parts import PARTS
from nearfield.materials.glass.pct import limit_on_release
from nearfield.materials.glass.proposals import propose_glasses
from nearfield.materials.glass.questions import glass_questions, one_at_a_time
from nearfield.materials.glass.reader import GlassReader, GlassSpace
from nearfield.materials.glass.scatter import composition_scatter
from nearfield.materials.glass.settings import GlassSettings
from nearfield.materials.glass.temperature import following_law, wide_columns
from nearfield.materials.guide import Guide
from nearfield.materials.interface import Demo, Material
from nearfield.model.dataset import Dataset
from nearfield.model.model import Model
from nearfield.models.fitting import errors, grouped_folds
from nearfield.models.start import Knowledge
from nearfield.parallel import run_tasks
from nearfield.study.cross_validation import fit_fold, gather
from nearfield.study.plan import PAPER_MODELS, Plan
from nearfield.study.questions import Question
from nearfield.study.result import Study
from nearfield.study.settings import Settings
from nearfield.tables import Table

if TYPE_CHECKING:
    from nearfield.materials.file_kind import FileKind
    from nearfield.materials.limits_schema import LimitsFile
    from nearfield.report.page import Section


class Glass(Material):
    settings_type = GlassSettings
    stored_parts = PARTS

    def knows(self, header: str) -> bool:
        return mentions_component(header)

    def is_part(self, header: str) -> bool:
        return is_component(header) or is_total(header)

    def columns_needed(self, settings: GlassSettings) -> list[str]:
        return [*settings.targets, *settings.group_column, *settings.own_columns]

    def has_column(self, table: Table, name: str) -> bool:
        return super().has_column(table, name) or bool(wide_columns(table, name))

    def target_by_target(self, settings: GlassSettings) -> list[Settings]:
        return one_at_a_time(settings)

    def questions(self, table: Table, settings: GlassSettings) -> list[Question]:
        return glass_questions(table, settings)

    def load(self, table: Table, settings: GlassSettings) -> Dataset:
        return load_glasses(table, settings)

    def survey(self, table: Table, settings: GlassSettings) -> Dataset:
        return survey_glasses(table, settings)

    def candidates(self, data: Dataset, settings: GlassSettings) -> dict[str, Any]:
        assert isinstance(data.space, GlassSpace)
        return glass_candidates(data.space, settings.seed, settings.noise)

    def knowledge(self, data: Dataset, model: Model | None) -> tuple[str, Knowledge]:
        return glass_knowledge(data, model)

    def steps(self, data: Dataset, settings: GlassSettings) -> list[Any]:
        steps = super().steps(data, settings) if len(data.space.columns("number")) else []
        if settings.features:
            kept = _named_oxides(data, settings.features)
            steps.append(Elimination(data.space, kept, rest="Others" if "Others" in kept else None))
        elif settings.eliminate or settings.paper:
            steps.append(Elimination(data.space))
        return steps

    def plan(self, data: Dataset, settings: GlassSettings) -> Plan:
        plan = super().plan(data, settings)
        if settings.law in (None, "none"):
            return plan
        return replace(plan, candidates=following_law(plan.candidates, data, str(settings.law)))

    def paper_plan(self, data: Dataset, settings: GlassSettings) -> Plan:
        """Drop the rows that all four models miss grossly, then run the repeated hold-out."""
        steps, known = self.steps(data, settings), self.candidates(data, settings)
        folds = grouped_folds(np.arange(len(data)), 3, settings.seed)
        tasks = [(steps, {name: known[name] for name in PAPER_MODELS}, data, data.replicates, *fold) for fold in folds]
        held_out = gather(run_tasks(fit_fold, tasks, "Screening for misfits"), folds)
        misfits = gross_misfits(np.column_stack([errors(data.y, x, data.censoring) for x in held_out.values()]))
        return super().paper_plan(data.noting("dropped", np.where(misfits, MISFIT, "")), settings)

    def study_sections(self, study: Study) -> list["Section"]:
        from nearfield.materials.glass.report import vht_sections

        return [] if study.data.details is None else vht_sections(study.data.details)

    def propose(
        self, model: Model, measured: np.ndarray, bounds: Mapping[str, Allowed], count: int, rng: np.random.Generator
    ) -> tuple[pd.DataFrame, Callable[[np.ndarray], np.ndarray]]:
        return propose_glasses(model.space, measured, bounds, count, rng)

    def scatter(self, model: Model, table: Table, X: np.ndarray, basis: Any, sd: Any, relative_sd: float) -> Scatter:
        assert isinstance(model.reader, GlassReader)
        return composition_scatter(model.reader, table, X, basis, sd, relative_sd)

    def counting_as_others(self, model: Model, names: Sequence[str]) -> Model:
        return counting_as_others(model, names)

    def in_own_unit(self, model: Model, limit: Stated) -> Stated:
        return limit_on_release(model, limit)

    def formula(self, text: str, unit: str, retention: Mapping[str, float]) -> Formula:
        from nearfield.materials.glass.oxide_formula import read_oxide_formula

        return read_oxide_formula(text, unit, retention)

    def draw_region(self, region: "LimitsFile", count: int, rng: np.random.Generator) -> pd.DataFrame:
        from nearfield.materials.glass.region import read_region

        return read_region(region).draw(count, rng)

    def built_in_names(self) -> list[str]:
        return BUILT_IN_NAMES

    def built_in(self, name: str) -> Model:
        from nearfield.materials.glass.knowledge.built_in import built_in_model

        return built_in_model(name)

    def guide(self) -> Guide:
        from nearfield.materials.glass.guide import GlassGuide

        return GlassGuide()

    def file_kinds(self) -> dict[str, "FileKind"]:
        from nearfield.materials.glass.file_kinds import GLASS_FILES

        return GLASS_FILES

    def demos(self) -> dict[str, Demo]:
        from nearfield.materials.glass.demos import demo_glass, demo_vht
        from nearfield.materials.glass.formulation.example import demo_formulate

        return {"glass": demo_glass, "vht": demo_vht, "formulate": demo_formulate}


def _named_oxides(data: Dataset, names: list[str]) -> list[str]:
    oxides = [data.space.names[column] for column in data.space.columns("fraction")]
    for name in names:
        if component(name) not in oxides:
            raise InputError(f'`features`: "{name}" is not an oxide of this table. Give other columns as `conditions`.')
    kept = [oxide for oxide in oxides if oxide in map(component, names)]
    if len(kept) < 2:
        raise InputError("`features`: a glass needs at least two oxides.")
    return kept
