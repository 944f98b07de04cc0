"""Reading a study's table, which may be spread over a workbook's sheets."""

from nearfield.materials.interface import Material
from nearfield.model.dataset import Dataset
from nearfield.notices import note, warn
from nearfield.options import TableSource
from nearfield.study.questions import Question, without
from nearfield.study.settings import Settings
from nearfield.study.sheets import headed_by_sheet, joined, read_sheets
from nearfield.study.yes_no import as_log_odds, as_yes_no
from nearfield.tables import Table, read_table
from nearfield.tables.headers import header_key, split_header
from nearfield.tables.reading import tell_edits
from nearfield.tables.table import quoted
from nearfield.tables.workbook import MANY_HEADERS


def read_questions(material: Material, source: TableSource, settings: Settings) -> tuple[Table, list[Question]]:
    """Return the table with the material's own columns, and a question for each target, on whichever sheet it is."""
    needed = material.columns_needed(settings)
    named = {header_key(split_header(name)[0]) for name in needed}

    def known(text: str) -> bool:
        return material.knows(text) or header_key(split_header(text)[0]) in named

    sheets = read_sheets(source, known)
    if (chosen := _sheet_of_inputs(material, sheets, settings.sheet, needed)) is None:
        table = read_table(source, sheet=settings.sheet, known=known)
        return table, material.questions(table, settings)
    tell_edits(inputs := sheets.pop(chosen))
    if not settings.sheet:
        note(f"Reading {inputs.name}. `sheet` chooses another.")
    others = {name: headed_by_sheet(table, name) for name, table in sheets.items()}
    asked = next((table for name, table in others.items() if _is_called(name, settings.sheet)), None)
    if asked and _lacking(material, asked, needed) == needed:
        raise asked.error(f"has none of {quoted(needed)}. Name another with `sheet`, or leave that out.")
    if asked is None and not _lacking(material, inputs, needed):
        rivals = [name for name, table in others.items() if not _lacking(material, table, needed)]
        if rivals and not settings.sheet:
            warn(f"{quoted(needed)} is read from {inputs.name}. For that of {quoted(rivals)}, give `sheet`.")
        return inputs, material.questions(inputs, settings)
    questions = []
    for alone in material.target_by_target(settings):
        table, own = inputs, material.columns_needed(alone)
        if results := _results_sheet(material, inputs, asked, others, own):
            tell_edits(results)
            table = joined(inputs, _without_inputs(material, results, own))
        targets = {column for name in settings.targets if name not in alone.targets and (column := table.find(name))}
        questions += material.questions(without(table, targets), alone)
    return inputs, questions


def read_inputs(material: Material, source: TableSource, sheet: str | None) -> Table:
    """Return the table with the material's own columns, even if `sheet` names the results that go with it."""
    sheets = read_sheets(source, material.knows) if sheet else {}
    return read_table(source, sheet=_sheet_of_inputs(material, sheets, sheet, []) or sheet, known=material.knows)


def load_question(material: Material, question: Question) -> tuple[Dataset, Settings]:
    """Return the rows to model, whether the target is a number or a yes or no, and the settings that go with them."""
    if (yes_no := as_yes_no(question)) is None:
        return material.load(question.table, question.settings), question.settings
    question, target = yes_no
    return as_log_odds(material.load(question.table, question.settings), target), question.settings


def _is_called(sheet: str, typed: str | None) -> bool:
    return typed is not None and header_key(sheet) == header_key(typed)


def _lacking(material: Material, table: Table, needed: list[str]) -> list[str]:
    return [name for name in needed if not material.has_column(table, name)]


def _sheet_of_inputs(material: Material, sheets: dict[str, Table], typed: str | None, needed: list[str]) -> str | None:
    """Return the one sheet that has the material's own columns, or else all that is needed.

    `typed` may name that sheet, or the sheet of results that goes with it.
    """
    asked = [name for name in sheets if _is_called(name, typed)]
    known = {name: sum(map(material.knows, table.columns)) for name, table in sheets.items()}
    own = [name for name in sheets if known[name] >= MANY_HEADERS] or [name for name in sheets if known[name] > 1]
    if typed:
        found = own if len(own) == 1 and asked and known[asked[0]] < 2 else asked
    else:
        found = own or [name for name, table in sheets.items() if not _lacking(material, table, needed)]
    return found[0] if len(found) == 1 else None


def _results_sheet(
    material: Material, inputs: Table, asked: Table | None, sheets: dict[str, Table], needed: list[str]
) -> Table | None:
    """Return the sheet that was `asked` for, if it has what is needed, or else the one with what `inputs` lacks."""
    lacking = _lacking(material, inputs, needed)
    if asked and _lacking(material, asked, needed) != needed and not _lacking(material, asked, lacking):
        return asked
    if not lacking:
        return None
    complete = [name for name, table in sheets.items() if not _lacking(material, table, lacking)]
    if len(complete) == 1:
        return sheets[complete[0]]
    if complete:
        raise inputs.error(f"lacks {quoted(lacking)}, and the sheets {quoted(complete)} have it. Choose with `sheet`.")
    nowhere = [name for name in lacking if not any(material.has_column(x, name) for x in sheets.values())]
    if not nowhere:
        raise inputs.error(f"lacks {quoted(lacking)}, which stand on different sheets. Put them on one.")
    for sheet, table in sheets.items():
        if (close := table.closest(nowhere[0])) and not inputs.closest(nowhere[0]):
            raise inputs.error(f'has no column "{nowhere[0]}". Did you mean "{close}", on sheet "{sheet}"?')
    # The material may know the column by another name. If not, it says so.
    return None


def _without_inputs(material: Material, results: Table, needed: list[str]) -> Table:
    """A column of results may be headed like an input, as a solubility of SO3 is. It must not join the composition."""
    asked = {results.find(name) for name in needed}
    alike = [column for column in results.columns if material.is_part(column) and column not in asked]
    if alike:
        note(f"{results.name}: {quoted(alike)} is not used. Compositions come from their own sheet alone.")
    return without(results, set(alike))
