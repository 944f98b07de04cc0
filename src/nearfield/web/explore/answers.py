"""What the Explore screen says about its row."""

from typing import Any

import pandas as pd
from htmltools import Tag, TagChild, TagList, tags

from nearfield.api.explore.inputs import Row
from nearfield.decide.criteria import Criterion
from nearfield.report.typography import typeset
from nearfield.web.explore.controls import does
from nearfield.web.explore.session import Exploration
from nearfield.web.parts import notice, table_view, verdict_badge
from nearfield.web.wording import readable, readable_unit


def readings(shown: Exploration) -> dict[str, TagChild]:
    judgement, found = shown.judgement, dict[str, TagChild]()
    verdicts = judgement.verdicts
    for number, criterion in enumerate(shown.specification.criteria):
        answer = judgement.assessed[criterion.name].iloc[0]
        verdict = (
            verdicts[criterion.name][0] if criterion.name in verdicts else "" if answer["in_domain"] else "outside"
        )
        found[f"reading-{number}"] = _reading(criterion, answer, verdict)
    broken = [name for name, room in judgement.room.items() if room[0] < 0]
    bounds = tags.span(f"breaks the bounds on {typeset(', '.join(broken))}", class_="broken") if broken else None
    found["overall"] = TagList(verdict_badge(judgement.verdict[0], "All limits: "), bounds) if verdicts else ""
    return found


def _reading(criterion: Criterion, answer: pd.Series, verdict: str) -> Tag:
    interval = (
        f"{readable(answer['lower'])} to {readable(answer['upper'])}" if pd.notna(answer["lower"]) else "no interval"
    )
    remarks = ["simulated"] if criterion.model.simulated else []
    remarks += [f"{key} here {readable(answer[key])}" for key in ("min", "max") if key in answer]
    if not answer["in_domain"]:
        remarks.append(typeset(answer["note"]))
    elif pd.notna(answer.get("probability")):
        chance = answer["probability"]
        percent = "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"
        remarks.append(f"{percent} likely within limits")
    return tags.div(
        tags.header(tags.h3(criterion.name, title=criterion.name), verdict_badge(verdict) if verdict else None),
        tags.div(
            tags.strong(readable(answer["predicted"]), class_="value"),
            tags.span(readable_unit(criterion.model.target.unit), class_="unit"),
            tags.span(interval, class_="interval", title="Holds a new measurement with 90% probability"),
            class_="numbers",
        ),
        tags.p("; ".join(remarks), class_="remark", title="; ".join(remarks)),
        class_="reading" if answer["in_domain"] else "reading beyond",
    )


def cautions(shown: Exploration) -> TagList:
    return TagList([notice(text, "warning") for text in shown.specification.cautions])


def nearest(
    found: list[tuple[dict[str, Any], Row]], changes: pd.DataFrame | None, shown: Exploration
) -> dict[str, TagChild]:
    """Return the line under each property's numbers: its pinned value, or else its closest measurement."""
    first = {facts["property"]: facts for facts, _ in reversed(found)}
    lines = {name: f"closest: {readable(x['measured'])}, {x['name']}" for name, x in first.items()}
    for change in [] if changes is None else changes.itertuples():
        lines[change.property] = f"pinned: {readable(change.before)}"
    return {f"nearest-{number}": lines.get(x.name, "") for number, x in enumerate(shown.specification.criteria)}


def closest_table(found: list[tuple[dict[str, Any], Row]], shown: Exploration) -> pd.DataFrame:
    parts, amounts = shown.view.parts, pd.DataFrame([row for _, row in found])
    amounts = amounts.reindex(columns=[name for name in shown.view.row if name in amounts or name in parts])
    amounts = amounts.fillna(dict.fromkeys(parts, 0.0)).round(dict.fromkeys(parts, 3))
    return pd.concat([pd.DataFrame([facts for facts, _ in found]), amounts], axis=1)


def closest(found: list[tuple[dict[str, Any], Row]], shown: Exploration) -> TagChild:
    if not found:
        return tags.p("These models come with no measurements.", class_="quiet")
    buttons = [tags.button(does("go_to", row, label=f"Go to {facts['name']}"), "Go to") for facts, row in found]
    return table_view(closest_table(found, shown).rename(columns=typeset), buttons)


def comparison(changes: pd.DataFrame) -> TagList:
    columns = {"before": "pinned", "after": "now", "lower": "from", "upper": "to", "verdict before": "verdict, pinned"}
    shown = changes.filter(
        ["property", "unit", "before", "after", "difference", "lower", "upper", "verdict before", "note"]
    )
    interval = " The true difference lies in its interval with 90% probability." if "lower" in shown else ""
    return TagList(
        tags.header(tags.h2("Against the pinned one")),
        table_view(shown.rename(columns=columns)),
        tags.p(f"An orange tick on each slider marks the pinned value.{interval}", class_="quiet"),
    )
