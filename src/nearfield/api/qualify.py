"""Whether each row of a table meets a limit, with a stated confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeAlias

import pandas as pd

from nearfield.api.predict import read_for_model
from nearfield.decide.limits import check_claim, read_limits
from nearfield.decide.track_record import TrackRecord, effective_limits, track_record
from nearfield.decide.verdicts import Requirement, judge, obstacles
from nearfield.errors import InputError
from nearfield.materials.registry import find_material
from nearfield.materials.saved import ModelArgument, load_model, model_path
from nearfield.model.model import Model
from nearfield.notices import command, warn
from nearfield.options import About, GivenBasis, OutFile, Sheet, TableArgument
from nearfield.parallel import workers
from nearfield.results import Result
from nearfield.tables.answers import with_results
from nearfield.validation.intervals import Claim

SIMULATED_NOTE = "the model was fitted on simulated data"

Deviations: TypeAlias = Mapping[str, float] | str | Path | pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Qualification(Result):
    """`table` has the verdicts. A published model has no `track_record`, since its measurements are not known."""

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
    model: ModelArgument,
    table: TableArgument,
    *,
    max: Annotated[float | None, About("The upper limit, in the target's own unit.")] = None,
    min: Annotated[float | None, About("The lower limit, in the target's own unit.")] = None,
    confidence: Annotated[float, About("A pass must be this sure to meet the limits.", "P")] = 0.9,
    claim: Annotated[Claim, About("What must meet the limits: one new measurement, or the true mean.")] = "measurement",
    sd: Annotated[
        Deviations | None,
        About("Each oxide's standard deviation, in wt% or mol% like the table.", "OXIDE=X,...|FILE", parse=_deviations),
    ] = None,
    relative_sd: Annotated[float, About("That of the other oxides, as a share of each amount.")] = 0.0,
    count_as_others: Annotated[
        Sequence[str], About("Count these as Others if the model never saw them.", "OXIDE,...")
    ] = (),
    basis: GivenBasis = None,
    sheet: Sheet = None,
    out: OutFile = None,
) -> Qualification:
    """Judge each row against limits in the target's own unit: `pass`, `fail`, `uncertain` or `outside`.

    `sd` is the composition's own standard deviation per oxide, in percentage points on the table's basis: a dict, or
    a table with one row or a row per glass. Oxides that it leaves out get `relative_sd` times their amount.
    Oxides in `count_as_others` that the model never saw count as its Others, and so do not put a glass outside.
    """
    check_claim(confidence, claim)
    loaded = load_model(model)
    material = find_material(loaded.domain)
    lumping = material.counting_as_others(loaded, count_as_others) if count_as_others else loaded
    loaded, source, rows = read_for_model(lumping, table, basis, sheet)
    requirement = Requirement(read_limits(loaded.target, min, max), confidence, claim)
    scatter = (
        material.scatter(loaded, source, rows.X, basis, sd, relative_sd) if sd is not None or relative_sd else None
    )
    results = loaded.predict(rows)
    inside = results["in_domain"].to_numpy()
    verdicts = judge(loaded, rows.X, inside, requirement, scatter)

    reasons = obstacles(loaded, requirement)
    if verdicts["probability"].isna().all():
        reasons.append("The model states no uncertainty for this claim, so the margins are those of point values.")
    for reason in reasons:
        warn(f"No row can pass. {reason}")
    results = with_remarks(results, [SIMULATED_NOTE] * loaded.simulated + reasons)
    results = results.assign(limit=str(requirement), claim=requirement.assurance).join(verdicts)

    effective = effective_limits(loaded, rows.X[inside] if inside.any() else rows.X, requirement)
    record = None if reasons else track_record(loaded, requirement)
    summary = [_tally(loaded, requirement, verdicts["verdict"])]
    summary += [] if reasons else [_cost(limit, loaded) for _, limit in effective.iterrows()]
    summary += [_record(record, loaded)] if record else []
    if record and claim == "measurement" and record.falls_short(confidence):
        reasons.append(f"Near this limit, more than {1 - confidence:.0%} of left-out rows that passed had failed.")
        warn(reasons[-1])
    joined = with_results(source, results, out, inputs=[table, model_path(model), sd])
    return Qualification(joined, effective, record, summary, [*loaded.cautions, *reasons])


def with_remarks(predictions: pd.DataFrame, remarks: list[str]) -> pd.DataFrame:
    """Add to every row's note, so that the remarks travel with a written table."""
    return predictions.assign(note=["; ".join(filter(None, [note, *remarks])) for note in predictions["note"]])


def _tally(model: Model, requirement: Requirement, verdicts: pd.Series) -> str:
    counts = ", ".join(f"{(verdicts == word).sum()} {word}" for word in ("pass", "fail", "uncertain", "outside"))
    return (
        f"{model.target.name}{' (simulated)' * model.simulated} {requirement}, for {requirement.assurance}: {counts}."
    )


def _cost(limit: pd.Series, model: Model) -> str:
    shown = {key: f"{value:.4g} {model.target.unit}".strip() for key, value in limit.drop("limit").dropna().items()}
    claims = {"measurement": "for one measurement", "mean": "for the mean"}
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
