"""Which dissolved form of a nuclide crosses the buffer. It is never guessed where a wrong guess changes the answer."""

import re
from contextlib import suppress
from dataclasses import dataclass

from nearfield.errors import InputError
from nearfield.materials.clay.species import Species, find_species
from nearfield.transport.nuclides import find_element, find_nuclide

# These change charge with the redox state or the pH of a repository's waters. The forms are examples, for messages.
SEVERAL_FORMS = {
    "C": "HCO3- or CO3-2",
    "N": "NO3- or NH4+",
    "S": "SO4-2 or HS-",
    "Cr": "CrO4-2 or Cr(OH)3",
    "Se": "HSe-, SeO3-2 or SeO4-2",
    "Tc": "TcO4- in oxidising water, or TcO(OH)2 in reducing water",
    "Re": "ReO4- or ReO(OH)2",
    "Nb": "Nb(OH)5 or Nb(OH)6-",
    "Sn": "Sn(OH)4 or Sn(OH)5-",
    "Sb": "Sb(OH)3 or Sb(OH)6-",
    "Pa": "PaO(OH)3 or PaO2+",
    "U": "U(OH)4 or UO2(CO3)3-4",
    "Np": "Np(OH)4 or NpO2+",
    "Pu": "Pu(OH)4 or Pu+3",
}


@dataclass(frozen=True)
class Tracer:
    """A nuclide, and the species that the file gives it, if any. `where` names the place for that in the file."""

    nuclide: str
    named: str | None
    where: str

    @property
    def element(self) -> str | None:
        return _bare_element(self.nuclide)

    @property
    def ambiguous(self) -> bool:
        """Whether the file names only an element, and one that has several forms."""
        return _bare_element(self.named or self.nuclide) in SEVERAL_FORMS

    @property
    def species(self) -> Species | None:
        """The named species, or the element's only usual one. None if it cannot be told."""
        try:
            return self.required("")
        except InputError:
            return None

    def required(self, because: str) -> Species:
        """Return the species, or raise saying that it decides `because`."""
        text = self.named or self.nuclide
        if (element := _bare_element(text)) in SEVERAL_FORMS:
            raise InputError(
                f"{element} has several forms in water, and the form decides {because}. "
                f"Give species {self.where}, such as {SEVERAL_FORMS[element]}."
            )
        try:
            return find_species(text.removesuffix("-stable"))
        except InputError as error:
            remedy = f"Correct species {self.where}." if self.named else f"Give species {self.where}."
            raise InputError(f"The species of {self.nuclide} decides {because}. {remedy} {error}") from None

    def is_form(self, species: Species) -> bool:
        """Return whether the species holds this nuclide's element. A nuclide that is only a label may be anything."""
        return not self.element or self.element in re.findall(r"[A-Z][a-z]?", species.formula.replace("EDTA", "(CNH)"))

    def is_measured_as(self, measured: str) -> bool:
        """Return whether a cell's tracer, as its own file named it, is this species."""
        with suppress(InputError):
            theirs = find_species(measured)
            if self.species or not self.named:
                return self.species == theirs if self.species else self.is_form(theirs)
        if self.named:
            return "".join(measured.casefold().split()) == "".join(self.named.casefold().split())
        return measured == self.nuclide or (self.element is not None and _bare_element(measured) == self.element)


def _bare_element(text: str) -> str | None:
    """Return the element of a text that names only an element or a nuclide, with no charge or oxidation state."""
    with suppress(InputError):
        return find_element(text)
    with suppress(InputError):
        return find_nuclide(text).element
    return None
