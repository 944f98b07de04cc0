"""The TOML files of the commands that belong to glass."""

from nearfield.materials.file_kind import FileKind
from nearfield.materials.glass.formulation.file import FormulationFile
from nearfield.materials.limits_schema import FORM_KEYS, LimitsFile

GLASS_FILES = {
    "formulation": FileKind("a waste to formulate", FormulationFile, ({"additives"},), {"formulate": "problem"}),
    "region": FileKind("a region of glasses", LimitsFile, ({"bounds"},), {"design": "region"}, FORM_KEYS),
}
