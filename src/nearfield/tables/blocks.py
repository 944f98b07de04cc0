"""A second table that stands beside the first, past an empty column."""

import numpy as np
import pandas as pd

from nearfield.tables.table import Table


def without_side_tables(table: Table, blocks: list[list[str]]) -> Table:
    """Return the table with a fault on each column whose rows are not the experiments of the main block.

    An empty column also parts compositions from results in one table, so the gap alone decides nothing.
    """
    if len(blocks) < 2 or table.transposed:
        return table
    filled = [(table.cells[block].notna() & (table.cells[block] != "")).to_numpy() for block in blocks]
    main = int(np.argmax([cells.sum() for cells in filled]))
    for position, block in enumerate(blocks):
        if position != main and _is_apart(table, block, filled[position], blocks[main], filled[main].any(axis=1)):
            cause = (
                "belongs to a second table beside the first, whose rows are other things. Move that table to its own "
                "sheet or, if the rows do belong together, delete the empty column between the two."
            )
            for column in filter(table.is_numeric, block):
                table = table.with_fault(column, None, cause)
    return table


def _is_apart(table: Table, block: list[str], filled: np.ndarray, main: list[str], main_rows: np.ndarray) -> bool:
    rows = np.asarray(filled.any(axis=1))
    if len(block) < 2 or not rows.any():
        return False
    if (rows & ~main_rows).sum() > 1 and (rows & main_rows).any() and main[0] == table.columns[0]:
        return True
    names = _names(table, block[0], rows)
    if names is None:
        return False
    main_names = _names(table, main[0], main_rows)
    if main_names is not None and set(names[rows]) & set(main_names[main_rows]):
        return bool((names[rows] != main_names[rows]).any())
    return bool(rows[: rows.sum()].all() and rows.sum() < 0.8 * main_rows.sum())


def _names(table: Table, column: str, rows: np.ndarray) -> np.ndarray | None:
    """Return the column's texts if they name the rows, each differently."""
    if table.is_numeric(column):
        return None
    texts = table.text(column)
    return texts if (texts[rows] != "").all() and pd.Series(texts[rows]).is_unique else None
