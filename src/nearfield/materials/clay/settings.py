"""What a clay study is asked to do."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from nearfield.options import About
from nearfield.study.settings import Settings

PAPER_CUTOFF = 8.0


class ClaySettings(Settings):
    """Model the effective diffusion coefficient, in the column `target` or the one named like De."""

    sorption: Annotated[bool, About("Use Kd and α as features too.")] = False
    cutoff: Annotated[float, Field(gt=0, allow_inf_nan=False), About("An outlier's Mahalanobis distance.")] = (
        PAPER_CUTOFF
    )
    external: Annotated[str | Path | None, About("Unseen measurements to test the models on.", "TABLE", "table")] = None
