"""What ThermoChimie's sit.dat, as it ships with PHREEQC, says of its components and their constants."""

import re
import unicodedata
from functools import cache
from importlib import resources

from nearfield.errors import InputError
from nearfield.materials.clay.reference import close_names

DATABASE = "sit.dat"
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5, "vi": 6, "vii": 7, "viii": 8}
_OTHER_NAMES = {
    "citrate": "cit",
    "oxalate": "ox",
    "gluconate": "glu",
    "carbonate": "c(4)",
    "co3": "c(4)",
    "so4": "s(6)",
    "sulfate": "s(6)",
    "sulfite": "s(4)",
    "sulfide": "s(-2)",
    "selenate": "se(6)",
    "selenite": "se(4)",
    "selenide": "se(-2)",
}


@cache
def _database() -> str:
    return (resources.files("phreeqc") / "databases" / DATABASE).read_text(encoding="latin-1")


@cache
def _reactions() -> dict[str, tuple[str, str]]:
    """Return each dissolved species with its reaction, and the database's remark on its constant."""
    block = re.split(r"^PHASES", _database(), flags=re.MULTILINE)[0]
    found = re.findall(r"^([^#\n]* = (\S+)[^#\n]*).*\n(?:\s*#.*\n)*\s*log_k[^#\n]*(.*)", block, re.MULTILINE)
    return {species: (reaction.strip(), remark) for reaction, species, remark in found}


def without_redox() -> str:
    """Return PHREEQC input that removes the species which form only by a change of oxidation state.

    The database counts some of them, such as Se4-2, under a state that they are not in, and lets the pe make them.
    """
    masters = {"e-", "H2", "O2", *_masters().values()}
    reactions = [text for name, (text, _) in _reactions().items() if "e-" in text.split() and name not in masters]
    return "SOLUTION_SPECIES\n" + "".join(f"{reaction}\n-log_k -500\n" for reaction in reactions)


def analogue_of(species: str) -> str | None:
    """Return the species or element from which the database borrowed this one's constant, if it did."""
    # A remark that only the uncertainty is by analogy is about a measured constant.
    remark = re.sub(r"uncertainty[^;]*", "", _reactions().get(species, ("", ""))[1], flags=re.IGNORECASE)
    found = re.search(r"(?:analo\w+|correlation) (?:with|to|of) ([^\s,;]+)", remark, re.IGNORECASE)
    return found[1].rstrip(".") if found else None


@cache
def _masters() -> dict[str, str]:
    """Return the database's components and their oxidation states, each with its master species."""
    block = _database().split("SOLUTION_MASTER_SPECIES")[1]
    rows = re.findall(
        r"^([A-Z]\S*)[ \t]+(\S+)", re.split(r"^[A-Z_]{3,}\s*$", block, flags=re.MULTILINE)[0], re.MULTILINE
    )
    return {name: species for name, species in rows if name.partition("(")[0] not in ("E", "H", "O", "Alkalinity")}


def find_master(text: str) -> str:
    """Return the database's name for a component. An element without an oxidation state gets its master species'."""
    key = re.sub(r"[\s+]", "", re.sub("[−–‐]", "-", unicodedata.normalize("NFKC", text)).casefold())
    key = re.sub(r"\((\w+)-\)", r"(-\1)", key.replace("sulph", "sulf"))
    key = re.sub(r"(?<=[(-])[iv]+(?=\))", lambda numeral: str(_ROMAN.get(numeral[0], numeral[0])), key)
    masters = _masters()
    names = {name.casefold().replace("+", ""): name for name in masters}
    name = names.get(_OTHER_NAMES.get(key, key))
    if name is None:
        close = oxidation_states(names.get(key.partition("(")[0], "")) or close_names(key, names)
        remedy = (
            f"Did you mean {' or '.join(close)}?"
            if close
            else f"It has: {', '.join(n for n in masters if '(' not in n)}."
        )
        raise InputError(f'"{text}" is not an element or ligand of {DATABASE}. {remedy}')
    return next((state for state in oxidation_states(name) if masters[state] == masters[name]), name)


def oxidation_states(element: str) -> list[str]:
    return [name for name in _masters() if name.startswith(f"{element}(")]
