"""Replaces and adds values in a YAML text, and leaves every other character as it is."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from gfxmatrix.bump.document import Item, Value

_LINE_END = re.compile(r"\r\n|\r|\n|\Z")


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """One that lies within another is dropped."""
    pieces, position = [], 0
    for splice in sorted(splices, key=lambda splice: (splice.start, -splice.end)):
        if splice.start >= position:
            pieces += [text[position : splice.start], splice.text]
            position = splice.end
    return "".join([*pieces, text[position:]])


def spelled(value: Value) -> str:
    """On one line, which is valid wherever a value can stand."""
    if isinstance(value, list):
        return f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{spelled(key)}: {spelled(item)}' for key, item in value.items())}}}"
    return value if value and value != "null" and re.fullmatch(r"[a-z][a-z0-9.-]*", value) else json.dumps(value)


def replacement(text: str, item: Item, value: Value) -> Splice:
    """A scalar keeps its quotes or its lack of them, unless escapes or folding hide where its text is."""
    old = item.text.strip()
    if item.kind == "scalar" and isinstance(value, str) and (start := text.rfind(old, item.start, item.end)) >= 0:
        return Splice(start, start + len(old), value.strip())
    return Splice(item.start, item.end, f"{' ' * (item.start == item.end)}{spelled(value)}")


def addition(text: str, mapping: Item, key: str, value: Value) -> Splice:
    """Gives a mapping a value of its own for a key that it inherits."""
    key = next((name for name in mapping.fields if name.strip().lower() == key), key)
    pair = f"{key}: {spelled(value)}"
    if mapping.kind == "alias":
        return Splice(mapping.start, mapping.end, f"{{<<: {text[mapping.start : mapping.end]}, {pair}}}")
    for name, empty in mapping.pairs:
        if name.text == key:
            return replacement(text, empty, value)
    if mapping.flow:
        end = mapping.children[-1].end if mapping.children else mapping.start + 1
        return Splice(end, end, f", {pair}" if mapping.children else pair)
    before = next((item for name, item in mapping.pairs if name.text.lower() == "os"), mapping.children[1])
    line_end, newline = next(_LINE_END.finditer(text, before.end)), next(_LINE_END.finditer(text))[0]
    indent = mapping.start - max(text.rfind(character, 0, mapping.start) for character in "\r\n") - 1
    return Splice(line_end.start(), line_end.start(), f"{line_end[0] or newline}{' ' * indent}{pair}")
