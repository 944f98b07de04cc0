"""A published model's tables of coefficients and of their covariance, as reports print them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nearfield.errors import InputError
from nearfield.materials.glass.expressions import oxide_named
from nearfield.materials.glass.imported.description import Publication
from nearfield.tables import Table, read_table

_CONSTANTS = ("a", "intercept", "constant")
_TERM_HEADERS = ("term", "model term", "component", "oxide")
_COEFFICIENT_HEADERS = ("coefficient", "coefficient estimate", "estimate")
# Copied from a PDF, a power after a bracket loses its height.
_SQUARE = re.compile(r"\((\w+)\)\s*(?:\^2|\*\*2|²|2)|(\w+?)\s*(?:\^2|\*\*2|²)")
_TIMES = re.compile(r"[*·×:]|\sx\s")


@dataclass(frozen=True)
class Term:
    factors: tuple[str, ...]
    over_temperature: bool


def read_coefficients(description: Publication, folder: Path) -> tuple[dict[Term, float], float]:
    table = read_table(folder / description.coefficients)
    models = sorted(set(table.text("model").tolist())) if description.select or table.find("model") else []
    if (description.select or len(models) > 1) and description.select not in models:
        raise table.error(f'holds the models {", ".join(models)}. Choose one, as in select = "{models[0]}".')
    table = table.take(table.text("model") == description.select) if description.select else table
    values = table.numbers(_column(table, _COEFFICIENT_HEADERS))
    form = description.temperature and description.temperature.form
    coefficients: dict[Term, float] = {}
    T0, texts = [], table.text(_column(table, _TERM_HEADERS)).tolist()
    for row, (text, value) in enumerate(zip(texts, values.values.tolist(), strict=True)):
        if text in description.skip:
            continue
        if np.isnan(value) or values.censoring[row]:
            raise table.error(f'"{text}" has no coefficient. Give a number, or 0.', row=row)
        if text in ("T0", "T₀"):
            T0.append(value)
        elif (term := _read_term(text, table, row)) in coefficients:
            raise table.error(f'"{text}" appears twice. Remove one of them.', row=row)
        elif term.over_temperature and not form:
            raise table.error(f'"{text}" needs a [temperature] section in the description.', row=row)
        else:
            coefficients[term] = value
    if len(T0) != (form == "vft"):
        raise table.error('a term T0 and form = "vft" under [temperature] go together. Give both once, or neither.')
    if not any(term.factors for term in coefficients):
        raise table.error("has no term with an oxide. Give a row for each, such as SiO2 or Al2O3*CaO.")
    return coefficients, sum(T0)


def _column(table: Table, names: tuple[str, ...]) -> str:
    return next(filter(table.find, names), names[0])


def _read_term(text: str, table: Table, row: int | None = None) -> Term:
    product, divided = re.subn(r"\s*/\s*T$", "", text.strip())
    if product.lower() in _CONSTANTS:
        return Term((), bool(divided))
    squared = _SQUARE.sub(r"\1\2*\1\2", product)
    if re.search("[³⁴]", squared):
        raise table.error(f'"{text}": write a higher power as a product, such as CaO*CaO*CaO.', row=row)
    try:
        return Term(tuple(sorted(oxide_named(name.strip()) for name in _TIMES.split(squared))), bool(divided))
    except InputError as error:
        raise table.error(f'{error} If "{text}" is no term of the equation, list it under skip.', row=row) from None


def read_covariance(path: Path, terms: list[Term]) -> np.ndarray:
    table = read_table(path)
    label, *headers = table.columns
    rows = [_read_term(text, table, row) for row, text in enumerate(table.text(label))]
    columns = [_read_term(header, table) for header in headers]
    if not (len(rows) == len(columns) == len(terms) and set(rows) == set(columns) == set(terms)):
        raise table.error("needs a row and a column for each coefficient but T0, headed by its term, and no others.")
    matrix = np.column_stack([table.numbers(header).values for header in headers])
    matrix = matrix[np.ix_([rows.index(term) for term in terms], [columns.index(term) for term in terms])]
    # Reports often print one triangle.
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    spreads = np.sqrt(np.abs(np.diag(matrix)))
    correlation = matrix / np.maximum(np.outer(spreads, spreads), 1e-300)
    if not np.allclose(correlation, correlation.T, atol=1e-3) or np.linalg.eigvalsh(correlation)[0] < -1e-3:
        raise table.error("is not a covariance, which is symmetric and gives no negative variance. Look for a typo.")
    return matrix
