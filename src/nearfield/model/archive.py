"""The container of a saved model: a zip of JSON, NumPy arrays and raw bytes, with a checksum of each entry."""

import hashlib
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from nearfield.errors import InputError

CHECKSUMS = "SHA256SUMS"
LARGEST_BYTES = 2 * 1024**3


@dataclass(frozen=True)
class Archive:
    entries: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        with ZipFile(path) as file:
            if sum(entry.file_size for entry in file.infolist()) > LARGEST_BYTES:
                raise InputError(f"unpacks to more than {LARGEST_BYTES // 1024**3} GB, the most that a model may.")
            return cls({name: file.read(name) for name in file.namelist() if not name.endswith("/")})

    def write(self, path: Path) -> None:
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as file:
            for name, content in (self.entries | {CHECKSUMS: self._checksums()}).items():
                file.writestr(name, content)

    @property
    def is_intact(self) -> bool:
        return self.entries.get(CHECKSUMS) == self._checksums()

    def store(self, value: np.ndarray | bytes) -> dict[str, str]:
        """Keep an array or bytes as an entry, and return the pointer to it. Equal values share one entry."""
        if isinstance(value, bytes):
            kind, ending, content = "bytes", "bin", value
        else:
            stream = io.BytesIO()
            np.save(stream, value, allow_pickle=False)
            kind, ending, content = "array", "npy", stream.getvalue()
        name = f"data/{hashlib.sha256(content).hexdigest()[:16]}.{ending}"
        self.entries[name] = content
        return {kind: name}

    def fetch(self, pointer: dict[str, str]) -> np.ndarray | bytes:
        if "bytes" in pointer:
            return self.entries[pointer["bytes"]]
        return np.lib.format.read_array(io.BytesIO(self.entries[pointer["array"]]), allow_pickle=False)

    def _checksums(self) -> bytes:
        names = sorted(set(self.entries) - {CHECKSUMS})
        return "".join(f"{hashlib.sha256(self.entries[name]).hexdigest()}  {name}\n" for name in names).encode()
