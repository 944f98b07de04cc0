"""The parameters that the commands which take limits share."""

from collections.abc import Mapping
from typing import Annotated, Any

from nearfield.decide.limits import Stated
from nearfield.errors import InputError
from nearfield.materials.saved import ModelSource
from nearfield.options import About, split_names


def _conditions(texts: list[str]) -> dict[str, str]:
    pairs = [pair.partition("=") for text in texts for pair in split_names(text)]
    conditions = {name.strip(): value.strip() for name, _, value in pairs}
    if len(conditions) < len(pairs) or not all(conditions.values()):
        raise InputError('`conditions`: give each once, as in "temperature=1150 C".')
    return conditions


ModelOrLimits = Annotated[
    ModelSource | Mapping[str, Any],
    About("A model, or a TOML file of limits over several.", "MODEL|LIMITS.toml", "model", argument=True),
]
Maximum = Annotated[Stated, About('The upper limit: in the target\'s own unit, or with one, as in "80 P".', "X")]
Minimum = Annotated[Stated, About("The lower limit, likewise. It may be a formula in oxides, such as SO3.", "X")]
OneTarget = Annotated[str | None, About("The target, where the folder holds several.", "NAME")]
Conditions = Annotated[
    Mapping[str, float | str] | None,
    About(
        "Fix a condition for every row. Repeatable.", "NAME=VALUE", repeat=True, parse=_conditions, spellings=("--at",)
    ),
]
Confidence = Annotated[float | None, About("A pass must be this sure. By default the file's, or 0.9.", "P")]
