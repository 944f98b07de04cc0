"""What a study is asked to do: the keywords of `fit`, its options, and the content of its study file."""

from typing import Annotated, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from nearfield.options import About, Figures, Jobs, NewFolder, Scheduler, Seed, Sheet

Names = Annotated[list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]


class Settings(BaseModel):
    """Model the column `target` from the other columns. Every material has these settings."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    OF_THE_RUN: ClassVar = {"out", "jobs", "scheduler"}
    """These change no number, and are not stored: a colleague who repeats the study has another machine."""

    target: Annotated[str | None, About("The column to predict.", "COL")] = Field(default=None, kw_only=False)
    out: NewFolder = None
    sheet: Sheet = None
    features: Annotated[Names | None, About("Use only these features.", "COL,...")] = None
    group: Annotated[str | None, About("Each row's source. By default, one like source or lab.", "COL")] = None
    label: Annotated[str | None, About("Each row's name. By default, one like id or sample.", "COL")] = None
    log: Annotated[bool, About("Model the logarithm. Predictions keep the target's unit.")] = False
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
    folds: Annotated[int, Field(ge=2, le=20), About("The number of folds.", "N")] = 5
    figures: Figures = "svg"
    simulated: Annotated[
        bool | None, About("Label every output as simulated, or none.", spellings=("--simulated/--measured",))
    ] = None
    seed: Annotated[Seed, Field(ge=0, lt=2**31)] = 0
    jobs: Annotated[Jobs, Field(ge=1, le=1024)] = None
    scheduler: Scheduler = None

    def stored(self) -> dict[str, object]:
        """Return the settings that a study file and a saved model record."""
        return self.model_dump(mode="json", exclude=self.OF_THE_RUN, exclude_none=True)

    @classmethod
    def paths(cls) -> list[str]:
        """Return the stored settings that name a further file."""
        return [
            name
            for name, field in cls.model_fields.items()
            if name not in cls.OF_THE_RUN and any(isinstance(x, About) and x.place for x in field.metadata)
        ]
