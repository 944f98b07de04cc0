"""A toy material in one folder: its own settings, reader, candidate, stored part, proposals and report section."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from nearfield.materials.interface import Material
from nearfield.model.reader import Rows
from nearfield.model.schema import Part
from nearfield.models import Encoded, MixtureModel
from nearfield.models.features import Feature, FeatureSpace
from nearfield.options import About
from nearfield.report.page import Section
from nearfield.study.response import Response
from nearfield.study.settings import Settings

SPACE = FeatureSpace([Feature("w/c"), Feature("age", unit="d", log=True)])


class CementSettings(Settings):
    """Model a paste's strength from its water, cement and age."""

    absorbed: Annotated[float, About("The water that the sand takes up, in kg.")] = 0.0


@dataclass(frozen=True)
class CementReader:
    space: FeatureSpace
    absorbed: float

    def knows(self, header):
        return header in ("water", "cement", "age")

    def read(self, table, basis=None):
        water, cement, age = (table.numbers(name).values for name in ("water", "cement", "age"))
        return Rows(np.column_stack([(water - self.absorbed) / cement, age]))


class Cement(Material):
    settings_type = CementSettings
    stored_parts = (Part("cement reader", "toy_cement:CementReader", "space absorbed"),)

    def load(self, table, settings):
        response, reader = Response.from_column(table, settings), CementReader(SPACE, settings.absorbed)
        return response.dataset(settings, reader, reader.read(response.table))

    def candidates(self, data, settings):
        return {"abrams": Encoded(MixtureModel(quadratic=False), data.space)}

    def blended(self, candidates):
        return ["abrams"]

    def study_sections(self, study):
        return [Section("Abrams's law", ["Strength falls exponentially with w/c."])]

    def propose(self, model, measured, bounds, count, rng):
        ratio, age = rng.uniform(measured.min(axis=0), measured.max(axis=0), (count, 2)).T
        mixes = pd.DataFrame(
            {"water": (400 * ratio + model.reader.absorbed).round(), "cement": 400, "age": age.round()}
        )
        return mixes, lambda X: np.ones(len(X), bool)
