"""Which screen each command's form is on, and what it is called there."""

from urllib.parse import urlencode

from nearfield.api.commands import COMMANDS
from nearfield.web.parts import Query, address

_DIFFUSION = {
    "cell fit": "Fit a cell",
    "diffusivity": "Look up De",
    "barrier": "Barrier",
    "cell plan": "Plan a cell",
    "cell series": "Series of cells",
    "speciate": "Speciation",
    "export": "Export",
}
_DECIDE = {
    "qualify": "Qualify",
    "formulate": "Formulate",
    "design": "Design",
    "suggest": "Suggest",
    "run": "Repeat a study",
}
_ELSEWHERE = ("demo", "check", *_DIFFUSION)
FORMS = {
    "decide": {
        words: _DECIDE.get(words, words.capitalize())
        for words in [*list(_DECIDE)[:-1], *COMMANDS]
        if words not in _ELSEWHERE
    },
    "diffusion": _DIFFUSION,
}


def form_address(words: str, **query: str) -> str:
    return address("diffusion" if words in _DIFFUSION else "decide", command=words, **query)


def filled_address(words: str, entries: Query) -> str | None:
    """Return the address of the form with these entries, if the command has a form."""
    if words.startswith("fit "):
        form = address("study", material=words.removeprefix("fit "))
    elif any(words in forms for forms in FORMS.values()):
        form = form_address(words)
    else:
        return None
    return f"{form}&{urlencode(entries, doseq=True)}"
