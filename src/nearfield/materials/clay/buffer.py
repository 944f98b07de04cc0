"""Where an element's De and α in a buffer come from: the file, a cell fit, a fitted model or the physics model."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.clay.buffer_model import modelled_De
from nearfield.materials.clay.buffer_species import Tracer
from nearfield.materials.clay.clays import TYPICAL_GRAIN_DENSITY, Clay, find_clay, same_clay
from nearfield.materials.clay.estimate import Diffusivity, estimate_diffusivity
from nearfield.materials.clay.species import ZERO_CELSIUS
from nearfield.materials.saved import load_model
from nearfield.model.model import Model
from nearfield.transport.barrier.assembly import InBuffer
from nearfield.transport.barrier.file import Element, Site, Transport
from nearfield.transport.barrier.ranges import STATED_LEVEL, BarrierInputs, Drawn
from nearfield.transport.intervals import Interval
from nearfield.transport.saved_fit import load_fit

# Where the clay holds this many times what all its pores can, the choice of porosity moves α by under 1%.
STRONG_SORPTION = 100
# kg/m³. No bentonite's grains are denser, so this bounds the porosity where the file states none.
DENSEST_GRAINS = 3000


def total_porosity(site: Site) -> float:
    """Return it for the stated grain density, or else the named clay's, or else a typical one."""
    clay = _known_clay(site)
    grains = site.buffer.grain_density or (clay.grain_density if clay else None) or TYPICAL_GRAIN_DENSITY
    if site.buffer.dry_density >= grains:
        raise InputError("The buffer's dry_density leaves no pores in a usual clay. Correct it, or add grain_density.")
    return 1 - site.buffer.dry_density / grains


