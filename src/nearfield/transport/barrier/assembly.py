"""From the file for a whole inventory to its numbers."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nearfield.errors import InputError
from nearfield.transport.barrier.case import Case
from nearfield.transport.barrier.file import Buffer, Element, Repository, Stage
from nearfield.transport.barrier.inventory import read_dose_factors, read_half_lives, read_inventory
from nearfield.transport.barrier.ranges import BarrierInputs, sample_of
from nearfield.transport.clay_body import YEAR
from nearfield.transport.intervals import Interval
from nearfield.transport.nuclides import Chain, Nuclide, descendants, find_nuclide, long_lived_daughters

MOST_NUCLIDES = 200


class InBuffer(NamedTuple):
    """Draws of an element's parameters in the clay. `Dw` is its diffusivity in free water, if that is known."""

    De: np.ndarray
    alpha: np.ndarray
    accessible_porosity: np.ndarray
    Dw: float | None


def assemble(
    file: Repository,
    parameters: BarrierInputs,
    in_buffer: Callable[[Nuclide, Element], InBuffer],
    modelled_rate: Callable[[Stage, str], np.ndarray],
) -> Case:
    """Return the stated values and then the samples. The two functions bring in what the materials know."""
    half_lives = read_half_lives(file.half_lives)
    amounts = _followed_amounts(file, parameters, half_lives)
    chain = Chain.of(amounts)
    _check_elements(file, chain, list(amounts), parameters)
    decay = [
        math.log(2) / parameters.between(f"{x.name} half-life", half_lives[x.name], "yr", 1 / YEAR, x.element)
        if x.name in half_lives
        else parameters.fixed(math.log(2) / x.half_life)
        for x in chain.nuclides
    ]
    if unused := half_lives.keys() - set(chain.names):
        parameters.say(f"Not used, as they are in no chain: the half-lives of {', '.join(sorted(unused))}.")
    elements = {}
    for symbol, (first, *_) in chain.isotopes.items():
        nuclide, element = chain.nuclides[first], file.elements[symbol]
        elements[symbol] = [*in_buffer(nuclide, element)[:3], *_at_source(file, nuclide, element, parameters)]
    De, alpha, accessible, solubility, instant = np.array([elements[x.element] for x in chain.nuclides]).swapaxes(0, 1)
    source, buffers = parameters.all_of(file.source, "canister"), buffer_samples(file.buffer, parameters)
    rates, stages = _glass(file, parameters, modelled_rate)
    return Case(
        chain=chain,
        duration=file.duration,
        decay=np.array(decay),
        inventory=np.array([amounts.get(name, parameters.fixed(0)) for name in chain.names]),
        dose_factor=_dose_factors(file, chain, parameters),
        De=De,
        alpha=alpha,
        accessible_porosity=accessible,
        solubility=solubility,
        instant_release=instant,
        glass_rates=rates,
        glass_stages=stages,
        failure=source["failure"],
        volume=source["volume"],
        radius=np.array([buffer.radius for buffer in buffers]),
        face=np.array([buffer.face for buffer in buffers]),
        path=np.array([buffer.path for buffer in buffers]),
        flow=parameters.all_of(file.outer, "outer").get("flow", parameters.fixed(math.inf)),
    )


def buffer_samples(buffer: Buffer, parameters: BarrierInputs) -> list[Buffer]:
    draws = parameters.all_of(buffer, "buffer")
    buffers = [sample_of(buffer, draws, index) for index in range(parameters.count + 1)]
    if any(each.path <= 0 for each in buffers):
        raise InputError("The ranges of the buffer's radii overlap: some samples have no buffer. Narrow them.")
    return buffers


def _followed_amounts(
    file: Repository, parameters: BarrierInputs, half_lives: dict[str, Interval]
) -> dict[str, np.ndarray]:
    """Return the moles at time zero. A short-lived nuclide's atoms count as its long-lived daughter's."""
    if not isinstance(file.inventory, dict | str):
        raise InputError('inventory is a section of nuclides, or the path of a table, as in "inventory.csv".')
    given = file.inventory if isinstance(file.inventory, dict) else parameters.locate(file.inventory)
    amounts: dict[str, np.ndarray] = {}
    short_lived, stable = [], []
    inventory = read_inventory(given, half_lives)
    _check_mass(file, inventory)
    for name, interval in inventory.items():
        nuclide = find_nuclide(name)
        if not interval.upper:
            continue
        if math.isinf(nuclide.half_life) and name not in half_lives and nuclide.element not in file.elements:
            stable.append(name)
            continue
        heirs = long_lived_daughters(nuclide) if nuclide.short_lived else {name: 1.0}
        short_lived += [name] if nuclide.short_lived else []
        for heir, share in heirs.items():
            moles = parameters.between(f"{name} inventory", interval, "mol", element=find_nuclide(heir).element)
            amounts[heir] = amounts.get(heir, 0.0) + share * moles
    if short_lived:
        parameters.say(
            f"Not followed, as they live under a year: {', '.join(short_lived)}. Their atoms count as those of their "
            "long-lived daughters, where they have any."
        )
    if stable:
        parameters.say(f"Not used, as they are stable and their element has no section: {', '.join(stable)}.")
    if not amounts:
        raise InputError("The inventory has nothing to follow. It needs a nuclide that lives a year or more.")
    return amounts


