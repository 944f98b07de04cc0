"""Whether each row of a table meets its limits, with a stated confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, TypeAlias

import numpy as np
import pandas as pd

from nearfield.api.predict import OwnSource, as_asked, note_unused, used_columns, workers_for
from nearfield.decide.criteria import Criterion, Judgement, Specification
from nearfield.decide.limits import CLAIMS, check_claim
from nearfield.decide.track_record import TrackRecord, effective_limits, track_record
from nearfield.decide.verdicts import Scatter, lacks_skill, tally
from nearfield.errors import InputError
from nearfield.materials.limit_options import Conditions, Confidence, Maximum, Minimum, ModelOrLimits, OneTarget
from nearfield.materials.limits_file import input_files, is_limits_file, specify
from nearfield.materials.limits_schema import USUAL_CONFIDENCE
from nearfield.materials.registry import find_material
from nearfield.model.model import Model
from nearfield.model.reader import Rows
from nearfield.notices import command, note, warn
from nearfield.options import About, CompositionSet, GivenBasis, Jobs, OutFile, Sheet, TableArgument
from nearfield.parallel import workers
from nearfield.results import Result
from nearfield.tables import Table, read_table
from nearfield.tables.answers import with_results
from nearfield.validation.intervals import Claim

SIMULATED_NOTE = "the model was fitted on simulated data"

Deviations: TypeAlias = Mapping[str, float] | str | Path | pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Qualification(Result):
    """`table` has the verdicts. A `track_record` is given for one model that was fitted here."""

    table: pd.DataFrame
    effective_limits: pd.DataFrame
    track_record: TrackRecord | None
    sentences: list[str]
    warnings: list[str]

    @property
    def summary(self) -> list[str]:
        return self.sentences

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"verdicts": self.table, "effective_limits": self.effective_limits}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.table


def _deviations(text: str) -> dict[str, float] | Path:
    if Path(text).suffix[1:].isalpha():
        return Path(text)
    try:
        return {oxide.strip(): float(value) for oxide, value in (pair.split("=") for pair in text.split(","))}
    except ValueError:
        raise InputError(f'`sd` {text}: write it like "Na2O=0.3,SiO2=0.5", or name a table.') from None


@command
@workers(1)
def qualify(
    model: ModelOrLimits,
    table: TableArgument,
    *,
    max: Maximum = None,
    min: Minimum = None,
    confidence: Confidence = None,
    claim: Annotated[
        Claim | None, About("What must meet the limits: one new measurement (the default), or the true mean.")
    ] = None,
    conditions: Conditions = None,
    target: OneTarget = None,
    source: OwnSource = None,
    sd: Annotated[
        Deviations | None,
        About("Each oxide's standard deviation, in wt% or mol% like the table.", "OXIDE=X,...|FILE", parse=_deviations),
    ] = None,
    relative_sd: Annotated[float, About("That of the other oxides, as a share of each amount.")] = 0.0,
    count_as_others: Annotated[
        Sequence[str], About("Count these as Others if the model never saw them.", "OXIDE,...")
    ] = (),
    basis: GivenBasis = None,
    composition: CompositionSet = None,
    sheet: Sheet = None,
    out: OutFile = None,
    jobs: Jobs = None,
) -> Qualification:
    """Judge each row against one model's limits, or a file's: `pass`, `fail`, `uncertain` or `outside`.

    `sd` is the composition's own standard deviation per oxide, in percentage points on the table's basis: a dict, or
    a table with one row or a row per glass. Oxides that it leaves out get `relative_sd` times their amount.
    Oxides in `count_as_others` that the model never saw count as its Others, and so do not put a glass outside.
    """
    if not is_limits_file(model) and min is None and max is None:
        raise InputError("No limit is given. Give `max`, `min` or both, or a file of limits in place of the model.")
    check_claim(USUAL_CONFIDENCE if confidence is None else confidence, claim or "measurement")
    shared = {"confidence": confidence, "claim": claim, "count_as_others": count_as_others}
    specification = _as_asked(specify(model, min, max, target, conditions, shared), basis, composition, source)
    for caution in specification.cautions:
        warn(caution)
    given = read_table(table, sheet=sheet, known=specification.knows, every_row=True, column_set=composition)
    for column in sorted({column for criterion in specification.criteria for column in criterion.overruled(given)}):
        note(f'The column "{column}" is not used where a limit states its own condition.', column=column)

    def scatter_of(loaded: Model, rows: Table, X: np.ndarray) -> Scatter:
        return find_material(loaded.domain).scatter(loaded, rows, X, basis, sd, relative_sd)

    with workers_for(given, jobs):
        judgement = specification.judge(given, basis, scatter_of if sd is not None or relative_sd else None)
    features = [criterion.read(given, basis) for criterion in specification.criteria]
    note_unused(
        given,
        [
            name
            for x, rows in zip(specification.criteria, features, strict=True)
            for name in used_columns(x.model, given, rows)
        ],
    )
    result = (_of_several if is_limits_file(model) else _of_one)(specification, judgement, features)
    inputs = [table, sd, *input_files(model, specification)]
    return replace(result, table=with_results(given, result.table, out, inputs=inputs))


def _as_asked(
    specification: Specification, basis: str | None, composition: str | None, source: str | None
) -> Specification:
    """Of several models, `source` serves those that were fitted on a table with sources."""
    criteria = specification.criteria
    named = [x for x in criteria if x.model.evidence and x.model.evidence.data.source_names] or criteria
    if source is not None and (others := [x.name for x in criteria if x not in named]):
        note(f"`source` is not used for {', '.join(others)}, whose models know no sources.")
    asked = [replace(x, model=as_asked(x.model, basis, composition, source if x in named else None)) for x in criteria]
    return replace(specification, criteria=asked)


def _of_one(specification: Specification, judgement: Judgement, features: list[Rows]) -> Qualification:
    (criterion,), (results,) = specification.criteria, judgement.assessed.values()
    model, requirement = criterion.model, criterion.requirement
    reasons = _obstacles(criterion, results)
    results = with_remarks(results, model, reasons)
    after_note = list(results).index("note") + 1
    results.insert(after_note, "claim", requirement.assurance)
    results.insert(after_note, "limit", str(requirement))

    effective = _effective(criterion, results, features[0].X)
    record = None if reasons else track_record(model, requirement)
    summary = [_tally(criterion, results["verdict"])]
    summary += [] if reasons else [_cost(limit, model) for _, limit in effective.iterrows()]
    summary += [_record(record, model)] if record else []
    reasons += _shortfall(criterion, record)
    return Qualification(results, effective, record, summary, [*specification.cautions, *reasons])


def _of_several(specification: Specification, judgement: Judgement, features: list[Rows]) -> Qualification:
    warnings, assessed, effective, verdicts = list(specification.cautions), {}, {}, judgement.verdicts
    summary = [f"All limits together: {tally(judgement.verdict)}."]
    for criterion, rows in zip(specification.criteria, features, strict=True):
        results = judgement.assessed[criterion.name]
        reasons = _obstacles(criterion, results)
        assessed[criterion.name] = with_remarks(results, criterion.model, reasons)
        effective[criterion.name] = _effective(criterion, results, rows.X)
        summary.append(_tally(criterion, verdicts[criterion.name]))
        warnings += reasons or _shortfall(criterion, track_record(criterion.model, criterion.requirement))
    if specification.rules:
        summary.append(f"{(verdicts['bounds'] == 'pass').sum()} of {len(judgement.verdict)} rows keep the bounds.")
    limits = pd.concat(effective, names=["property"]).reset_index(level=0).reset_index(drop=True)
    return Qualification(replace(judgement, assessed=assessed).table(), limits, None, summary, warnings)


def with_remarks(predictions: pd.DataFrame, model: Model, remarks: Sequence[str] = ()) -> pd.DataFrame:
    """Add to every row's note, so that the remarks and a simulated model's label travel with a written table."""
    remarks = [SIMULATED_NOTE, *remarks] if model.simulated else remarks
    return predictions.assign(note=["; ".join(filter(None, [text, *remarks])) for text in predictions["note"]])


def _obstacles(criterion: Criterion, results: pd.DataFrame) -> list[str]:
    reasons = [reason] if (reason := lacks_skill(criterion.model)) else []
    if results["probability"].isna().all():
        reasons.append(f"The model of {criterion.name} states no uncertainty for this claim: it gives point values.")
    for reason in reasons:
        warn(f"No row can pass. {reason}")
    return reasons


def _effective(criterion: Criterion, results: pd.DataFrame, X: np.ndarray) -> pd.DataFrame:
    inside = results["in_domain"].to_numpy()
    return effective_limits(criterion.model, X[inside] if inside.any() else X, criterion.requirement)


def _shortfall(criterion: Criterion, record: TrackRecord | None) -> list[str]:
    confidence = criterion.requirement.confidence
    if not (record and criterion.requirement.claim == "measurement" and record.falls_short(confidence)):
        return []
    text = (
        f"Near this limit on {criterion.name}, more than {1 - confidence:.0%} of left-out rows that passed had failed."
    )
    warn(text)
    return [text]


def _tally(criterion: Criterion, verdicts: np.ndarray | pd.Series) -> str:
    name = f"{criterion.name} (simulated)" if criterion.model.simulated else criterion.name
    return f"{name} {criterion.requirement}, for {criterion.requirement.assurance}: {tally(verdicts)}."


def _cost(limit: pd.Series, model: Model) -> str:
    shown = {key: f"{value:.4g} {model.target.unit}".strip() for key, value in limit.drop("limit").dropna().items()}
    claims = dict(zip(CLAIMS, ["for one measurement", "for the mean"], strict=True))
    needs = " or ".join(f"{shown[claim]} {words}" for claim, words in claims.items() if claim in shown)
    text = f"Effective limit: to show {limit['limit']}, a typical row must be predicted at {needs}."
    if "perfect_model" in shown:
        text += f" If replicates scatter normally, a perfect model needs {shown['perfect_model']} for one measurement."
    return text


def _record(record: TrackRecord, model: Model) -> str:
    def share(count: int, total: int) -> str:
        return f"{count} of {total}" + (f" ({count / total:.1%})" if total else "")

    groups = "sources" if model.evidence and model.evidence.by_source else "clusters of rows"
    return (
        f"On left-out {groups}, it passed {share(record.failing_passed, record.failing)} rows measured to fail, "
        f"and refused {share(record.good_refused, record.good)} good ones. "
        f"Of the rows that it passed, {share(record.failing_passed, record.passed)} failed."
    )
