"""Tables that give each oxide twice, as in "SiO2 target" and "SiO2 analysed"."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from nearfield.materials.glass.oxides import component, is_total, qualified_component
from nearfield.tables import Table
from nearfield.tables.headers import header_key
from nearfield.tables.table import quoted

# In percent. Releases and error bars are headed by oxides too, but do not add up to a glass.
_NEAR_WHOLE = 15


def choose_set(table: Table, headers: list[str], usual: str | None) -> tuple[dict[str, str], str | None]:
    """Return the headers to read, each with its formula or "", and the word that marks their set.

    The table's `column_set` decides. Else the `usual` set is read if it is there, or plain headers, or the only set.
    """
    plain = {oxide: header for header in headers if (oxide := component(header))}
    sets: dict[str, dict[str, str]] = defaultdict(dict)
    for header in headers:
        if split := qualified_component(header):
            sets[_key(split[1])][header] = split[0]
    marked = {word: members for word, members in sets.items() if _is_glass(table, members, plain)}
    if table.column_set is not None and _key(table.column_set) not in marked:
        choices = f"Its sets are {quoted(list(marked))}." if marked else "Leave out `composition`."
        raise table.error(f'has no set of oxide columns marked "{table.column_set}". {choices}')
    word = next((_key(word) for word in (table.column_set, usual) if word and _key(word) in marked), None)
    if word is None and marked and not _near_whole(table, list(plain.values())):
        if len(marked) > 1:
            choices = " or ".join(f"`composition={word}`" for word in marked)
            raise table.error(f"gives each glass's composition {len(marked)} times. Choose one with {choices}.")
        word = next(iter(marked))
    left_out = {header for other, members in marked.items() if other != word for header in members}
    chosen = marked[word] if word else {}
    given = set(chosen.values())
    if word:
        left_out |= {header for header in headers if component(header) in given}
        # A plain total may be that of another set.
        left_out |= {header for header in headers if is_total(header) and left_out}
    return {header: chosen.get(header) or component(header) or "" for header in headers if header not in left_out}, word


def _key(word: str) -> str:
    return re.sub(r"yz(?=ed|e$)", "ys", header_key(word))


def _is_glass(table: Table, members: dict[str, str], plain: dict[str, str]) -> bool:
    """An oxide that only has a plain column, such as one that was not analysed, counts in every set."""
    given = set(members.values())
    shared = [header for oxide, header in plain.items() if oxide not in given]
    one_basis = list({oxide: header for header, oxide in members.items()}.values())
    return len(given) > max(1, len(shared) / 2) and _near_whole(table, one_basis + shared)


def _near_whole(table: Table, headers: list[str]) -> bool:
    texts = table.cells[headers].head(200).astype(str)
    amounts = [pd.to_numeric(texts[header].str.rstrip("%"), errors="coerce").to_numpy(float) for header in headers]
    totals = np.nansum(np.reshape(amounts, (len(headers), len(texts))), axis=0)
    total = float(np.median(totals[totals > 0])) if (totals > 0).any() else 0.0
    return min(abs(total - 100), abs(100 * total - 100)) < _NEAR_WHOLE
