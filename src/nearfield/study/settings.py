"""What a study is asked to do: the keywords of `fit`, its options, and the content of its study file."""

from os import PathLike
from pathlib import PurePath
from typing import Annotated, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from nearfield.errors import InputError
from nearfield.options import BUILT_IN_NAME, About, Figures, Jobs, NewFolder, Scheduler, Seed, Sheet
from nearfield.provenance import OF_THE_RUN

Names = Annotated[list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]


def names_a_file(text: object) -> bool:
    """Return whether one of `Settings.paths` is a file's name, and not "none" or a built-in model."""
    return isinstance(text, str) and text.lower() != "none" and not BUILT_IN_NAME.fullmatch(text)


def _as_typed(model: object) -> object:
    if isinstance(model, PathLike):
        return str(model)
    return model.lower() if isinstance(model, str) and not names_a_file(model) else model


class Settings(BaseModel):
    """Model the column `target` from the other columns. Every material has these settings."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    SAMPLES: ClassVar[str] = "samples"
    """What the things that were measured are called, in a study's sentences."""

    target: Annotated[
        str | list[str] | None, About("The column to predict. Repeat it for several.", "COL", repeat=True)
    ] = Field(default=None, kw_only=False)
    out: NewFolder = None
    sheet: Sheet = None
    features: Annotated[Names | None, About("Use only these features.", "COL,...")] = None
    group: Annotated[
        str | None, About("Each row's source, or none. By default, a column like source or lab.", "COL|none")
    ] = None
    label: Annotated[str | None, About("Each row's name. By default, one like id or sample.", "COL")] = None
    log: Annotated[
        bool | None,
        About(
            "Model the logarithm, or don't. By default, the study chooses. Predictions keep the target's unit.",
            spellings=("--log/--no-log",),
        ),
    ] = None
    start_from: Annotated[
        str | None,
        BeforeValidator(_as_typed),
        About("Start from this model, or from none. By default, from what is built in.", "MODEL|none", "model"),
    ] = None
    models: Annotated[Names | None, About("The models to compare. By default, auto.", "NAME,...")] = None
    paper: Annotated[bool, About("Follow the paper's protocol.")] = False
    tune: Annotated[
        int | None, Field(ge=4, le=10_000), About("Tune each model by a swarm, with N evaluations.", "N")
    ] = None
    extrapolate: Annotated[bool, About("Tune the models on held-out extremes.")] = False
    noise: Annotated[
        float | None, Field(gt=0, allow_inf_nan=False), About("Fix the noise level of the model gpr.", "SD")
    ] = None
    limit: Annotated[
        float | None, Field(allow_inf_nan=False), About("Also test pass or fail against this upper limit.")
    ] = None
    folds: Annotated[
        int, Field(ge=2, le=20), About("The number of folds. A small table from one laboratory gets more.", "N")
    ] = 5
    figures: Figures = "svg"
    simulated: Annotated[
        bool | None, About("Label every output as simulated, or none.", spellings=("--simulated/--measured",))
    ] = None
    seed: Annotated[Seed, Field(ge=0, lt=2**31)] = 0
    jobs: Annotated[Jobs, Field(ge=1, le=1024)] = None
    scheduler: Scheduler = None

    @field_validator("target")
    @classmethod
    def _one_target_is_a_name(cls, target: str | list[str] | None) -> str | list[str] | None:
        if not isinstance(target, list):
            return target
        names = list(dict.fromkeys(target))
        return names if len(names) > 1 else next(iter(names), None)

    @model_validator(mode="after")
    def _paper_starts_from_nothing(self) -> Self:
        if self.paper and self.start_from not in (None, "none"):
            raise ValueError("the paper's protocol starts from no other model. Leave out `paper` or `start_from`.")
        return self

    @model_validator(mode="after")
    def _noise_has_its_model(self) -> Self:
        compared = "gpr" in map(str.lower, self.models) if self.models else self.paper
        if self.noise is not None and not compared:
            raise ValueError("`noise` is a setting of the model gpr. Give `models=gpr` too, or leave it out.")
        return self

    @property
    def targets(self) -> list[str]:
        """The targets as they were typed: none, one or several."""
        return [self.target] if isinstance(self.target, str) else list(self.target or [])

    @property
    def group_column(self) -> list[str]:
        """The column that `group` names, if it names one."""
        return [self.group] if self.group and self.group.casefold() != "none" else []

    @property
    def single_target(self) -> str | None:
        """The target of a study that has no more than one."""
        if isinstance(self.target, list):
            raise InputError(f"This study takes one `target`, and was given {', '.join(self.target)}.")
        return self.target

    def stored(self) -> dict[str, object]:
        """Return the settings that a study file records."""
        left_open = {"folds"} - self.model_fields_set
        return self.model_dump(mode="json", exclude=OF_THE_RUN | left_open, exclude_none=True)

    def shared(self) -> dict[str, object]:
        """Return the settings that a saved model records. It goes to other people, so it names no folder."""
        stored = self.stored()
        return stored | {key: PurePath(str(stored[key])).name for key in self.paths() if key in stored}

    @classmethod
    def paths(cls) -> list[str]:
        """Return the stored settings that name a further file."""
        return [
            name
            for name, field in cls.model_fields.items()
            if name not in OF_THE_RUN and any(isinstance(x, About) and x.place for x in field.metadata)
        ]
