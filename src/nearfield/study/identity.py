"""The columns that say whose a row is: its source, its name, its sample, and whether it was simulated."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from nearfield.model.reader import distinct_texts, text_codes
from nearfield.study.settings import Settings
from nearfield.tables import Table, split_header

FEWEST_CODED_SOURCES = 4
LONGEST_NAME = 40
_SEARCHED_ROWS = 5000

_SOURCE_WORD = (
    r"(source|src|reference|ref|publication|citation|doi|author|lab|laboratory|study|paper|literature|article"
    r"|campaign|institute|institution|investigator|dataset|data set|quelle|autor|auteur|labor|laboratoire|literatur"
    r"|référence|fuente|来源|文献|出典)s?"
)
_SOURCE = re.compile(
    rf"((data|first|primary|original|lit|test) ?)?{_SOURCE_WORD}"
    rf"( ?(id|key|name|no|nr|number|label|code|tag|title|(and )?year|of data|s|{_SOURCE_WORD}))*"
)
_CITATION = re.compile(
    rf"{_SOURCE_WORD}(?![a-z]).*|.*\bet\.? al\b.*|[^\W\d]{{2}}[^\d]*[^\W\d][ ,._(-]*(19[4-9]|20[0-4])\d[a-z]?\)?"
    r"|.*\b10\.\d{4,}/.+|\[\d+\]",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"(.*?)[ _#-]*(\d+|(?<![^ _-])[A-Za-z])")
_LABEL = re.compile(
    r"(glass|sample|specimen|mix|run|test|batch|experiment|row|core|coupon)? ?(id|name|no|number|label|code|#)"
    r"|glass|sample|specimen"
)
_QUANTITY = re.compile(
    r"(?<![a-z])(time|t|age|duration|day|hour|week|month|year|minute|second|cycle|depth|distance|layer|dose|ph|temp\w*"
    r"|d|h|min|yr|mm|cm|wt|pct|percent)s?(?![a-z])",
    re.IGNORECASE,
)
_NOT_SIMULATED = {"", "0", "0.0", "false", "no", "n", "measured"}


def source_column(table: Table, settings: Settings) -> str | None:
    """Return the column given as the group, or else the first whose header or texts are those of sources."""
    if settings.group:
        off = settings.group.casefold() == "none" and table.find(settings.group) is None
        return None if off else table.column(settings.group)
    return next(columns_like_sources(table, settings), None)


def columns_like_sources(table: Table, settings: Settings) -> Iterator[str]:
    """Yield the columns that are headed as sources, and then those whose texts are."""
    free, sample = _free_columns(table, settings), _first_rows(table)
    yield from (named := _named_like(_SOURCE, free, table))
    for column in free:
        unnamed = column not in named and not is_headed_as_name(column)
        if unnamed and not sample.is_numeric(column) and _holds_sources(sample.text(column)):
            yield column


def is_headed_as_name(header: str) -> bool:
    """Return whether a header is one such as "glass" or "Sample ID"."""
    return _LABEL.fullmatch(_words(header)) is not None


def is_headed_as_source(header: str) -> bool:
    """Return whether a header is one such as "lab" or "Reference no."."""
    return _SOURCE.fullmatch(_words(header)) is not None


def names_a_quantity(header: str) -> bool:
    """Return whether a header has a unit, or the name of something that is measured in whole numbers."""
    name, unit = split_header(header)
    return unit not in (None, "-", "#") or _QUANTITY.search(name) is not None


def in_blocks(codes: np.ndarray) -> bool:
    """Return whether the rows of each code stand together, as those of a source do in a compilation."""
    codes = np.nan_to_num(codes, nan=-1)
    return len(np.unique(codes)) == 1 + np.count_nonzero(np.diff(codes))


def label_column(table: Table, settings: Settings) -> str | None:
    """Return the column given as the label, or one named like a sample's name, or a leading one of different texts."""
    if settings.label:
        return table.column(settings.label)
    if named := _named_like(_LABEL, [x for x in table.columns if x not in map(table.find, settings.targets)], table):
        return named[0]
    sample = _first_rows(table)
    for column in _free_columns(table, settings)[:2]:
        texts = [] if sample.is_numeric(column) else distinct_texts(sample.text(column))
        if len(texts) > len(sample) / 2 and max(map(len, texts)) <= LONGEST_NAME:
            return column
    return None