@dataclass(frozen=True)
class BufferSampler:
    """Draws one element's parameters. `element` is None in a file for one nuclide, and `section` is for messages."""

    site: Site
    transport: Transport
    tracer: Tracer
    parameters: BarrierInputs
    section: str
    element: str | None = None

    def draw(self) -> InBuffer:
        transport, species = self.transport, self.tracer.species
        if species and not self.tracer.is_form(species):
            self._objection("other species", f"{species.name} is no form of {self.tracer.nuclide}.")
        alpha = accessible = None
        if transport.cell:
            De, alpha, accessible = self._from_cell(transport.cell)
        elif transport.model:
            De = self._from_model(transport.model)
        elif transport.De:
            De = self._stated("De", "m²/s")
        else:
            De = self._from_physics()
        if accessible is None:
            accessible = self._accessible_porosity()
        if transport.Kd is not None:
            density = self.parameters.of(self.site.buffer, "dry_density", "buffer")
            alpha = accessible + density * self._stated("Kd", "m³/kg")
        assert alpha is not None
        if species and De[0] / alpha[0] > species.Dw:
            self._warn(
                f"Da = De/α is {De[0] / alpha[0]:.2g} m²/s, above that of {species.name} in free water at 25 °C, so De "
                "and Kd hardly belong together. Check that De is not Dp, and give a cation the Kd that goes with it."
            )
        if self.tracer.named and not species:
            self._warn(
                f'The species "{self.tracer.named}" is not a known one. It decides nothing here, and is not used.'
            )
        return InBuffer(De, alpha, accessible, species.Dw if species else None)

    def _stated(self, key: str, unit: str) -> np.ndarray:
        if not self.element:  # The inputs of a whole inventory are listed in a table instead.
            certain = "" if key in self.transport.ends else "with no uncertainty: "
            self._say(f"{key} is as stated, {certain}{self.transport.interval(key).text(unit)}.")
        return self.parameters.of(self.transport, key, self.element or "", self.element)

    def _from_cell(self, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        parameters, tracer = self.parameters, self.tracer
        fit = load_fit(parameters.locate(name))
        if tracer.ambiguous:
            tracer.required(f"whether the De of the cell {name} applies")
        if not fit.species:
            self._warn(f"The cell {name} does not say which species it measured. It is taken to be this one.")
        elif not tracer.is_measured_as(fit.species):
            self._objection("other species", f"The cell measured {fit.species}, not {tracer.named or tracer.nuclide}.")
        if differences := fit.differences(self.site, self.site.buffer):
            self._objection("other conditions", f"Unlike the buffer, the cell was at {differences}.")
        if not same_clay(fit.clay, self.site.clay):
            self._objection("other conditions", f"The cell's clay was {fit.clay}, not {self.site.clay}.")
        for warning in fit.warnings:
            self._warn(f"In the cell fit: {warning}")
        if fit.simulated:
            parameters.simulated = True
            self._warn("The cell was simulated. Nothing here is evidence about real materials.")
        draws = pd.DataFrame([draw.model_dump() for draw in fit.draws], dtype=float)
        rows = parameters.rng(name).choice(len(draws), parameters.count, replace=len(draws) < parameters.count)
        De, alpha, accessible = np.vstack([draws.median(), draws.iloc[rows]]).T[:3]
        known = not (np.isnan(accessible).any() or self._stated_porosity())
        taken = {"De": (De, "m2/s")}
        taken |= {"α": (alpha, "")} if self.transport.Kd is None else {}
        taken |= {"accessible porosity": (np.clip(accessible, 1e-4, 1), "")} if known else {}
        for key, (values, unit) in taken.items():
            interval = replace(Interval.of(values, STATED_LEVEL), value=float(values[0]))
            parameters.inputs[self._name(key)] = Drawn(values, unit, "jointly, from a cell fit", interval, self.element)
        self._say(f"Drawn jointly from the cell fit {name}: {', '.join(taken)}.")
        return De, alpha, np.clip(accessible, 1e-4, 1) if known else None

    def _from_model(self, name: str) -> np.ndarray:
        model = load_model(self.parameters.locate(name))
        self._say(f"De is from the model {name}, as for a new measurement.")
        for caution in model.cautions:
            self._warn(caution)
        self.parameters.simulated |= model.simulated
        return self._estimated("De", "m2/s", lambda site: self._predicted(model, site))

    def _predicted(self, model: Model, site: Site) -> Interval:
        tracer = self.tracer
        if model.reader.knows("species") and tracer.ambiguous:
            tracer.required("De")
        De, in_domain, note = modelled_De(model, site, self.transport, tracer.named or tracer.nuclide, self.section)
        if not in_domain:
            self._objection("outside domain", f"The buffer is outside the domain of {self.transport.model}: {note}.")
        elif note:
            self._warn(f"The model notes: {note}.")
        return De

    def _from_physics(self) -> np.ndarray:
        estimate = self._physics(self.site, "De")
        self._say(f"De is from the physics model, which assumed: {'; '.join(estimate.assumed)}.")
        for caution in estimate.cautions:
            self._warn(caution)
        return self._estimated("De", "m2/s", lambda site: self._physics(site, "De").De)

    def _accessible_porosity(self) -> np.ndarray:
        """Return the porosity for α = ε_acc + ρd·Kd, where an anion's must not be mistaken for the total."""
        if section := self._stated_porosity():
            return self._porosity_as_stated(section)
        porosity = total_porosity(self.site)
        because = "how much of the porosity it reaches (or give accessible_porosity)"
        total = porosity * self._effect(total_porosity)
        if self.transport.Kd is not None:
            sorbs = self.site.buffer.dry_density * self.transport.interval("Kd").lower > STRONG_SORPTION * porosity
            species = self.tracer.species if sorbs else self.tracer.required(because)
            if species and species.charge < 0:
                return np.minimum(self._anion_porosity(species.name, sorbs), total)
        self._say(f"All of the porosity is taken as accessible: {porosity:.3f}.")
        return np.minimum(total, 1.0)

    def _stated_porosity(self) -> Element | Site | None:
        if isinstance(self.transport, Element) and self.transport.accessible_porosity:
            return self.transport
        return self.site if self.site.buffer.accessible_porosity else None

    def _porosity_as_stated(self, section: Element | Site) -> np.ndarray:
        if isinstance(section, Site):
            self._say(f"The accessible porosity is the buffer's, as stated: {section.buffer.accessible_porosity:g}.")
            return self.parameters.of(section.buffer, "accessible_porosity", "buffer")
        buffer = self.site.buffer
        if (section.accessible_porosity or 0) > 1.005 - buffer.dry_density / (buffer.grain_density or DENSEST_GRAINS):
            raise InputError(
                f"[{self.section}]: accessible_porosity is above the total porosity, {total_porosity(self.site):.3f}. "
                "Lower it: it is a share of the clay's whole volume, not of its pores."
            )
        return self.parameters.of(section, "accessible_porosity", self.element or "", self.element)

    def _anion_porosity(self, name: str, sorbs: bool) -> np.ndarray:
        estimate = self._physics(self.site, "the porosity")
        self._say(f"The porosity accessible to {name} is from the physics model.")
        if sorbs:
            self._warn(f"{name} is an anion, and anions hardly sorb on clay. Check that its Kd is not another form's.")
        if not self.transport.physics:
            self._say(f"That model assumed: {'; '.join(estimate.assumed)}.")
            for caution in estimate.cautions:
                self._warn(f"For the accessible porosity: {caution}")
        return self._estimated("accessible porosity", "", lambda site: self._physics(site, "").accessible_porosity)

    def _physics(self, site: Site, because: str) -> Diffusivity:
        clay = _known_clay(site)
        if site.clay and not clay and site.buffer.montmorillonite is None:
            wanted = "montmorillonite" if self.transport.physics else "accessible_porosity, or montmorillonite,"
            raise InputError(f'The physics model does not know the clay "{site.clay}". Give {wanted} in [buffer].')
        return estimate_diffusivity(
            self.tracer.required(because).name,
            site.buffer.dry_density,
            clay=clay.name if clay else None,
            montmorillonite=site.buffer.montmorillonite,
            grain_density=site.buffer.grain_density,
            ionic_strength=site.ionic_strength,
            temperature=site.temperature - ZERO_CELSIUS if site.temperature else None,
            level=STATED_LEVEL,
        )

    def _estimated(self, key: str, unit: str, estimate: Callable[[Site], Interval]) -> np.ndarray:
        """Return draws from a model's interval, moved by the ranges of the conditions that the model is given."""
        draws = self.parameters.between(self._name(key), estimate(self.site), unit, element=self.element)
        return draws * self._effect(lambda site: estimate(site).value)

    def _effect(self, estimate: Callable[[Site], float]) -> np.ndarray:
        site, effect = self.site, self.parameters.effect
        return effect(site, "", estimate) * effect(site.buffer, "buffer", lambda each: estimate(site.but(buffer=each)))

    def _objection(self, words: str, cause: str) -> None:
        if words not in self.transport.accept:
            raise InputError(
                f'{cause} Correct that or, to go on all the same, add accept = ["{words}"] to [{self.section}].'
            )
        self._warn(f"{cause} The file accepts this, and nothing is corrected for it.")

    def _name(self, key: str) -> str:
        return f"{self.element or ''} {key}".strip()

    def _say(self, sentence: str) -> None:
        self.parameters.say(sentence, self.element)

    def _warn(self, sentence: str) -> None:
        self.parameters.warn(sentence, self.element)


def _known_clay(site: Site) -> Clay | None:
    """Return the clay that the file names, unless only the user's own table knows it."""
    try:
        return find_clay(site.clay or "")
    except InputError:
        return None
