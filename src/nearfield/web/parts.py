"""Small pieces that several screens share. htmltools escapes every text that goes into a tag."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from htmltools import Tag, TagAttrs, TagChild, tags

from nearfield.web.wording import figures, in_labels

if TYPE_CHECKING:
    import pandas as pd

Query = Mapping[str, list[str]]
"""What a page's address asks for."""
_VERDICTS = {"pass": "✓ pass", "fail": "✕ fail", "uncertain": "? uncertain", "outside": "! outside"}


def asked(query: Query, name: str, otherwise: str = "") -> str:
    return query.get(name, [otherwise])[0]


def address(screen: str, **query: str) -> str:
    return "?" + urlencode({"screen": screen} | query)


def download_link(title: str, file: str, ending: str = "") -> Tag:
    return tags.a(title, href="download?" + urlencode({"file": file} | ({"as": ending} if ending else {})))


def notice(text: str, kind: str) -> Tag:
    """`kind` is error, warning or note."""
    return tags.p(in_labels(text), class_=f"notice {kind}", role="alert" if kind == "error" else None)


def verdict_badge(verdict: str, before: str = "") -> Tag:
    return tags.span(before + _VERDICTS[verdict], class_=f"verdict {verdict}")


def options(choices: Mapping[str, str] | Iterable[str], chosen: object = None, prompt: str = "") -> list[Tag]:
    titles = choices if isinstance(choices, Mapping) else {choice: choice for choice in choices}
    first = [tags.option(prompt, value="", disabled=True, selected=chosen not in titles, hidden=True)] if prompt else []
    return first + [tags.option(title, value=value, selected=value == chosen) for value, title in titles.items()]


def drop_zone(text: str) -> Tag:
    return tags.label(
        tags.strong(text),
        tags.span("or choose a file"),
        tags.input({"data-upload": "study"}, type="file", class_="unseen"),
        class_="drop",
    )


def table_view(frame: "pd.DataFrame", actions: Sequence[TagChild] = ()) -> Tag:
    """Return the table, with any `actions` at the start of each row."""
    kinds: list[TagAttrs] = [{"class": "number" if kind.kind in "fiu" else None} for kind in frame.dtypes]
    heads = [tags.th(kind, str(name)) for kind, name in zip(kinds, frame.columns, strict=True)]
    rows = [
        tags.tr(
            tags.td(actions[number]) if actions else None,
            [
                tags.td(kind, verdict_badge(cell) if cell in _VERDICTS else figures(cell, 4))
                for kind, cell in zip(kinds, cells, strict=True)
            ],
        )
        for number, cells in enumerate(frame.itertuples(index=False))
    ]
    table = tags.table(tags.thead(tags.tr(tags.td() if actions else None, heads)), tags.tbody(rows))
    return tags.div(table, class_="scroll", tabindex=0)
