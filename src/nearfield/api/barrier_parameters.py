"""Where a buffer's De and α come from: the file, a cell fit, a fitted model or the physics model."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.clay.clays import TYPICAL_GRAIN_DENSITY, Clay, find_clay
from nearfield.materials.clay.diffusivity import Diffusivity, estimate_diffusivity
from nearfield.materials.clay.species import ZERO_CELSIUS, Species, find_species
from nearfield.tables import convert, read_table, split_header
from nearfield.transport.assessment import SAMPLES, BufferDraws, spread
from nearfield.transport.barrier import Barrier
from nearfield.transport.intervals import Interval
from nearfield.transport.saved_fit import load_fit

STATED_LEVEL = 0.9


def diffusing_species(barrier: Barrier) -> Species | None:
    """Return the species that the file names, or else the nuclide's usual one; None if it is not a known one."""
    try:
        return find_species(barrier.species or barrier.nuclide)
    except InputError:
        return None


def known_clay(barrier: Barrier) -> Clay | None:
    """Return the clay that the file names, unless only the user's own table knows it."""
    try:
        return find_clay(barrier.clay or "")
    except InputError:
        return None


def grain_density(barrier: Barrier) -> float:
    """Return the stated one, or else the named clay's, or else a typical one."""
    clay = known_clay(barrier)
    return barrier.buffer.grain_density or (clay.grain_density if clay else None) or TYPICAL_GRAIN_DENSITY


def total_porosity(barrier: Barrier) -> float:
    porosity = 1 - barrier.buffer.dry_density / grain_density(barrier)
    if porosity <= 0:
        raise InputError("The buffer's dry_density leaves no pores in a usual clay. Correct it, or add grain_density.")
    return porosity


def draw_parameters(barrier: Barrier, saved: Path | None, level: float, seed: int) -> BufferDraws:
    """Return joint draws for the buffer. `saved` is the cell fit or the model that the file names."""
    transport = barrier.transport
    sampler = _Sampler(barrier, level, np.random.default_rng(seed))
    alpha = accessible = None
    if saved and transport.cell:
        De, alpha, accessible = sampler.from_cell(saved)
    elif saved:
        De = sampler.from_model(saved)
    elif transport.De:
        De = sampler.stated("De", transport.De, transport.De_range, "m²/s")
    else:
        De = sampler.from_physics()
    if accessible is None:
        accessible = sampler.accessible_porosity() if transport.Kd is not None else sampler.any_porosity()
    if transport.Kd is not None:
        alpha = accessible + barrier.buffer.dry_density * sampler.stated(
            "Kd", transport.Kd, transport.Kd_range, "m³/kg"
        )
    assert alpha is not None
    species, Da = diffusing_species(barrier), float(np.median(De / alpha))
    if species and Da > species.Dw:
        sampler.warnings.append(
            f"Da = De/α is {Da:.2g} m²/s, above that of {species.name} in free water at 25 °C, so De and Kd hardly "
            "belong together. Check that De is not Dp, and give a cation the Kd that goes with its De."
        )
    return BufferDraws(De, alpha, accessible, sampler.origin, sampler.warnings, sampler.simulated)


