"""What the headers of a cell's tables mean."""

import re
from dataclasses import dataclass
from typing import Literal

from nearfield.tables import split_header
from nearfield.tables.units import is_convertible, is_known_unit

COUNTER_UNIT = re.compile(r"(?<![a-z])(cpm|cps|dpm|dps|counts?)(?![a-z])", re.IGNORECASE)
# In the order of preference, when a table has several.
READINGS = ["concentration", "activity", "relative"]
MEASUREMENTS = ["cumulative", *READINGS, "mean flux", "flux"]
_VOLUME = r"(vol|volume)"
_WEIGHT = r"( weight| mass| wt)?"
_VESSEL = r"(vial|bottle|tube|flask)"
_DEPTH = r"(depth|distance|position)( from (the )?(source|surface|face))?"
_CENTRE = r"(slice )?(centre|center|middle|mid( ?point)?)( of (the )?slice)?"
_ROLES = {
    "time": r"((elapsed|sampling|diffusion|total|cumulative) )?time( elapsed)?|t|elapsed|days?|hours?",
    "date": r"(sampling |sample )?(date|date ?(and|/|&)? ?time|time ?stamp)|date sampled|sampled( on| at)?",
    "clock": r"clock( time)?|time of day",
    "removed": rf"{_VOLUME} (removed|withdrawn|replaced|exchanged)|(removed|withdrawn|replaced|exchanged) {_VOLUME}",
    "sample": rf"{_VOLUME} (sampled|collected|of sample)|(sampled?|collected) {_VOLUME}|v ?sample",
    "aliquot": rf"(v |{_VOLUME} (of )?)?aliquot( {_VOLUME}| size| mass| weight)?",
    "counted": rf"{_VOLUME} (counted|analy[sz]ed|measured)|(counted|counting|analy[sz]ed) {_VOLUME}",
    "empty": rf"({_VESSEL} )?(empty|tare)( {_VESSEL})?{_WEIGHT}|(weight|mass)( of)? empty( {_VESSEL})?",
    "full": rf"({_VESSEL} )?(full|filled)( {_VESSEL})?{_WEIGHT}|(weight|mass)( of)? full( {_VESSEL})?"
    rf"|gross (weight|mass)|{_VESSEL} ?(\+|with|and) ?(sample|solution){_WEIGHT}",
    "mass": r"((sample|solution|net|slice|dry|clay|dry clay) )?(mass|weight)( of (sample|slice|dry clay))?",
    "dilution": r"dil(ution)?( ?(factor|ratio|fold))?|df|diluted|(fold|times) dilut(ion|ed)",
    "efficiency": r"((counting|counter|detector|detection|lsc) )?eff(iciency)?",
    "count time": r"(count(ing)?|live|measuring|measurement) time",
    "background": r"(background|blank|bkgd?|bg)( counts| count rate| activity| concentration)?",
    "renewed": r"(source )?renew(ed|als?)|source replaced",
    "depth": rf"(slice )?{_DEPTH}|x|z",
    "centre": rf"{_CENTRE}( {_DEPTH})?|{_DEPTH} (of |at )?{_CENTRE}|(mean|average) {_DEPTH}",
    "from": r"(depth )?(of )?(from|top|start|(near|front) face)( depth)?",
    "to": r"(depth )?(of )?(to|bottom|end|(far|back) face)( depth)?|(cumulative|total) (thickness|depth)",
    "thickness": r"(slice |layer )?(thickness|width)|dx",
    "simulated": r"simulated",
    "cumulative": r"(cumulative|accumulated|cum)( diffused)?( amount| mass| activity)?|a ?(cum|diff?)|q( t)?"
    r"|(total )?diffused (amount|mass|activity)",
    "concentration": r"(tracer |activity |measured )?conc(entration)?|c",
    "activity": r"(sample |specific |total |tracer )?(activity|amount|counts?|count rate|content)",
    "relative": r"[ca] ?t? ?/ ?[ca] ?[0o]|relative concentration",
    "mean flux": r"(mean|average) flux",
    "flux": r"flux|j",
}
# Words that say what a column is only by its unit: "Sample" holds names, and "Sample (mL)" volumes.
_BY_UNIT = {
    "sample": {"mL": "sample", "g": "mass"},
    "slice": {"g": "mass"},
    "gross": {"g": "full"},
    "counted": {"mL": "counted"},
    "removed": {"mL": "removed"},
}
_THINGS = ("vial", "sample", "bottle", "tube", "slice", "layer")
_DRY_CLAY = re.compile(r"(?i)(?<=g)[ _-]?(of )?(dry( clay| bentonite| solid| mass| weight)?|clay|bentonite|dw)$")
# What a log records beside the tracer, and which no reading of it could turn into a correction.
_ERROR_BAR = re.compile(r"±|\+/?-|σ|\b(r?sd|s d|se|sem|st ?d?ev|std|sigma|err(or)?s?|unc(ertainty)?|deviation|ci)\b")
_ASIDE = re.compile(
    r"((vial|sample|bottle|tube|slice|layer|run|row|sampling|cell|s) ?)?(no|nr|n|number|id|name|label|code|index|#)"
    rf"|{'|'.join(_THINGS)}|(.* )?(ph|eh|pe|temp(erature)?|conductivity|ionic strength)( .*)?"
)
_PLACES: dict[Literal["source", "receiver"], str] = {
    "source": r"source|upstream|inlet|donor|high(?: concentration)?(?= side| reservoir)",
    "receiver": r"receiver|receiving|downstream|outlet|low(?: concentration)?(?= side| reservoir)",
}


