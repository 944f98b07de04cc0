"""The workbench's folder: what is in it, and the check that a name leads nowhere else."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from nearfield.errors import InputError
from nearfield.files import REPORT

OWN_FOLDER = ".workbench"
ANSWER = "answer.json"
MODEL_FILES = ("model.nearfield", "targets.toml")
EXPLORATION = "explore.json"
TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# The workbench may be opened on a whole home folder, and must still list it at once.
DEEPEST, MOST_FOLDERS = 3, 500
_OUTPUTS = ("tables", "figures")


@dataclass(frozen=True)
class Workspace:
    """Names count from `root`, which is the working directory. They have forward slashes."""

    root: Path

    def inside(self, name: str | Path) -> Path:
        """Return the place that a name leads to, through any symbolic links, or raise if that is outside."""
        # Windows would contact a network share in order to resolve it, so the name itself is judged first.
        plain = Path(os.path.normpath(self.root / name))
        if "\0" in str(name) or not plain.is_relative_to(self.root) or not self._holds(self.root / name):
            raise InputError(f'"{name}" is outside the workbench\'s folder. Copy it into the folder.')
        return Path(os.path.realpath(self.root / name))

    def _holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def check_input(self, name: str | Path, is_settings: bool = False, seen: set[Path] | None = None) -> None:
        """Raise if a command that is given this text could be led out of the folder.

        Any text is taken for a possible path, so that no list of the keys that name files has to be kept.
        """
        self.inside(name)
        # A file's own names count from where it was named, which differs from its real place if it is a link.
        path, seen = self.root / name, set() if seen is None else seen
        place = Path(os.path.realpath(path.parent), path.name)
        if place in seen or not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a long text)
            return
        seen.add(place)
        if path.is_dir():
            for child in path.iterdir():
                if child.name in ("targets.toml", "study.toml") or (child.is_symlink() and child.is_file()):
                    self.check_input(Path(name, child.name), seen=seen)
        elif is_settings or path.suffix.lower() == ".toml":
            from nearfield.api.settings_files import read_content

            self.check_input(Path(name).with_suffix(".csv"), seen=seen)  # A cell's curve, unless it names one.
            self.check_content(read_content(Path(name)), Path(name).parent, seen)

    def check_content(self, content: object, folder: Path, seen: set[Path] | None = None) -> None:
        """Check each text of a settings file that lies in `folder`."""
        seen = set() if seen is None else seen
        if isinstance(content, str) and content:
            self.check_input(folder / content, seen=seen)
        elif isinstance(content, Mapping | list):
            for value in content.values() if isinstance(content, Mapping) else content:
                self.check_content(value, folder, seen)

    def own(self, *names: str) -> Path:
        """Return a place among the workbench's own records."""
        return self.inside(Path(OWN_FOLDER, *names))

    def fresh(self, name: str, taken: tuple[str, ...] = ()) -> str:
        """Return the name, numbered if need be so that nothing is replaced."""
        path = Path(name)
        self.inside(path.parent)
        stem = re.sub(r"-\d{1,2}$", "", path.stem)
        numbered = (path.with_stem(f"{stem}-{number}") if number > 1 else path for number in count(1))
        return next(x.as_posix() for x in numbered if not os.path.lexists(self.root / x) and x.as_posix() not in taken)

    def tables(self) -> list[str]:
        """Return the tables, without those that only belong to a report."""
        files = (x for x in self.files_in() if x.suffix.lower() in TABLE_ENDINGS and x.name != "command.txt")
        return [x.as_posix() for x in files if x.parent.name not in _OUTPUTS or x.parent.parent == Path()]

    def settings_files(self) -> list[str]:
        return [x.as_posix() for x in self.files_in() if x.suffix.lower() == ".toml" and x.name not in MODEL_FILES]

    def settings_kinds(self) -> dict[str, list[str]]:
        """Return each readable settings file with those of `FILE_KINDS` that it could be, the likeliest first."""
        from nearfield.api.settings_files import FILE_KINDS, read_content

        found = {}
        for name in self.settings_files():
            with suppress(InputError):
                content = read_content(Path(name))
                found[name] = [kind for kind, described in FILE_KINDS.items() if described.describes(content)]
        return found

    def settings_of(self, kind: str) -> list[str]:
        return [name for name, kinds in self.settings_kinds().items() if kind in kinds]

    def models(self) -> list[str]:
        files = (x for x in self.files_in() if x.suffix == ".nearfield" or x.name in MODEL_FILES)
        return list(dict.fromkeys((x.parent if x.name in MODEL_FILES else x).as_posix() for x in files))

    def results(self) -> list[str]:
        """Return the folders of earlier work, the latest first."""
        marks = [x for x in self.files_in() if x.name in (REPORT, ANSWER, EXPLORATION, *MODEL_FILES)]
        marks.sort(key=lambda x: (self.root / x).stat().st_mtime, reverse=True)
        folders = dict.fromkeys(x.parent for x in marks)
        return [x.as_posix() for x in folders if x == Path() or not any(y in folders for y in x.parents[:-1])]

    def files_in(self, name: str = ".") -> Iterator[Path]:
        """Yield the files in a folder and those below it, but none that is hidden or is a link to elsewhere."""
        top = self.inside(name)
        for folder, folders, files in islice(os.walk(top), MOST_FOLDERS):
            place = Path(folder).relative_to(top)
            folders[:] = sorted(x for x in folders if not x.startswith(".") and len(place.parts) < DEEPEST)
            for file in sorted(x for x in files if not x.startswith((".", "~$"))):
                path = Path(folder, file)
                if not path.is_symlink() or (self._holds(path) and path.exists()):
                    yield name / place / file


def replace_text(path: Path, text: str) -> None:
    """Write a file so that a reader never sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    part.write_text(text, encoding="utf-8")
    part.replace(path)