@dataclass
class _Sampler:
    """Draws each parameter, and keeps the record of where it came from."""

    barrier: Barrier
    level: float
    rng: np.random.Generator
    origin: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    simulated: bool = False

    def stated(self, name: str, value: float, ends: tuple[float, float] | None, unit: str) -> np.ndarray:
        interval = Interval(value, *(ends or (value, value)))
        self.origin.append(f"{name} is as stated, {'' if ends else 'with no uncertainty: '}{interval.text(unit)}.")
        return spread(interval, STATED_LEVEL, self.rng)

    def from_cell(self, path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        fit, barrier = load_fit(path), self.barrier
        chosen = self.rng.choice(len(fit.draws), SAMPLES, replace=len(fit.draws) < SAMPLES)
        draws = pd.DataFrame([fit.draws[index].model_dump() for index in chosen], dtype=float)
        accessible = draws["accessible_porosity"].to_numpy()
        known = not (np.isnan(accessible).any() or barrier.buffer.accessible_porosity)
        taken = ["De", *["α"] * (barrier.transport.Kd is None), *["the accessible porosity"] * known]
        self.origin.append(f"Drawn jointly from the cell fit {barrier.transport.cell}: {', '.join(taken)}.")
        self.warnings += [f"In the cell fit: {warning}" for warning in fit.warnings]
        self.simulated = fit.simulated
        self.warnings += ["The cell was simulated. Nothing here is evidence about real materials."] * fit.simulated
        if differences := fit.differences(barrier, barrier.buffer):
            self.warnings.append(f"Unlike the buffer, the cell was at {differences}. Its values are used as measured.")
        if fit.species and diffusing_species(barrier.but(species=fit.species)) != diffusing_species(barrier):
            self.warnings.append(f"The cell measured {fit.species}, not {barrier.species or barrier.nuclide}.")
        return draws["De"].to_numpy(), draws["alpha"].to_numpy(), np.clip(accessible, 1e-4, 1) if known else None

    def from_model(self, path: Path) -> np.ndarray:
        from nearfield.materials.saved import load_model

        model, barrier = load_model(path), self.barrier
        known = {
            "species": barrier.species or barrier.nuclide,
            "clay": barrier.clay,
            "dry density (kg/m3)": barrier.buffer.dry_density,
            "grain density (kg/m3)": barrier.buffer.grain_density,
            "montmorillonite": barrier.buffer.montmorillonite,
            "temperature (K)": barrier.temperature,
            "pH": barrier.pH,
            "ionic strength (mol/L)": barrier.ionic_strength,
        }
        row = {header: value for header, value in known.items() if value is not None} | barrier.transport.inputs
        try:
            rows = model.reader.read(read_table(pd.DataFrame([row])))
        except InputError as error:
            cause = str(error).partition(": ")[2].partition(". ")[0].rstrip(".")
            raise InputError(
                f"{path}: cannot take the barrier file as a row: {cause}. Give clay, temperature, pH and "
                "ionic_strength at the top of that file, and the model's other columns under [transport.inputs]."
            ) from None
        predicted = model.predict(rows, self.level).iloc[0]
        unit = model.target.unit or split_header(model.target.name)[1] or "m^2/s"
        try:
            interval = Interval(*convert(predicted[["predicted", "lower", "upper"]].to_numpy(float), unit, "m^2/s"))
        except InputError:
            raise InputError(f"{path}: predicts {model.target.title}, which is no De. Name a model of De.") from None
        if not 0 < interval.lower <= interval.upper < 1e-6:
            raise InputError(f"{path}: gives {interval.text('m²/s')}, which is no De. Fit De in m²/s, with `log`.")
        self.origin.append(f"De is from the model {barrier.transport.model}, as for a new measurement.")
        self.warnings += model.cautions
        if predicted["note"]:
            outside = "" if predicted["in_domain"] else "The buffer is outside the model's domain. "
            self.warnings.append(f"{outside}The model notes: {predicted['note']}.")
        self.simulated = model.simulated
        return spread(interval, self.level, self.rng)

    def from_physics(self) -> np.ndarray:
        estimate = self._physics()
        self.origin.append(f"De is from the physics model, which assumed: {'; '.join(estimate.assumed)}.")
        self.warnings += estimate.cautions
        return spread(estimate.De, self.level, self.rng)

    def accessible_porosity(self) -> np.ndarray:
        """Return the porosity for α = ε_acc + ρd·Kd, where an anion's must not be mistaken for the total."""
        species = diffusing_species(self.barrier)
        if self.barrier.buffer.accessible_porosity or species is None or species.charge >= 0:
            return self.any_porosity()
        estimate = self._physics()
        if estimate.alpha is None:
            raise InputError(f"{species.name} is an anion, so the buffer needs its accessible_porosity. Add it.")
        self.origin.append(f"The porosity accessible to {species.name} is from the physics model.")
        if not self.barrier.transport.physics:
            self.origin.append(f"That model assumed: {'; '.join(estimate.assumed)}.")
            self.warnings += [f"For the accessible porosity: {caution}" for caution in estimate.cautions]
        return np.minimum(spread(estimate.alpha, self.level, self.rng), total_porosity(self.barrier))

    def any_porosity(self) -> np.ndarray:
        buffer, species = self.barrier.buffer, diffusing_species(self.barrier)
        if buffer.accessible_porosity:
            self.origin.append(f"The accessible porosity is as stated: {buffer.accessible_porosity:g}.")
            return np.full(SAMPLES, buffer.accessible_porosity)
        grains = "" if buffer.grain_density else f", for grains of {grain_density(self.barrier):g} kg/m³"
        self.origin.append(f"All of the porosity is taken as accessible: {total_porosity(self.barrier):.3f}{grains}.")
        if species is None and self.barrier.transport.Kd is not None:
            name = self.barrier.species or self.barrier.nuclide
            self.warnings.append(
                f"The charge of {name} is not known. If it moves as an anion, give accessible_porosity."
            )
        return np.full(SAMPLES, total_porosity(self.barrier))

    def _physics(self) -> Diffusivity:
        barrier, clay = self.barrier, known_clay(self.barrier)
        if barrier.clay and not clay and barrier.buffer.montmorillonite is None:
            wanted = "montmorillonite" if barrier.transport.physics else "accessible_porosity, or montmorillonite,"
            raise InputError(f'The physics model does not know the clay "{barrier.clay}". Give {wanted} in [buffer].')
        return estimate_diffusivity(
            barrier.species or barrier.nuclide,
            barrier.buffer.dry_density,
            clay=clay.name if clay else None,
            montmorillonite=barrier.buffer.montmorillonite,
            grain_density=barrier.buffer.grain_density,
            ionic_strength=barrier.ionic_strength,
            temperature=barrier.temperature - ZERO_CELSIUS if barrier.temperature else None,
            level=self.level,
        )
