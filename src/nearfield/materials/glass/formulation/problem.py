"""The mixtures of a waste with additives, and how far each is inside every constraint."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from nearfield.decide.criteria import Criterion
from nearfield.decide.polytope import Polytope, conflicting
from nearfield.materials.glass.formulation.constraints import Property
from nearfield.materials.glass.formulation.file import FormulationFile
from nearfield.materials.glass.formulation.ingredients import Ingredient
from nearfield.materials.glass.region import Bound, read_bounds

LEAST_LOADING = 0.001
SOME_WASTE = f"a waste loading of at least {LEAST_LOADING:.1%}"
# A mass fraction. A linear constraint that is cleared by less counts as binding.
TIGHT = 3e-4
# In the slacks' own units, which are spreads of a prediction.
TIGHT_SLACK = 0.01


@dataclass(frozen=True, eq=False)
class RecipeProblem:
    """The waste is the first material. A mixture is the share of the glass's mass that each material supplies.

    `eased` moves constraints outwards, by name and in their own units. An infinite amount removes one.
    """

    materials: list[Ingredient]
    oxides: list[str]
    bounds: list[Bound]
    properties: list[Property]
    confidence: float
    eased: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, waste: Ingredient, settings: FormulationFile, criteria: list[Criterion]) -> Self:
        materials = settings.retained([waste, *settings.read_additives()])
        oxides = sorted({oxide for material in materials for oxide, mass in material.oxides.items() if mass})
        properties = [
            Property.of(criterion, entry.confidence is not None, oxides)
            for criterion, entry in zip(criteria, settings.limits, strict=True)
        ]
        bounds = [*_domain_bounds(properties), *read_bounds(settings.bounds, settings.basis, oxides, by_mass=True)]
        return cls(materials, oxides, bounds, properties, settings.confidence)

    @cached_property
    def compositions(self) -> np.ndarray:
        return np.array([[x.oxides.get(oxide, 0.0) / x.retained for oxide in self.oxides] for x in self.materials])

    @cached_property
    def polytope(self) -> Polytope:
        amounts = [self.eased.get(bound.name, 0.0) for bound in self.bounds]
        bounds = [
            replace(bound, value=bound.value + bound.side * amount)
            for bound, amount in zip(self.bounds, amounts, strict=True)
            if amount < np.inf
        ]
        rows = np.array([self.compositions @ bound.row for bound in bounds]).reshape(-1, len(self.materials))
        can_fail = np.flatnonzero((rows < 0).any(axis=1))
        return Polytope(rows[can_fail], [bounds[row].name for row in can_fail]).with_least(LEAST_LOADING, SOME_WASTE)

    @property
    def slack_names(self) -> list[str]:
        return [name for item in self.properties for name in [*item.limits, item.nearness]]

    def confidence_of(self, item: Property) -> float:
        return item.criterion.requirement.confidence if item.own_confidence else self.confidence

    def slacks(self, shares: np.ndarray) -> np.ndarray:
        """Return how far each mixture is inside each of the constraints that `slack_names` lists."""
        columns, glasses = [], shares @ self.compositions
        for item, spread in zip(self.properties, self.spreads, strict=True):
            forecast, estimate = item.forecast(glasses)
            for name, limit in item.limits_at(glasses).items():
                moved = limit.at(limit.value + limit.side * self.eased.get(name, 0.0))
                bound = forecast.bound(limit.side, self.confidence_of(item))
                columns.append(limit.side * (moved.modelled - bound) / spread)
            columns.append(1 - estimate.distance / (item.model.applicability.farthest or 1e-9))
        slacks = np.array(columns).T.reshape(len(shares), -1)
        slacks[:, [self.eased.get(name) == np.inf for name in self.slack_names]] = 1.0
        return slacks

    def chances(self, shares: np.ndarray) -> np.ndarray:
        """Return a row per mixture, with its probability of meeting each property's limits."""
        glasses = shares @ self.compositions
        chances = [x.forecast(glasses)[0].joint_probability([*x.limits_at(glasses).values()]) for x in self.properties]
        return np.array(chances).T.reshape(len(shares), -1)

    def binding(self, shares: np.ndarray) -> list[str]:
        """Return the constraints that a mixture barely meets, or that a little more waste would break."""
        more_waste = shares + 10 * TIGHT * (np.eye(len(shares))[0] - shares)
        here, beyond = self.slacks(np.array([shares, more_waste]))
        tight = np.concatenate([(here < TIGHT_SLACK) | (beyond < 0), self.tight_bounds(shares)])
        names = [*self.slack_names, *self.polytope.names]
        return list(dict.fromkeys(name for name, binds in zip(names, tight, strict=True) if binds))

    def ceiling(self, loading: float) -> list[str]:
        """Return the linear constraints that forbid a higher loading by themselves; none if the models cost some."""
        first = np.eye(len(self.materials))[0]
        corner = self.polytope.farthest(first)
        if corner is None or corner[0] - loading > TIGHT:
            return []

        def allow_more(names: list[str]) -> bool:
            return self.polytope.only(names).with_least(corner[0] + 1e-6, "").farthest(first) is not None

        tight = [
            name for name, row in zip(self.polytope.names, self.polytope.rows, strict=True) if row @ corner < TIGHT
        ]
        return conflicting(tight, allow_more)

    def tight_bounds(self, shares: np.ndarray) -> np.ndarray:
        rows = self.polytope.rows
        # A bound on a trace is always within TIGHT of the glass, so it must also be small beside its own terms.
        return (rows @ shares <= np.minimum(TIGHT, 0.01 * np.abs(rows) @ shares)) & (np.abs(rows) @ shares > 0)

    @cached_property
    def spreads(self) -> list[float]:
        """How much each property varies, on its modelled scale. It weighs one shortfall against another."""
        glasses = np.random.default_rng(0).dirichlet(np.full(len(self.materials), 5.0), 50) @ self.compositions
        return [
            float(np.std(x.model.evidence.data.y if x.model.evidence else x.forecast(glasses)[0].centre)) or 1.0
            for x in self.properties
        ]


def _domain_bounds(properties: list[Property]) -> list[Bound]:
    """Models of one table share their ranges. These get one name, as relaxing one model's alone gains nothing."""
    owned = [(bound, item.criterion.name) for item in properties for bound in item.domain_bounds()]
    owners: dict[str, list[str]] = defaultdict(list)
    for bound, name in owned:
        owners[bound.name].append(name)
    whose = {name: "every model" if len(x) == len(properties) > 2 else ", ".join(x) for name, x in owners.items()}
    return [replace(bound, name=f"{bound.name} (domain of {whose[bound.name]})") for bound, _ in owned]
