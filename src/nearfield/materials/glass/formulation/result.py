"""The outcome of a formulation, in words and in tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nearfield.decide.criteria import Specification
from nearfield.decide.limits import CLAIMS
from nearfield.materials.glass.formulation.file import FormulationFile
from nearfield.materials.glass.formulation.ingredients import Ingredient
from nearfield.materials.glass.formulation.recipe import Recipe, as_text, with_total
from nearfield.materials.glass.formulation.sensitivity import LOADING, Sensitivity
from nearfield.results import Result


@dataclass(frozen=True, eq=False, repr=False)
class Formulation(Result):
    """Each waste's recipe, or None with the reason in `conflicts`. One waste alone has a `sensitivity`."""

    recipes: dict[str, Recipe | None]
    conflicts: dict[str, str]
    settings: FormulationFile
    specification: Specification
    materials: dict[str, Ingredient]
    sensitivity: Sensitivity | None
    limit_curves: list[pd.DataFrame]
    cautions: list[str]
    from_table: bool

    @property
    def simulated(self) -> bool:
        return self.specification.simulated

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"recipes": self.table, "glasses": self.glasses, "limits": self.limits}
        if self.sensitivity:
            tables |= {"batch": with_total(self.recipe.batch), "gains": self.gains}
        tables |= {f"limit_curve_{number}": curve for number, curve in enumerate(self.limit_curves, 1)}
        return tables | {"materials": self.assays, "models": self.specification.record()}

    @property
    def piped_table(self) -> pd.DataFrame | None:
        return _exactly(self.table) if self.from_table else None

    @property
    def recipe(self) -> Recipe:
        """The recipe, where there is one waste."""
        (recipe,) = self.recipes.values()
        assert recipe is not None
        return recipe

    @cached_property
    def curve(self) -> dict[float, float]:
        """The highest loading at each confidence, where there is one waste. It takes several searches."""
        return self.sensitivity.against_confidence() if self.sensitivity else {}

    @cached_property
    def gains(self) -> pd.DataFrame:
        """The loading of one waste gained by relaxing each binding constraint. It takes several searches."""
        return self.sensitivity.gains(self.recipe.binding) if self.sensitivity else pd.DataFrame()

    @cached_property
    def reported_curves(self) -> list[pd.DataFrame]:
        """The curves that were asked for, or else that of the limit which costs the most loading."""
        if self.limit_curves or not self.sensitivity:
            return self.limit_curves
        dials = self.sensitivity.dials
        costly = [dials[x] for x in self.gains["constraint"][self.gains["gain (wt%)"] > 0] if "(domain of" not in x]
        return [self.sensitivity.against_limit(dial) for dial in costly[:1]]

    @property
    def assays(self) -> pd.DataFrame:
        """Each material as it was stated, and the oxides that 100 g of it bring to the melt."""
        return pd.DataFrame(
            {
                "material": name,
                "as stated": material.given,
                "oxides from 100 g": ", ".join(f"{x} {100 * mass:.4g}" for x, mass in material.oxides.items()),
            }
            for name, material in self.materials.items()
        )

    @property
    def summary(self) -> list[str]:
        label = (
            ["A model was fitted on simulated data, so this is no recipe for a real waste."] if self.simulated else []
        )
        if len(self.recipes) > 1:
            loadings = [recipe.loading for recipe in self.recipes.values() if recipe]
            count = f"{len(loadings)} of {len(self.recipes)} wastes have a recipe"
            return [
                *label,
                f"{count}, with waste loadings from {100 * min(loadings):.2f} to {100 * max(loadings):.2f} wt%.",
            ]
        recipe = self.recipe
        sentences = [*label, f"Waste loading: {100 * recipe.loading:.2f} wt% of the glass, as oxides."]
        if not np.isnan(recipe.litres):
            sentences.append(f"The batch takes {recipe.litres:.4g} L of the waste as it was analysed.")
        if not np.isnan(recipe.joint_confidence):
            sentences.append(
                f"Joint confidence that {CLAIMS[self.settings.claim]} of each property meets its limits: "
                f"{recipe.joint_confidence:.1%} if the models err independently, and at least "
                f"{recipe.least_joint_confidence:.1%} in any case."
            )
        sentences.append(f"Binding: {'; '.join(recipe.binding) or 'nothing'}.")
        if recipe.ceiling:
            sentences.append(
                f"Looser property limits would not raise the loading. It is set by: {'; '.join(recipe.ceiling)}."
            )
        return sentences

    @property
    def warnings(self) -> list[str]:
        limits = self.limits
        points = limits["property"][limits["probability"].isna()].unique() if len(limits) else []
        return [
            *self.cautions,
            *(f"{name} is held to its limits by a point value, with no confidence claim." for name in points),
            *(f"{label} has no recipe. {reason}" for label, reason in self.conflicts.items()),
        ]

    @property
    def table(self) -> pd.DataFrame:
        """A row per waste: its loading, the grams of each material, and the constraints that bind or conflict."""
        rows = pd.DataFrame(
            {
                "batch": label,
                LOADING: 100 * recipe.loading if recipe else np.nan,
                "joint confidence": recipe.joint_confidence if recipe else np.nan,
                "least joint confidence": recipe.least_joint_confidence if recipe else np.nan,
                "binding": "; ".join(recipe.binding) if recipe else "",
                "conflict": self.conflicts.get(label, ""),
            }
            for label, recipe in self.recipes.items()
        )
        masses = self._wide(lambda recipe: recipe.batch.set_index("material")["mass (g)"]).add_suffix(" (g)")
        if (litres := pd.Series([x.litres if x else np.nan for x in self.recipes.values()])).notna().any():
            masses["waste (L)"] = litres
        return self.labelled(pd.concat([rows.iloc[:, :2], masses, rows.iloc[:, 2:]], axis=1))

    @property
    def glasses(self) -> pd.DataFrame:
        """A row per waste with a recipe, as `predict` and `qualify` read it."""
        oxides = self._wide(lambda recipe: recipe.glass).sort_index(axis=1).add_suffix(" (wt%)").dropna()
        return self.labelled(pd.DataFrame({"batch": list(self.recipes)}).join(oxides, how="right"))

    @property
    def limits(self) -> pd.DataFrame:
        """A row per waste and limit."""
        frames = {label: recipe.limits for label, recipe in self.recipes.items() if recipe}
        return pd.concat(frames, names=["batch"]).reset_index(level=0).reset_index(drop=True)

    @property
    def batch(self) -> pd.DataFrame:
        """The one waste's batch sheet."""
        batch = with_total(self.recipe.batch).round({"in the glass (g)": 2})
        return self.labelled(batch.assign(**{"mass (g)": as_text(batch["mass (g)"])}))

    @property
    def sheet(self) -> pd.DataFrame:
        """The numbers of `table`, for display."""
        return _exactly(self.table.drop(columns=["binding", "conflict"]))

    @property
    def shown_tables(self) -> list[pd.DataFrame]:
        if len(self.recipes) > 1:
            return [self.sheet.drop(columns="note", errors="ignore")]
        glass = self.recipe.glass.sort_values(ascending=False).rename_axis("oxide").reset_index(name="wt%")
        frames = [self.batch.drop(columns="note", errors="ignore"), glass, self.recipe.limits, self.gains]
        frames += self.limit_curves
        return [frame for frame in frames if len(frame)]

    def _wide(self, amounts: Callable[[Recipe], pd.Series]) -> pd.DataFrame:
        """A row per waste: 0 for what its recipe lacks, and gaps if it has none."""
        found = {row: amounts(recipe) for row, recipe in enumerate(self.recipes.values()) if recipe}
        return pd.DataFrame(list(found.values()), index=list(found)).fillna(0.0).reindex(range(len(self.recipes)))

    def labelled(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.assign(note="from a simulated model") if self.simulated else frame


def _exactly(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**{name: as_text(table[name]) for name in table.columns if name.endswith(" (g)")})
