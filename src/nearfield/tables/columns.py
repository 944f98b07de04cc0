"""Cells gathered into columns a block at a time, so that a large file stays small in memory."""

import re
from collections.abc import Sequence

import numpy as np

from nearfield.tables.notation import Notation
from nearfield.tables.writing import format_numbers, unguard

_PLAIN_NUMBER_BYTES = b"0123456789.eE+-\n"
_LEADING_ZERO = re.compile(rb"\n0\d")
_BLOCKS_PER_MERGE = 200
_REMEMBERED_SPELLINGS = 20_000


class Column:
    """One column. It becomes numbers where that loses nothing of what was typed.

    Text takes eight times the memory of a number, so a `large` table gives up trailing zeros.
    """

    def __init__(self, notation: Notation, large: bool) -> None:
        self.notation, self.large = notation, large
        self.merged: list[np.ndarray] = []
        self.blocks: list[np.ndarray] = []
        self.spellings: dict[object, object] = {}
        self.ambiguous: tuple[int, str] | None = None

    def add(self, cells: Sequence, row_numbers: list[int]) -> None:
        """Append a block of cells."""
        values = self._as_numbers(cells) if self.notation.trusts_points else None
        if values is None:
            cells = self._respelt(cells, row_numbers)
            values = None if self.ambiguous else self._as_numbers(cells)
        self.blocks.append(np.array(cells, dtype=object) if values is None else values)
        # Memory freed from thousands of small arrays at once is not given back to the system.
        if len(self.blocks) == _BLOCKS_PER_MERGE:
            self.merged.append(np.concatenate(self.blocks))
            self.blocks = []

    def release(self) -> np.ndarray:
        """Return the whole column, and let go of its blocks."""
        blocks, self.merged, self.blocks = self.merged + self.blocks, [], []
        return np.concatenate(blocks)

    def _respelt(self, cells: Sequence, row_numbers: list[int]) -> list:
        """Equal cells also come to share one string."""
        if len(self.spellings) > _REMEMBERED_SPELLINGS:
            self.spellings.clear()
        for cell in dict.fromkeys(cells):
            if isinstance(cell, str) and cell not in self.spellings:
                text = self.notation.rewrite(unguard(cell) if self.notation.delimiter else cell)
                self.spellings[cell] = text or cell
                if text is None and self.ambiguous is None:
                    self.ambiguous = (
                        row_numbers[cells.index(cell)],
                        f'"{cell}" is ambiguous: its mark could separate thousands or decimals. '
                        "Write numbers with a decimal point and no thousands separator, and put commas between cells.",
                    )
        return list(map(self.spellings.get, cells, cells))

    def _as_numbers(self, cells: Sequence) -> np.ndarray | None:
        if self.notation.delimiter is None:
            if not all(type(cell) in (int, float) or cell == "" for cell in cells):
                return None
            return np.array([np.nan if cell == "" else cell for cell in cells])
        joined = "\n".join(["", *cells, ""]).encode()
        if joined.translate(None, _PLAIN_NUMBER_BYTES) or _LEADING_ZERO.search(joined):
            return None
        try:
            if b"\n\n" in joined:
                values = np.array([cell or "nan" for cell in cells], dtype=float)
            else:
                values = np.array(cells, dtype=float if any(mark in joined for mark in b".eE") else np.int64)
        except (ValueError, OverflowError):
            return None
        return values if (self.large and not np.isinf(values).any()) or format_numbers(values) == list(cells) else None
