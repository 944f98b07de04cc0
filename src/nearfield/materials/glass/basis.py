"""Whether a table's compositions are by mass or by mole, from every place where it may say so."""

import re

from nearfield.materials.glass.oxides import Basis, component, is_total, names_composition, stated_basis
from nearfield.tables import Table, split_header
from nearfield.tables.cells import tidy

_SEARCHED_CELLS = 1000
_KIND = r"(?:wt|w|weight|mass|mol|mole|molar|at|atom|atomic|cat|cation)"
_SHARE = re.compile(
    rf"""(?<![a-z])(?:{_KIND}[.\s_-]*(?:%|pct|per\ ?cent\w*|fractions?|basis|(?=composition|ratios?\b(?![\w\ ]*[/:]\w)))
    | %[\ (]*(?:by\ )?(?:wt|w/w|m/m|weight|mass(?:ique)?s?|mol(?:e|ar|aires?)?)(?![a-z])(?!\ loss)
    | by\ (?:weight|mass|moles?)\b
    | (?<=\()(?:wt|mol)\.?(?=\)) | basis\W+(?:is\ )?(?:wt|weight|mass|mol|moles?|molar)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_OF_COMPOSITION = re.compile(r"compos|oxide|zusammensetzung|component", re.IGNORECASE)
# Words that leave a statement one about the compositions, such as "Series 2, as batched (mol%)".
_NEUTRAL = re.compile(
    r"""all|the|these|this|those|rows?|below|above|following|from|here|on|now|next|values?|amounts?|data|numbers|units?
    |are|is|given|expressed|reported|in|as|of|a|an|and|notes?|nb|tables?|series|sets?|groups?|campaigns?|matrix|sheet
    |second|new|compositions?|basis|lab|glass|glasses|melt|melts|melted|nominal|target|targeted|batch|batched|analy[sz]ed|analysis|measured
    |normali[sz]ed|actual|chemical|xrf|icp|epma|contents?|concentrations?|[a-z]|[ivx]+""",
    re.IGNORECASE | re.VERBOSE,
)
_OF_SOMETHING_ELSE = re.compile(
    r"loss|loading|crystal|spinel|nepheline|phase|solubility|retention|moisture|release|leach|yield|uncertaint|error",
    re.IGNORECASE,
)


def settle_basis(table: Table, headers: list[str], oxide_headers: list[str], given: Basis | None) -> Basis:
    """Return the one basis that the argument and the table state, or raise if they state two or none."""
    claims: dict[str, str] = {given: f"`basis` says {given}"} if given else {}
    for header in headers:
        for basis in _bases_of_column(table, header, header in oxide_headers, header == headers[0]):
            claims.setdefault(basis, f'{"row" if table.transposed else "column"} "{header}" says {basis}')
    # A table that gives each oxide on both bases has titles that name both.
    in_headers = {stated_basis(header) for header in table.columns if _names_oxide(header)} - {None}
    others = [column for column in table.columns if not _names_oxide(column) and table.is_numeric(column)]
    names = [split_header(column)[0] for column in others]
    measured = [name for name in names if len(name) > 2 and not _NEUTRAL.fullmatch(name)]
    statements = [(title, *each) for title in table.titles for each in bases_in_text(title, measured)]
    # A phrase that may be about something else cannot settle the basis, but it can cast doubt on it.
    is_settled = bool(claims) or any(sure for *_, sure in statements)
    for title, stated, sure in statements:
        if len(in_headers) < 2 and (sure or (is_settled and not in_headers)):
            claims.setdefault(stated, f'the title or note "{tidy(title):.60}" says {stated}')
    if len(claims) > 1 or not claims.keys() <= {"wt", "mol"}:
        raise table.error(
            f"{', but '.join(claims.values())}. Put every component on one basis, wt% or mol%, and state that one."
        )
    if not claims:
        raise table.error(
            "does not say whether its compositions are by mass or by mole. "
            'Give `basis=wt` or `basis=mol`, or write headers like "SiO2 (wt%)".'
        )
    return "wt" if "wt" in claims else "mol"


def bases_in_text(text: str, measured: list[str]) -> list[tuple[str, bool]]:
    """Return each basis that a text states, and whether it surely does so of the compositions.

    >>> bases_in_text("Nominal (mol%); spinel in wt%", []), bases_in_text("With 2 mol% ZrO2", [])
    ([('mol', True)], [])
    """
    found, start, text = [], 0, tidy(text)
    matches = list(_SHARE.finditer(text))
    for match in matches:
        before = re.split(r";|\. (?=[A-Z]\w+ )", text[start : match.start()])[-1]
        after = "" if match is not matches[-1] else re.split(r"[;,)]|\. ", text[match.end() :])[0]
        start, words = match.end(), f"{before} {after}"
        neutral = all(_NEUTRAL.fullmatch(word) for word in re.findall(r"[^\W\d_]+", words))
        # In "2 mol% ZrO2" and "converted from wt%", the share is not that of the table's numbers.
        if (re.search(r"(?<![\w.])\d[\d.]* ?$", before) and not neutral) or before.endswith("from "):
            continue
        is_other = _OF_SOMETHING_ELSE.search(words) or any(
            re.search(rf"\b{re.escape(name)}\b", words, re.IGNORECASE) for name in measured
        )
        names_it = _OF_COMPOSITION.search(" ".join(re.findall(r"\w+", before)[-4:] + re.findall(r"\w+", after)[:2]))
        if names_it or not is_other:
            found.append((stated_basis(match[0]) or _other_basis(match[0]), bool(names_it) or neutral))
    return found


def _other_basis(phrase: str) -> str:
    return "mol" if "mol" in phrase.lower() else "wt" if re.match("w|.*mass", phrase.lower()) else phrase


def _names_oxide(header: str) -> bool:
    return any(component(word) for word in [header, *re.split(r"[ _(]", header)] if len(word) > 2)


def _is_note(table: Table, header: str) -> bool:
    """A remark such as "all in mol%" may stand in the row of headers, over nothing."""
    return bool(_SHARE.search(header)) and not (table.text(header) != "").any()


def _bases_of_column(table: Table, header: str, is_oxide: bool, is_first: bool) -> list[str]:
    if is_oxide or is_total(header):
        return [basis for basis in [stated_basis(header)] if basis]
    # A column of numbers headed "mass" or "wt%" is a measurement. In a table's corner, such a header is the basis.
    if table.is_numeric(header) and not (table.transposed and is_first) and not _is_note(table, header):
        return []
    texts = [header] if names_composition(header) else []
    cells = [cell for cell in table.cells[header].unique()[:_SEARCHED_CELLS] if isinstance(cell, str)]
    cells = [cell for cell in cells if stated_basis(cell) or "%" in cell]
    # The bare word "mass" is a basis only under a header such as "basis", or beside its like.
    is_basis = names_composition(header) or re.search(r"basis|unit", header, re.IGNORECASE)
    texts += [cell for cell in cells if names_composition(cell) and (is_basis or cell.lower() in ("wt", "mol"))]
    # Where glasses have names such as "LAW1 (mol%)".
    phrases = [header, *cells, *(split_header(cell)[1] or "" for cell in cells if is_first)]
    sure = [basis for phrase in phrases for basis, is_sure in bases_in_text(phrase, []) if is_sure]
    return [basis for basis in map(stated_basis, texts) if basis] + sure
