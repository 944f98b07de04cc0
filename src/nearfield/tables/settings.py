"""Settings files in TOML, checked by a pydantic model."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from nearfield.errors import InputError
from nearfield.provenance import record_file
from nearfield.tables.decoding import find_encoding
from nearfield.tables.limits import MAX_SETTINGS_BYTES, check_file
from nearfield.tables.spelling import as_declared
from nearfield.tables.units import quantity

if TYPE_CHECKING:
    from pydantic import BaseModel

Model = TypeVar("Model", bound="BaseModel")


@dataclass(frozen=True)
class Quantity:
    """Marks a field written with its unit and held in `unit`: `Annotated[float, Quantity("m")]`."""

    unit: str

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_before_validator_function(
            lambda value: None if value is None else quantity(value, self.unit), handler(source)
        )


def read_toml(source: str | Path | Mapping[str, Any], model: type[Model], origin: str = "settings") -> Model:
    """Return the settings in a TOML file or a dict, or raise naming the file or `origin`, and each faulty key."""
    from pydantic import ValidationError

    if isinstance(source, model):
        return source
    name, content = (origin, source) if isinstance(source, Mapping) else (str(source), _load(Path(source)))
    try:
        return model.model_validate(as_declared(content, model))
    except ValidationError as error:
        complaints = "\n".join(_complaint(name, fault) for fault in error.errors()[:10])
        raise InputError(complaints, file=None if isinstance(source, Mapping) else name) from None


def _load(path: Path) -> dict[str, Any]:
    check_file(path, MAX_SETTINGS_BYTES)
    try:
        text = path.read_text(encoding=find_encoding(path))
        content = tomllib.loads(text)
        record_file(path, content)
        return content
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}). Check the file's permissions.", file=str(path)
        ) from None
    except tomllib.TOMLDecodeError as error:
        # As a repr, the line shows what the eye misses, such as a no-break space.
        at = re.search(r"at line (\d+)", str(error))
        line = ", in " + repr(text.split("\n")[int(at[1]) - 1][:80]) if at else ""
        raise InputError(
            f"{path}: is not valid TOML: {error}{line}. Text and numbers with units go in straight quotes, as in "
            """thickness = "5 mm"; a path with backslashes goes in single ones, as in 'C:\\data'.""",
            file=str(path),
            row=int(at[1]) if at else None,
        ) from None


def _complaint(name: str, fault: Any) -> str:
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
    causes = {
        "missing": "is missing. Add it.",
        "extra_forbidden": "is not a known key. Check its spelling and the section that it stands in.",
        "value_error": fault["msg"].removeprefix("Value error, "),
    }
    cause = causes.get(fault["type"], f"{fault['msg']}, and is {str(fault['input'])[:60]!r}.")
    return f'{name}, key "{key}": {cause}' if key else f"{name}: {cause}"
