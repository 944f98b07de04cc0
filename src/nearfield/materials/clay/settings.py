"""What a clay study is asked to do."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from nearfield.options import About
from nearfield.study.settings import Settings

PAPER_CUTOFF = 8.0


class ClaySettings(Settings):
    """Model De, Da or Kd, whichever `target` names. By default, the column named like De."""

    sorption: Annotated[bool, About("Use Kd and α as features too.")] = False
    derive: Annotated[
        bool, About("Where a row lacks the target, compute it from the other two of De, Da and Kd. Never scored.")
    ] = False
    cutoff: Annotated[float, Field(gt=0, allow_inf_nan=False), About("An outlier's Mahalanobis distance.")] = (
        PAPER_CUTOFF
    )
    external: Annotated[str | Path | None, About("Unseen measurements to test the models on.", "TABLE", "table")] = None

    @model_validator(mode="after")
    def _paper_derives_nothing(self) -> Self:
        if self.derive and self.paper:
            raise ValueError("the paper's protocol uses measured values alone. Leave out `paper` or `derive`.")
        return self
