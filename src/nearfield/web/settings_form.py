"""A form for a TOML file, made from the pydantic model that checks it, and the file's content from that form.

The page sends back a tree: {"table": [[key, node], ...]}, {"list": [node, ...]}, or {"kind": ..., "text": ...}.
"""

import json
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from inspect import isclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from htmltools import Tag, TagAttrs, TagChild, tags
from pydantic import BaseModel

from nearfield.errors import InputError
from nearfield.tables import Quantity
from nearfield.web.parts import options
from nearfield.web.wording import label_of

# A section with no more fields than this shows them all, filled or not.
FEW_FIELDS = 3


def settings_form(model: type[BaseModel], content: Mapping[str, Any], keys: tuple[str, ...] = ()) -> Tag:
    """With `keys`, only those are offered besides what the file has."""
    fields = {key: x for key, x in model.model_fields.items() if not keys or key in keys or key in content}
    shown, folded = list[Tag](), list[Tag]()
    for key in dict.fromkeys([*fields, *content] if len(fields) <= FEW_FIELDS else [*content, *fields]):
        known = fields.get(key)
        annotation = Annotated[known.annotation, None, *known.metadata] if known else Any
        entry = _entry(key, _node(annotation, content.get(key), key, known.default if known else None))
        wanted = key in content or (known and known.is_required()) or len(fields) <= FEW_FIELDS
        (shown if wanted else folded).append(entry)
    # A section that reads keys of its own making, such as the range of each quantity, may take any.
    takes_more = any(x.info.mode == "wrap" for x in model.__pydantic_decorators__.model_validators.values())
    further = _adder(_pair("", Any, None), "Add a range, such as Kd_range = [low, high]") if takes_more else None
    more = tags.details(tags.summary("More"), tags.div(folded, further, class_="entries")) if folded else further
    shown.sort(key=lambda entry: entry.name == "fieldset")
    return tags.div({"data-node": "table"}, shown, more, class_="entries")


def _entry(key: str, node: Tag) -> Tag:
    if node.attrs["data-node"] in ("table", "list"):
        return tags.fieldset({"data-key": key}, tags.legend(label_of(key)), node)
    return tags.label({"data-key": key}, tags.span(label_of(key)), node)


def _node(annotation: Any, value: Any, key: str, default: Any = None) -> Tag:
    kinds = [kind for kind in _alternatives(annotation) if not isinstance(kind, Quantity)]
    kind: Any = kinds[0] if len(kinds) == 1 else Any
    origin = get_origin(kind)
    if isinstance(value, Mapping | None):
        if _is_section(kind):
            return settings_form(kind, value or {})
        if origin is dict or (value and kinds == [Any]):
            each = get_args(kind)[1] if origin else Any
            pairs = [_pair(name, each, item) for name, item in (value or {}).items()]
            return tags.div({"data-node": "table"}, pairs, _adder(_pair("", each, None), "Add"), class_="pairs")
    if origin is list and _is_section(each := get_args(kind)[0]) and isinstance(value, list | None):
        items = [_item(_node(each, item, key)) for item in value or []]
        return tags.div({"data-node": "list"}, items, _adder(_item(_node(each, None, key)), "Add"))
    return _leaf(annotation, kind, value, key, default)


