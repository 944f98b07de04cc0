"""Nuclides and their decay chains, from ICRP Publication 107 through radioactivedecay."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from molmass import ELEMENTS
from scipy.constants import Julian_year, day

from nearfield.errors import InputError

SHORTEST_FOLLOWED = Julian_year
_DATA_FILE = "icrp107_ame2020_nubase2020/decay_data.npz"
_ELEMENTS = {name.casefold(): element for element in ELEMENTS for name in (element.symbol, element.name)}
_ELEMENTS |= {"cesium": ELEMENTS["Cs"], "caesium": ELEMENTS["Cs"]}


@dataclass(frozen=True)
class Nuclide:
    """`half_life` is in seconds, and infinite if stable. `daughters` pair each name with its branching fraction."""

    name: str
    element: str
    molar_mass: float
    half_life: float = math.inf
    daughters: tuple[tuple[str, float], ...] = ()

    @property
    def short_lived(self) -> bool:
        return self.half_life < SHORTEST_FOLLOWED


def find_element(text: str) -> str:
    """Return the symbol of an element that is given by its symbol or name, in any letter case."""
    if text.strip().casefold() not in _ELEMENTS:
        raise InputError(f'"{text}" is not an element. Write its symbol, such as Np.')
    return _ELEMENTS[text.strip().casefold()].symbol


@cache
def find_nuclide(text: str) -> Nuclide:
    """Return the nuclide that `text` names. "Se-stable" stands for all of selenium's stable isotopes.

    >>> [find_nuclide(text).name for text in ("237Np", "NB 93M", "⁹⁹Mo", "93mNb", "Se (stable)")]
    ['Np-237', 'Nb-93m', 'Mo-99', 'Nb-93m', 'Se-stable']
    """
    key = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())
    if "stable" in key and (element := _ELEMENTS.get(key.replace("stable", ""))):
        return Nuclide(f"{element.symbol}-stable", element.symbol, element.mass / 1000)
    # The m of 99Mo belongs to the element, and that of 99mTc to the isotope.
    for pattern in (
        r"(?P<element>[a-z]+)(?P<mass>\d+)(?P<state>[mn]?)",
        r"(?P<mass>\d+)(?P<state>)(?P<element>[a-z]+)",
        r"(?P<mass>\d+)(?P<state>[mn])(?P<element>[a-z]+)",
    ):
        if (parts := re.fullmatch(pattern, key)) and (element := _ELEMENTS.get(parts["element"])):
            if (name := f"{element.symbol}-{parts['mass']}{parts['state']}") in _decay_data():
                return _decay_data()[name]
            if not parts["state"] and (natural := element.isotopes.get(int(parts["mass"]))):
                return Nuclide(name, element.symbol, natural.mass / 1000)
    raise InputError(f'"{text}" is not a known nuclide. Write it like I-129, or like Se-stable for stable isotopes.')


@cache
def _decay_data() -> dict[str, Nuclide]:
    """Read radioactivedecay's own data file. To import it would load SymPy and Matplotlib, which takes seconds."""
    package = find_spec("radioactivedecay")
    assert package and package.origin
    with np.load(Path(package.origin).parent / _DATA_FILE, allow_pickle=True) as data:
        seconds = {"μs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": day, "y": float(data["year_conv"]) * day}
        rows = zip(*(data[key].tolist() for key in ("nuclides", "masses", "hldata", "progeny", "bfs")), strict=True)
    nuclides = {}
    for name, mass, (half_life, unit, _), progeny, shares in rows:
        daughters = tuple((x, float(share)) for x, share in zip(progeny, shares, strict=True) if x != "SF")
        nuclides[name] = Nuclide(name, name.partition("-")[0], mass / 1000, float(half_life) * seconds[unit], daughters)
    return nuclides


