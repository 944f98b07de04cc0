"""A waste glass's rate of dissolution in a repository, from a model that was fitted to measured rates."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.saved import load_model
from nearfield.model.model import Model
from nearfield.tables import convert, read_table, split_header
from nearfield.tables.headers import NAMED_LOGARITHM, TEMPERATURE_WORD
from nearfield.transport.barrier.file import Site, WasteGlass
from nearfield.transport.barrier.ranges import STATED_LEVEL, BarrierInputs
from nearfield.transport.clay_body import DAY
from nearfield.transport.intervals import Interval

RATE_UNIT, IN_RATE_UNIT = "g/m2/d", 1000 * DAY
FORWARD_RATE = (
    "If the glass's rate is a forward rate, measured in dilute water, it is an upper bound per m² at that pH and "
    "temperature: in a repository the rate soon falls by orders of magnitude. The area must include the cracks, which "
    "can make it many times the block's outer surface."
)
NO_REPOSITORY_RATE = (
    "A VHT or PCT result ranks glasses in a short, hot, closed test, and is not a repository rate. State a rate, or "
    "fit a model to rates that were measured against pH and temperature."
)
_DURABILITY_TEST = re.compile(r"vht|pct|vapou?r.?hydration|product.?consistency|c.?(1285|1663)", re.IGNORECASE)
_RATE_IN_NAME = re.compile(r"(?<![a-z])([mµuk]?g)[ _/](c?m)\^?[2²][ _/·]?([a-z]+)\W*$", re.IGNORECASE)
_PH = re.compile(r"(?<![A-Za-z])(pH|ph(?![a-z])|PH(?![A-Z]))")
_TEMPERATURE = re.compile(rf"(?:(?-i:T)|.*?{TEMPERATURE_WORD}\.?)(?:[ _/,]+(?:deg|°)?([CK]))?", re.IGNORECASE)


@dataclass(frozen=True)
class RateModel:
    """A saved model, read as a rate of dissolution."""

    name: str
    model: Model
    parameters: BarrierInputs

    def predict(self, site: Site, glass: WasteGlass) -> Interval:
        """Return the rate in kg/m²/s, with its interval for a new measurement."""
        row = glass.composition | self._conditions(site, glass) | glass.inputs
        table = replace(read_table(pd.DataFrame([{"glass": "waste"} | row])), name="[source.glass], as a row")
        try:
            rows = self.model.reader.read(table, glass.basis)
        except InputError as error:
            raise InputError(
                f'{self.name}: {error} Under [source.glass], give the oxides as composition, with basis = "wt" or '
                '"mol", and the model\'s other columns as inputs.'
            ) from None
        predicted = self.model.predict(rows, STATED_LEVEL).iloc[0]
        if not predicted["in_domain"]:
            cause = f"The glass, pH or temperature is outside the domain of {self.name}: {predicted['note']}."
            self.objection(glass, "outside domain", cause)
        elif predicted["note"]:
            self.parameters.warn(f"The model of the glass notes: {predicted['note']}.")
        values = predicted[["predicted", "lower", "upper"]].to_numpy(float)
        interval = Interval(*self.as_rates(np.where(np.isnan(values), values[0], values), glass.model_unit))
        if interval.lower <= 0:
            raise InputError(f"{self.name}: the interval of its rate reaches zero. Fit the rate with `log`.")
        return interval

    def objection(self, glass: WasteGlass, words: str, cause: str) -> None:
        if words not in glass.accept:
            raise InputError(
                f'{cause} Correct that or, to go on all the same, add accept = ["{words}"] to [source.glass].'
            )
        self.parameters.warn(f"{cause} The file accepts this, and nothing is corrected for it.")

    def _conditions(self, site: Site, glass: WasteGlass) -> dict[str, float]:
        """Return the pH and the temperature under the model's own headers, in its own units."""
        pH, kelvin = site.pH if glass.pH is None else glass.pH, glass.temperature or site.temperature
        row, found = {}, set()
        for header in (feature.name for feature in self.model.space.features if feature.kind != "fraction"):
            bare, unit = split_header(header)
            if _PH.search(bare):
                found.add("pH")
                if header not in glass.inputs:
                    row[header] = self._given("pH", pH)
            elif temperature := _TEMPERATURE.fullmatch(bare):
                found.add("temperature")
                if header not in glass.inputs:
                    if not (unit := unit or temperature[1]):
                        raise InputError(
                            f'{self.name}: "{header}" states no unit. Give it under [source.glass.inputs].'
                        )
                    row[header] = float(convert(self._given("temperature", kelvin), "K", unit))
        if blind := [name for name in ("pH", "temperature") if name not in found]:
            cause = f"{self.name} knows no {' or '.join(blind)}, so its rate holds only for its own tests."
            cause += " If those were VHT or PCT, it is not a repository rate at all."
            self.objection(glass, "other conditions", cause)
        return row

    def _given(self, key: str, value: float | None) -> float:
        if value is None:
            raise InputError(f"{self.name} needs the {key} at the glass. Give {key} under [source.glass].")
        return value

    def as_rates(self, values: np.ndarray, stated_unit: str | None) -> np.ndarray:
        """The table's own column may have been a logarithm, with its unit in brackets or at the end of its name."""
        target = self.model.target
        logarithm = NAMED_LOGARITHM.search(f"{stated_unit or ''} {target.title}")
        in_name = _RATE_IN_NAME.search(target.title)
        own = target.unit or split_header(target.name)[1]
        units = [NAMED_LOGARITHM.sub("", text).strip(" _()") for text in (own, stated_unit) if text]
        units = ["{}/{}2/{}".format(*in_name.groups()), *units[bool(own) :]] if in_name else units
        if not units:
            raise InputError(
                f"{self.name}: {target.title} states no unit. If it is a rate of dissolution, say so under "
                '[source.glass], as in model_unit = "g/m2/d" or "log10 g/m2/d".'
            )
        if logarithm:
            values = np.exp(values) if logarithm[1].casefold() == "ln" else 10**values
        try:
            rates = [convert(values, unit, "kg/m^2/s") for unit in units]
        except InputError:
            raise InputError(
                f"{self.name}: predicts {target.title}, which is not in g/m²/d. {NO_REPOSITORY_RATE}"
            ) from None
        if not np.allclose(rates[0], rates[-1], atol=0):
            raise InputError(f"{self.name}: predicts {target.title}, and model_unit says otherwise. Remove model_unit.")
        return rates[0]


def modelled_rate(site: Site, glass: WasteGlass, name: str, stage: str, parameters: BarrierInputs) -> np.ndarray:
    """Return draws of the rate, in kg/m²/s, that the model `name` gives this glass."""
    model = load_model(parameters.locate(name))
    if _DURABILITY_TEST.search(model.target.title):
        raise InputError(f"{name}: predicts {model.target.title}. {NO_REPOSITORY_RATE}")
    rate = RateModel(name, model, parameters)
    rate.as_rates(np.ones(1), glass.model_unit)  # What predicts no rate is refused before its inputs are asked for.
    interval = rate.predict(site, glass)
    parameters.say(f"The {stage}'s rate is from the model {name}: {interval.times(IN_RATE_UNIT).text('g/m²/d')}.")
    for sentence in (FORWARD_RATE, *model.cautions):
        parameters.warn(sentence)
    parameters.simulated |= model.simulated
    return (
        parameters.between(f"{stage} rate", interval, RATE_UNIT, IN_RATE_UNIT)
        * parameters.effect(glass, "glass", lambda each: rate.predict(site, each).value)
        * parameters.effect(site, "", lambda each: rate.predict(each, glass).value)
    )