def _leaf(annotation: Any, kind: Any, value: Any, key: str, default: Any) -> Tag:
    named: TagAttrs = {"aria-label": label_of(key)}
    if kind is bool or get_origin(kind) is Literal:
        words = {"true": "yes", "false": "no"} if kind is bool else {x: x for x in get_args(kind)}
        usual = words.get(_text(default), "") if isinstance(default, bool | str) else ""
        given = {} if value is None else {_text(value): words.get(_text(value), _text(value))}
        return tags.select(
            {"data-node": "value"}, named, options({"": usual and f"({usual})"} | words | given, _text(value))
        )
    units = [x.unit for x in _alternatives(annotation) if isinstance(x, Quantity)]
    hint = f"with a unit, as {units[0]}" if units else _text(default) if isinstance(default, float | str) else ""
    if kind is str and isinstance(value, str | None):
        return tags.input({"data-node": "text"}, named, value=value, list="models" if key == "model" else None)
    if get_origin(kind) is list and (value is None or all(isinstance(x, str) and "," not in x for x in value)):
        text = value if isinstance(value, str) else ", ".join(value or [])
        return tags.input({"data-node": "names"}, named, value=text, placeholder="with commas between")
    text = _text(value)[1:-1] if isinstance(value, Mapping) else _text(value)
    return tags.input(
        {"data-node": "value"}, named, value=text, placeholder=hint, list="models" if key == "model" else None
    )


def _pair(name: str, annotation: Any, value: Any) -> Tag:
    key = tags.input({"aria-label": "Name"}, value=name, placeholder="name", class_="key")
    return tags.div({"data-key": ""}, key, _node(annotation, value, name or "value"), _remover(), class_="pair")


def _item(node: Tag) -> Tag:
    return tags.div(node, _remover(), class_="item")


def _adder(blank: Tag, title: str) -> TagChild:
    return [tags.template(blank), tags.button(title, type="button", class_="add")]


def _remover() -> Tag:
    return tags.button("×", {"aria-label": "Remove"}, type="button", class_="remove drops")


def _is_section(kind: Any) -> bool:
    return isclass(kind) and get_origin(kind) is None and issubclass(kind, BaseModel)


def _alternatives(annotation: Any) -> Iterator[Any]:
    """Yield each type that is allowed, and each `Quantity` that marks one."""
    if get_origin(annotation) is Annotated:
        yield from _alternatives(get_args(annotation)[0])
        yield from (mark for mark in annotation.__metadata__ if isinstance(mark, Quantity))
    elif get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from _alternatives(member)
    elif annotation is not NoneType:
        yield annotation


def _text(value: Any, nested: bool = False) -> str:
    """Return a value as TOML writes it, but a text without its quotes where it needs none.

    >>> _text("5 mm"), _text("7"), _text({"SiO2": 99.5, "a b": ["x", True]})
    ('5 mm', '"7"', '{SiO2 = 99.5, "a b" = ["x", true]}')
    """
    if isinstance(value, Mapping):
        keys = [key if key.isascii() and key.isalnum() else _text(key, True) for key in value]
        return "{" + ", ".join(f"{key} = {_text(x, True)}" for key, x in zip(keys, value.values(), strict=True)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_text(item, True) for item in value) + "]"
    if isinstance(value, bool) or (isinstance(value, str) and (nested or _value(value) != value)):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _value(text: str) -> Any:
    for spelling in (text, f"{{{text}}}"):
        with suppress(tomllib.TOMLDecodeError):
            if "#" not in text or text.startswith(('"', "[", "{")):
                return tomllib.loads(f"value = {spelling}")["value"]
    return text


def content_from(node: Mapping[str, Any], place: str = "") -> Any:
    """Return what was filled in, or None if nothing was."""
    if "list" in node:
        return [item for child in node["list"] if (item := content_from(child, place)) is not None] or None
    if "table" in node:
        content: dict[str, Any] = {}
        for key, child, is_typed in node["table"]:
            key, value = key.strip(), content_from(child, key)
            if is_typed and bool(key) != (value is not None):
                raise InputError(f"{label_of(place)}: give {key or 'each line'} both a name and a value, or remove it.")
            if key in content and value is not None:
                raise InputError(f"{label_of(place)}: {key} is given twice. Remove one.")
            content |= {} if value is None else {key: value}
        return content or None
    if not (text := node["text"].strip()):
        return None
    if node["kind"] == "names":
        return [name.strip() for name in text.split(",") if name.strip()]
    return text if node["kind"] == "text" else _value(text)
