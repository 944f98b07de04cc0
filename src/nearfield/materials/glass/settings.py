"""What a glass study is asked to do."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from nearfield.materials.glass.vht import DEFAULT_DENSITY
from nearfield.options import About, CompositionSet, GivenBasis
from nearfield.study.settings import Names, Settings

HANFORD_VHT_LIMIT = 50.0
NumberOrColumn = Annotated[float | str, Field(union_mode="left_to_right")]


NO_VHT = dict.fromkeys(["depth", "days", "density", "slope_after"])
NO_PCT = dict.fromkeys(["leachate", "blank", "dilution", "surface_to_volume", "release_unit"])
_A_VALUE = re.compile(r"[-<]?[\d.,]+(e-?\d+)? ?\S*")


def _as_texts(given: Any) -> list[str]:
    return [str(each) for each in (given if isinstance(given, list | tuple) else [given])]


def _columns(given: list[Any]) -> list[str]:
    """Return the names among settings that may each be a number instead, with or without its unit."""
    return [name for name in given if isinstance(name, str) and not _A_VALUE.fullmatch(name)]


class GlassSettings(Settings):
    """Model each `target`, raw VHT `depth` or PCT `leachate` from the oxide columns and any `conditions`."""

    SAMPLES = "glasses"

    basis: GivenBasis = None
    composition: CompositionSet = None
    conditions: Annotated[Names | None, About("Features besides the oxides.", "COL,...")] = None
    fractions: Annotated[Literal["wt", "mol"], About("The fractions that the models work on.")] = "mol"
    eliminate: Annotated[bool, About("Drop oxides without effect, stepwise.")] = False
    depth: Annotated[str | None, About("VHT alteration depth (µm), in place of `target`.", "COL")] = None
    days: Annotated[NumberOrColumn | None, About("VHT duration: a column, or one number.", "COL|N")] = None
    density: Annotated[
        NumberOrColumn | None,
        About(f"Glass density (g/cm³): a column, or one number. By default, {DEFAULT_DENSITY}.", "COL|X"),
    ] = None
    slope_after: Annotated[float | None, Field(ge=0), About("Use each glass's slope past these days.", "DAYS")] = None
    leachate: Annotated[Names | None, About("Raw PCT concentrations, in place of `target`.", "COL,...")] = None
    blank: Annotated[
        Annotated[list[str], BeforeValidator(_as_texts)] | None,
        About("The blank of each `leachate`: a column, or a number in the leachate's unit.", "COL|X,..."),
    ] = None
    dilution: Annotated[NumberOrColumn | None, About("The leachates' dilution factor. By default, 1.", "COL|X")] = None
    surface_to_volume: Annotated[
        NumberOrColumn | None,
        About("The PCT's S/V in 1/m. By default, 2000.", "COL|X", spellings=("--surface-to-volume", "--sv")),
    ] = None
    release_unit: Annotated[Literal["g/L", "g/m2"] | None, About("The unit of the release. By default, g/L.")] = None
    law: Annotated[
        Literal["vft", "arrhenius", "none"] | None,
        About("How the target follows temperature. By default, VFT for viscosity and Arrhenius for conductivity."),
    ] = None

    @property
    def blanks(self) -> list[str | None]:
        """One for each leachate."""
        return [*self.blank] if self.blank else [None] * len(self.leachate or [])

    @property
    def raw_columns(self) -> list[str]:
        """The columns that a PCT release is computed from."""
        return [*(self.leachate or []), *_columns([self.dilution, self.surface_to_volume, *(self.blank or [])])]

    @property
    def own_columns(self) -> list[str]:
        vht = [self.depth, *_columns([self.days, self.density])] if self.depth else []
        return [*(self.conditions or []), *vht, *self.raw_columns]

    @model_validator(mode="after")
    def _each_setting_is_used(self) -> Self:
        if (self.depth is None) != (self.days is None):
            raise ValueError("`depth` and `days` go together. `days` is a column, or one duration for all rows.")
        for first, *others in (NO_VHT, NO_PCT):
            for name in others:
                if getattr(self, name) is not None and getattr(self, first) is None:
                    raise ValueError(f"`{name}` needs `{first}`. Give that too, or leave it out.")
        if self.eliminate and self.features:
            raise ValueError("`features` and `eliminate` both choose the oxides. Give one of them.")
        if len(self.blanks) != len(self.leachate or []):
            raise ValueError("give one `blank` for each `leachate`, in the same order.")
        return self
