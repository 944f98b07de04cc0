"""A result that is yes or no, as it stands in a table."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.model.dataset import Dataset
from nearfield.model.target import Target
from nearfield.study.questions import Question
from nearfield.tables import split_header
from nearfield.tables.headers import without_footnote_mark
from nearfield.tables.table import quoted

FEWEST_OF_EACH = 5
# The log odds that stand for a measured yes or no: beyond any that a table could support.
CERTAIN = 12.0
_YES = "yes y ja oui sí true present detected positive formed fail failed + 1 1.0 crystalline crystallised crystallized"
_NO = "no n nein non false absent negative none amorphous pass passed 0 0.0"
_ANSWERS = dict.fromkeys(_YES.split(), 1) | dict.fromkeys([*_NO.split(), "not detected"], 0)
# Each of these is a no beside its opposite, and may otherwise mean that no test was made.
_OPPOSITES = {"-": "+", "nd": "detected", "n.d": "detected"}
_NOT_TESTED = ["", "-", "?", "n/a", "na", "n.a", "not tested", "not measured", "#n/a"]


def as_yes_no(question: Question) -> tuple[Question, Target] | None:
    """Return the question with 1 for each yes and 0 for each no, and its target; or None if it measures a number."""
    table, settings = question.table, question.settings
    if (column := table.find(settings.single_target) if settings.single_target else None) is None:
        return None
    cells = table.cells[column]
    typed = [without_footnote_mark("" if pd.isna(cell) else str(cell)) for cell in cells]
    texts = pd.Series([text.casefold().rstrip(".") for text in typed])
    answers = texts.map(_ANSWERS | {no: 0 for no, yes in _OPPOSITES.items() if (texts == yes).any()})
    stray = answers.isna() & ~texts.isin(_NOT_TESTED)
    in_words = answers.notna() & ~texts.str.match(r"\d")
    words = list(texts[~texts.isin(_NOT_TESTED)].unique())
    if answers.nunique() < 2 and 1 <= len(words) <= 2 and not any(re.search(r"\d", word) for word in words):
        remedy = "For a probability, write yes or no in every row that was tested."
        raise table.error(f"holds {quoted(words)}, and no numbers. {remedy}", column=column)
    if answers.nunique() < 2 or (stray.any() and in_words.sum() <= stray.sum()):
        return None
    if stray.any():
        row = int(stray.argmax())
        raise table.error(
            f'"{cells.iloc[row]}" is neither yes nor no. Write one, or leave it empty.', row=row, column=column
        )
    if (rarer := int(answers.value_counts().min())) < FEWEST_OF_EACH:
        cause = f"has only {rarer} of its rarer outcome, and a probability needs {FEWEST_OF_EACH} of each."
        raise table.error(f"{cause} Add tests on the other side of the boundary.", column=column)
    for name in ("log", "paper", "tune", "extrapolate", "noise", "limit", "start_from"):
        if getattr(settings, name) not in (None, False, "none"):
            raise InputError(f'"{column}" is yes or no, and `{name}` is for numbers. Leave it out.')
    unit = "probability of a fail" if texts.str.startswith("fail").any() else "probability"
    table = replace(table, cells=table.cells.assign(**{column: answers.to_numpy(float)}))
    numeric = replace(question, table=table, settings=settings.model_copy(update={"log": False}))
    return numeric, Target(split_header(column)[0], unit, "logit")


def as_log_odds(data: Dataset, target: Target) -> Dataset:
    return replace(data, target=target, y=np.where(data.y > 0.5, CERTAIN, -CERTAIN))