@dataclass(frozen=True)
class CellHeader:
    """`role` is a key of _ROLES, or "aside". `place` and `out` say where and when a measurement was taken."""

    role: str
    unit: str = ""
    place: Literal["source", "receiver"] | None = None
    out: bool = False
    net: bool = False


def recognise(header: str) -> CellHeader | None:
    """Return what a header means.

    >>> [(x.role, x.unit) for x in map(recognise, ["Time (h)", "flux_mol_m2_s", "T (K)", "Net CPM", "C/C0 %"])]
    [('time', 'h'), ('flux', 'mol/m2/s'), ('aside', ''), ('activity', 'cpm'), ('relative', '%')]
    """
    label, unit = label_and_unit(header)
    if unit and unit != "-" and is_known_unit(unit):
        for like, role in _BY_UNIT.get(_words(label), {}).items():
            if is_convertible(unit, like):
                return CellHeader(role, unit)
        if _words(label) in _THINGS:
            return None
    if label == "T" or _ERROR_BAR.search(_words(f"{label} {unit or ''}")) or _ASIDE.fullmatch(_words(label)):
        return CellHeader("aside")
    for name, stated in [(label, unit), *(bare_units(label) if unit is None else [])]:
        if found := _named(_words(name), "" if stated in (None, "-") else str(stated)):
            return found
    # In "vial (empty) (g)" and "counts (net)" the brackets hold part of the name.
    return _named(_words(header), "") if unit and not is_known_unit(unit) else None


def label_and_unit(header: str) -> tuple[str, str | None]:
    """A unit may name the dry clay that it is per, and a scintillation counter heads its first window CPMA or DPM1."""
    label, unit = split_header(re.sub(r"(?i)^(cpm(?=a$)|dpm(?=1$)).", r"\1", header))
    return label, unit and _DRY_CLAY.sub("", unit)


def bare_units(label: str) -> list[tuple[str, str]]:
    """Return each way to read a header such as flux_mol_m2_s or "C/C0 %" as a name and a unit."""
    gaps = re.finditer(r"[ _/]+(?:in )?|(?=%)", label[:60])
    splits = [(label[: gap.start()], re.sub(r"_(per_)?| per ", "/", label[gap.end() :])) for gap in gaps]
    splits = [(name, re.sub(r"^(pct|percent)$", "%", unit, flags=re.IGNORECASE)) for name, unit in splits]
    splits = [(name, unit) for name, unit in splits if not re.match("[CcAa][0o₀]", unit)]
    return [(name, unit) for name, unit in splits if name and unit and is_known_unit(COUNTER_UNIT.sub("Bq", unit))]


def _words(text: str) -> str:
    return " ".join(re.sub(r"[_.,:()\[\]]|(?<=\w)-(?=\w)", " ", text.replace("₀", "0")).casefold().split())


def _named(name: str, unit: str) -> CellHeader | None:
    if role := _role(name):
        return CellHeader(role, unit or _implied_unit(role, name))
    name, out = re.subn(r"\bout ?diffus(ion|ed)\b", "", name)
    name, net = re.subn(r"\b(net|(background|blank) (corrected|subtracted))\b", "", name)
    place = next((side for side, words in _PLACES.items() if re.search(rf"\b({words})\b", name)), None)
    name = re.sub(rf"\b(in( the)? )?({'|'.join(_PLACES.values())})( side| reservoir)?\b|\b(gross|raw)\b", "", name)
    name = " ".join(name.split())
    if not unit and (counter := re.search(r"\b(cpm|cps|dpm|dps|[km]?bq)(/ ?[mµu]?[lg])?$", name)):
        name, unit = name[: counter.start()].strip(), counter[0].replace("bq", "Bq")
    role = _role(name) if name else "activity" if unit else None
    if role not in (*MEASUREMENTS, "time", "background") or unit.startswith("mBq"):
        return None
    return CellHeader(str(role), unit or _implied_unit(role, name), place, bool(out), bool(net))


def _role(name: str) -> str | None:
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, name)), None)


def _implied_unit(role: str | None, name: str) -> str:
    if role == "time" and name.startswith(("day", "hour")):
        return name
    return "counts" if role in ("activity", "background") and name.endswith("counts") else ""