def _check_mass(file: Repository, inventory: dict[str, Interval]) -> None:
    mass = sum(moles.value * find_nuclide(name).molar_mass for name, moles in inventory.items())
    if file.source.glass and mass > file.source.glass.mass:
        raise InputError(
            f"The inventory weighs {mass:,.4g} kg, more than the {file.source.glass.mass:g} kg of glass that hold it. "
            "Check its units, and that both are for one canister."
        )


def _check_elements(file: Repository, chain: Chain, given: list[str], parameters: BarrierInputs) -> None:
    if len(chain.names) > MOST_NUCLIDES:
        raise InputError(f"With its daughters the inventory has over {MOST_NUCLIDES} nuclides. Leave some out.")
    missing = []
    for symbol, (first, *_) in chain.isotopes.items():
        if symbol not in file.elements:
            name, parent = chain.names[first], chain.names[chain.branching[first].argmax()]
            missing.append(f"[elements.{symbol}] for {name}" + ("" if name in given else f", a daughter of {parent}"))
    if missing:
        raise InputError(f"Every element needs its De and Kd. Add {'; '.join(missing)}.")
    if unused := [symbol for symbol in file.elements if symbol not in chain.isotopes]:
        parameters.say(f"Not used, as no nuclide belongs to them: the sections of {', '.join(unused)}.")


def _at_source(file: Repository, nuclide: Nuclide, element: Element, parameters: BarrierInputs) -> list[np.ndarray]:
    """Return an element's solubility in mol/m³, and the fraction of it that is free when the canister fails."""
    symbol, solubility, instant = nuclide.element, parameters.fixed(math.inf), parameters.fixed(1)
    if element.solubility:
        solubility = parameters.of(element, "solubility", symbol, symbol)
        solubility = solubility / (nuclide.molar_mass if element.solubility.counted_in == "kg" else 1)
    if file.source.glass:
        instant = parameters.fixed(0)
    if element.interval("instant_release").upper:
        if not file.source.glass:
            raise InputError(
                f"{symbol} has an instant_release, but nothing holds back the rest: without [source.glass] the whole "
                "inventory is free at once. Add that section, or remove instant_release."
            )
        instant = parameters.of(element, "instant_release", symbol, symbol)
    return [solubility, instant]


def _glass(
    file: Repository, parameters: BarrierInputs, modelled_rate: Callable[[Stage, str], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    if not (glass := file.source.glass):
        return np.zeros((0, parameters.count + 1)), np.zeros((0, parameters.count + 1))
    area_per_mass = parameters.of(glass, "area", "glass") / parameters.of(glass, "mass", "glass")
    rates, stages = [], []
    for number, stage in enumerate(glass.stages, 1):
        name = f"glass stage {number}" if glass.schedule else "glass"
        rates.append(modelled_rate(stage, name) if stage.model else parameters.of(stage, "rate", name))
        stages.append(parameters.of(stage, "lasts", name) if stage.lasts else parameters.fixed(math.inf))
    return np.array(rates) * area_per_mass, np.array(stages)


def _dose_factors(file: Repository, chain: Chain, parameters: BarrierInputs) -> np.ndarray:
    """Return Sv/Bq. The factor of a short-lived daughter adds to its parent's, with which it is in equilibrium."""
    given, used = read_dose_factors(file.dose_factors), set()
    factors = np.zeros((len(chain.names), parameters.count + 1))
    if not given:
        return factors
    if missing := [x.name for x in chain.nuclides if math.isfinite(x.half_life) and x.name not in given]:
        raise InputError(
            f"[dose_factors] lacks {', '.join(missing)}, so the total dose would be too low. "
            'Give each a factor, or "0 Sv/Bq" to leave it out.'
        )
    for row, nuclide in enumerate(chain.nuclides):
        carried = {name: share for name, share in descendants(nuclide).items() if find_nuclide(name).short_lived}
        for name, share in ({nuclide.name: 1.0} | carried).items():
            if name in given:
                factors[row] += share * parameters.between(f"{name} dose factor", given[name], "Sv/Bq", element="dose")
                used.add(name)
    if unused := given.keys() - used:
        parameters.say(f"Not used, as they are in no chain: the dose factors of {', '.join(sorted(unused))}.")
    return factors