def row_labels(table: Table, settings: Settings) -> np.ndarray:
    """Return the name of each row: its label, or else its number."""
    column = label_column(table, settings)
    return np.char.add("row ", table.rows.astype(str)) if column is None else np.asarray(table.text(column), dtype=str)


def sample_column(table: Table, settings: Settings, others: Collection[str] = ()) -> str | None:
    """Return a column of names, among those headed so and the `others`, in which a name has several rows."""
    given = [table.column(settings.label)] if settings.label else []
    for column in [*given, *others, *_named_like(_LABEL, _free_columns(table, settings), table)]:
        codes = text_codes(table.text(column))
        if 3 <= codes.max() + 1 < np.sum(codes >= 0):
            return column
    return None


def simulation_mark(table: Table) -> str | None:
    """Return the column `simulated`, if the table has one."""
    return next((column for column in table.columns if column.strip().casefold() == "simulated"), None)


def is_simulated(table: Table) -> bool:
    """Return whether any row is marked as simulated. A column of simulated values, beside measured ones, is no mark."""
    if (column := simulation_mark(table)) is None:
        return False
    marks = {text.casefold() for text in distinct_texts(table.text(column))} - _NOT_SIMULATED
    return bool(marks) and (len(marks) == 1 or not table.is_numeric(column))


def marked_simulated(table: Table, stated: bool | None) -> bool:
    """Return whether the table's marks make its study simulated, and refuse a setting that says otherwise."""
    marked = is_simulated(table)
    if marked and stated is False:
        cause = "marks rows as simulated. Leave out `simulated=False`, or remove the column."
        raise table.error(cause, column=simulation_mark(table))
    return marked


def _free_columns(table: Table, settings: Settings) -> list[str]:
    """Return the columns to which the user has given no role."""
    names = [*(settings.features or []), *(getattr(settings, "conditions", None) or []), *settings.targets]
    taken = {*map(table.find, names), settings.label and table.find(settings.label), simulation_mark(table)}
    return [column for column in table.columns if column not in taken]


def _first_rows(table: Table) -> Table:
    return table if len(table) <= _SEARCHED_ROWS else table.take(np.arange(_SEARCHED_ROWS))


def _words(header: str) -> str:
    return re.sub(r"[\s_.,*()/&-]+", " ", header).strip().casefold()


def _named_like(pattern: re.Pattern[str], columns: list[str], table: Table) -> list[str]:
    return [column for column in columns if pattern.fullmatch(_words(column)) and (table.text(column) != "").any()]


def _holds_sources(texts: np.ndarray) -> bool:
    """Sources are cited ("Smith 2019", "lab B"), or have serial codes, each over a block of several rows."""
    names = distinct_texts(texts)
    if not 2 <= len(names) <= len(texts) / 2 or np.mean(texts == "") > 0.5:
        return False
    if np.mean([_CITATION.fullmatch(name) is not None for name in names]) >= 0.7:
        return True
    return len(names) >= FEWEST_CODED_SOURCES and in_blocks(text_codes(texts)) and _are_serial_codes(names)


def _are_serial_codes(names: list[str]) -> bool:
    """S15335 and S16994 are, and so are R1, R2 and R3. The grades C30, C40 and C50 are not."""
    parts = [match.groups() for name in names if (match := _SERIAL.fullmatch(name))]
    if len(parts) < len(names) or len({stem.casefold() for stem, _ in parts}) > 1:
        return False
    numbers = sorted(int(code) if code.isdigit() else ord(code.upper()) - ord("A") + 1 for _, code in parts)
    return numbers[0] >= 1000 or numbers == list(range(1, len(names) + 1))
