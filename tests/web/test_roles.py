import pytest

from nearfield.web.runs import form_options, repeating_command
from nearfield.web.screens.roles import with_role

READ_AS = {"lab": "source", "pH": "feature", "T (C, mean)": "feature", "run": "unused", "y": "feature"}


@pytest.mark.parametrize(
    ("material", "clicks", "options"),
    [
        ("table", [("y", "target"), ("pH", "target")], "--target y --target pH"),
        ("table", [("y", "target"), ("y", "auto")], ""),
        ("table", [("lab", "unused")], "--group none"),
        ("table", [("lab", "group"), ("run", "group")], "--group run"),
        ("table", [("pH", "unused"), ("y", "target")], """--target y --features '"T (C, mean)"'"""),
        ("glass", [("run", "conditions"), ("pH", "conditions"), ("run", "label")], "--label run --conditions pH"),
    ],
)
def test_clicks_on_roles_become_the_options_that_a_user_would_type(material, clicks, options):
    entries, words = {"table": ["a.csv"]}, f"fit {material}"
    for column, role in clicks:
        entries = with_role(entries, form_options(words), column, role, READ_AS)
    assert repeating_command(words, entries) == f"nearfield {words} a.csv {options}".strip()
