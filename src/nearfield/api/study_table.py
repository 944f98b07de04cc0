"""Reading a study's table, which may be spread over a workbook's sheets."""

from nearfield.materials.interface import Material
from nearfield.model.dataset import Dataset
from nearfield.options import TableSource
from nearfield.study.questions import Question, without
from nearfield.study.settings import Settings
from nearfield.study.sheets import headed_by_sheet, joined, read_sheets
from nearfield.study.yes_no import as_log_odds, as_yes_no
from nearfield.tables import Table, read_table
from nearfield.tables.headers import header_key, split_header


def read_questions(material: Material, source: TableSource, settings: Settings) -> tuple[Table, list[Question]]:
    """Return the table with the material's own columns, and a question for each target, on whichever sheet it is."""
    needed = material.columns_needed(settings)
    named = {header_key(split_header(name)[0]) for name in [*needed, settings.group] if name}

    def known(text: str) -> bool:
        return material.knows(text) or header_key(split_header(text)[0]) in named

    sheets = read_sheets(source, known)
    if settings.sheet:
        chosen = [name for name in sheets if header_key(name) == header_key(settings.sheet)]
    else:
        chosen = [name for name, table in sheets.items() if sum(map(material.knows, table.columns)) > 1]
    if len(chosen) != 1 or all(material.has_column(sheets[chosen[0]], name) for name in needed):
        table = read_table(source, sheet=settings.sheet, known=known)
        return table, material.questions(table, settings)
    inputs = read_table(source, sheet=chosen[0], known=known)
    questions = []
    for alone in material.target_by_target(settings):
        results = _results_sheet(material, inputs, sheets, material.columns_needed(alone))
        table = inputs
        if results is not None:
            table = joined(inputs, headed_by_sheet(read_table(source, sheet=results, known=known), results))
        others = {column for name in settings.targets if name not in alone.targets and (column := table.find(name))}
        questions += material.questions(without(table, others), alone)
    return inputs, questions


def load_question(material: Material, question: Question) -> tuple[Dataset, Settings]:
    """Return the rows to model, whether the target is a number or a yes or no, and the settings that go with them."""
    if (yes_no := as_yes_no(question)) is None:
        return material.load(question.table, question.settings), question.settings
    question, target = yes_no
    return as_log_odds(material.load(question.table, question.settings), target), question.settings


def _results_sheet(material: Material, inputs: Table, sheets: dict[str, Table], needed: list[str]) -> str | None:
    """Return the sheet that has what `inputs` lacks. A column that none has gets its message from `inputs`."""
    lacking = [name for name in needed if not material.has_column(inputs, name)]
    found = {key: sum(material.has_column(table, name) for name in lacking) for key, table in sheets.items()}
    best = [key for key, count in found.items() if count and count == max(found.values())]
    if len(best) > 1:
        cause = f"lacks {', '.join(lacking)}, which could come from any of the sheets {', '.join(best)}."
        raise inputs.error(f"{cause} Put those results on one sheet.")
    return best[0] if best else None