def descendants(nuclide: Nuclide) -> dict[str, float]:
    """Return the atoms that one decay yields, down to the first long-lived radionuclide of each branch."""
    atoms: dict[str, float] = defaultdict(float)
    for name, share in nuclide.daughters:
        daughter = find_nuclide(name)
        if math.isfinite(daughter.half_life):
            atoms[name] += share
        if daughter.short_lived:
            for later, part in descendants(daughter).items():
                atoms[later] += share * part
    return atoms


def long_lived_daughters(nuclide: Nuclide) -> dict[str, float]:
    return {name: share for name, share in descendants(nuclide).items() if not find_nuclide(name).short_lived}


@dataclass(frozen=True)
class Chain:
    """The nuclides that are followed, parents first. `branching[daughter, parent]` is the atoms made by one decay."""

    nuclides: tuple[Nuclide, ...]
    branching: np.ndarray

    @classmethod
    def of(cls, heads: Iterable[str]) -> "Chain":
        """Return the chain of these nuclides and of all their long-lived descendants."""
        parents: dict[str, dict[str, float]] = {name: {} for name in heads}
        waiting = list(parents)
        while waiting:
            parent = waiting.pop()
            for daughter, share in long_lived_daughters(find_nuclide(parent)).items():
                waiting += [] if daughter in parents else [daughter]
                parents.setdefault(daughter, {})[parent] = share
        names = _heaviest_element_first(parents)
        branching = np.array([[parents[daughter].get(parent, 0.0) for parent in names] for daughter in names])
        return cls(tuple(map(find_nuclide, names)), branching)

    @property
    def names(self) -> list[str]:
        return [nuclide.name for nuclide in self.nuclides]

    @property
    def isotopes(self) -> dict[str, list[int]]:
        """The positions of each element's isotopes."""
        found: dict[str, list[int]] = {}
        for position, nuclide in enumerate(self.nuclides):
            found.setdefault(nuclide.element, []).append(position)
        return found

    @property
    def families(self) -> list[list[int]]:
        """The groups of positions that neither decay nor a shared element connects to each other."""
        groups = [set(positions) for positions in self.isotopes.values()]
        for link in map(set, np.argwhere(self.branching).tolist()):
            joined = set().union(*(group for group in groups if group & link))
            groups = [group for group in groups if not group & link] + [joined]
        return sorted(sorted(group) for group in groups)

    def upstream_elements(self, name: str) -> set[str]:
        """Return the elements that bear on a nuclide: its own, and those of the ancestors of any of their isotopes."""
        found, isotopes = {find_nuclide(name).element}, self.isotopes
        while True:
            rows = [position for element in found for position in isotopes[element]]
            parents = {self.nuclides[each].element for each in np.flatnonzero(self.branching[rows].any(axis=0))}
            if parents <= found:
                return found
            found |= parents

    def part(self, positions: list[int]) -> "Chain":
        return Chain(tuple(self.nuclides[each] for each in positions), self.branching[np.ix_(positions, positions)])

    def decayed(self, amounts: np.ndarray, decay: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return what is there after `times`, by Bateman's equations, and how much of each nuclide has decayed.

        `amounts` and the decay constants have a row for each nuclide, and a column for each of `times`.
        """
        from scipy.linalg import expm

        count = len(self.nuclides)
        exposures, which = np.unique((decay * times).T, axis=0, return_inverse=True)
        changes = np.vstack([self.branching - np.eye(count), np.eye(count)]) * exposures[:, None, :]
        transfers = expm(np.concatenate([changes, np.zeros_like(changes)], axis=2))[which.ravel(), :, :count]
        after = np.maximum(np.einsum("sij,js->is", transfers, amounts), 0.0)
        return after[:count], after[count:]


def _heaviest_element_first(parents: dict[str, dict[str, float]]) -> list[str]:
    """Put parents before daughters, and as far as that allows keep an element's isotopes together."""
    sorter, names, ready = TopologicalSorter(parents), [], list[str]()
    sorter.prepare()
    while sorter.is_active():
        ready += sorter.get_ready()
        ready.sort(key=lambda name: (ELEMENTS[find_nuclide(name).element].number, name))
        names.append(ready.pop())
        sorter.done(names[-1])
    return names
