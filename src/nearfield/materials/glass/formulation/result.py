"""The outcome of a formulation, in words and in tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nearfield.decide.limits import CLAIMS
from nearfield.materials.glass.formulation.recipe import Recipe
from nearfield.results import Result
from nearfield.validation.intervals import Claim


@dataclass(frozen=True, eq=False, repr=False)
class Formulation(Result):
    """Each waste's recipe, or None with the reason in `conflicts`."""

    recipes: dict[str, Recipe | None]
    conflicts: dict[str, str]
    find_curve: Callable[[], dict[float, float]]
    confidence: float
    claim: Claim
    cautions: list[str]
    simulated: bool
    from_table: bool

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"recipes": self.table, "glasses": self.glasses, "limits": self.limits}

    @property
    def piped_table(self) -> pd.DataFrame | None:
        return self.table if self.from_table else None

    @property
    def recipe(self) -> Recipe:
        """The recipe, where there is one waste."""
        (recipe,) = self.recipes.values()
        assert recipe is not None
        return recipe

    @cached_property
    def curve(self) -> dict[float, float]:
        """The highest loading at each confidence, where there is one waste. It takes several searches."""
        return self.find_curve()

    @property
    def summary(self) -> list[str]:
        label = ["A model was fitted on simulated data, so this is no recipe for a real waste."] * self.simulated
        if len(self.recipes) > 1:
            loadings = [recipe.loading for recipe in self.recipes.values() if recipe]
            count = f"{len(loadings)} of {len(self.recipes)} wastes have a recipe"
            return [
                *label,
                f"{count}, with waste loadings from {100 * min(loadings):.2f} to {100 * max(loadings):.2f} wt%.",
            ]
        recipe = self.recipe
        sentences = [*label, f"Waste loading: {100 * recipe.loading:.2f} wt% of the glass, as oxides."]
        if not np.isnan(recipe.joint_confidence):
            sentences.append(
                f"Joint confidence that {CLAIMS[self.claim]} of each property meets its limits: "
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
                "loading (wt%)": 100 * recipe.loading if recipe else np.nan,
                "joint confidence": recipe.joint_confidence if recipe else np.nan,
                "least joint confidence": recipe.least_joint_confidence if recipe else np.nan,
                "binding": "; ".join(recipe.binding) if recipe else "",
                "conflict": self.conflicts.get(label, ""),
            }
            for label, recipe in self.recipes.items()
        )
        masses = self._wide(lambda recipe: recipe.batch.set_index("material")["mass (g)"]).add_suffix(" (g)")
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
        batch = self.recipe.batch
        return self.labelled(batch.assign(**{"mass (g)": _exact(batch["mass (g)"])}))

    @property
    def sheet(self) -> pd.DataFrame:
        """The numbers of `table`, for display."""
        table = self.table.drop(columns=["binding", "conflict"])
        return table.assign(**{name: _exact(table[name]) for name in table.columns if name.endswith(" (g)")})

    @property
    def shown_tables(self) -> list[pd.DataFrame]:
        if len(self.recipes) > 1:
            return [self.sheet.drop(columns="note", errors="ignore")]
        glass = self.recipe.glass.sort_values(ascending=False).rename_axis("oxide").reset_index(name="wt%")
        frames = [self.batch.drop(columns="note", errors="ignore"), glass, self.recipe.limits]
        return [frame for frame in frames if len(frame)]

    def _wide(self, amounts: Callable[[Recipe], pd.Series]) -> pd.DataFrame:
        """A row per waste: 0 for what its recipe lacks, and gaps if it has none."""
        found = {row: amounts(recipe) for row, recipe in enumerate(self.recipes.values()) if recipe}
        return pd.DataFrame(list(found.values()), index=list(found)).fillna(0.0).reindex(range(len(self.recipes)))

    def labelled(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.assign(note="from a simulated model") if self.simulated else frame


def _exact(masses: pd.Series) -> list[str]:
    """As text, so that no display rounds a mass a second time."""
    return ["" if np.isnan(mass) else f"{mass:.12g}" for mass in masses]
