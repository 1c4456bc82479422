"""What a move makes of an entry's values, in the form in which they are written."""

import re
from collections.abc import Callable

from gfxmatrix.bump.document import Value
from gfxmatrix.bump.move import Move
from gfxmatrix.catalog.catalog import tagged_release
from gfxmatrix.model.build import Rocwmma
from gfxmatrix.model.version import parse_version

_WORD = re.compile(r"[^\s,;]+")


def wanted(key: str, value: Value, move: Move) -> Value:
    if isinstance(value, list):
        return [wanted(key, item, move) for item in value]
    if key == "exclude" and isinstance(value, dict):
        return {name: wanted(name.strip().lower(), item, move) for name, item in value.items()}
    if key == "rocwmma" and isinstance(value, dict):
        return _source(value, move)
    if not isinstance(value, str):
        return value
    if key == "rocm":
        return _by_word(value, lambda word: str(move.new) if parse_version(word) == move.old else word)
    if key == "rocwmma" and (bare := move.sources.get(Rocwmma("deb"))):
        return _by_word(value, lambda word: str(bare) if word.lower() == "deb" else word)
    if key == "via":
        return value if value.strip().lower() == move.via else move.via
    return move.image if key == "image" and value.strip() != move.image else value


def _by_word(text: str, change: Callable[[str], str]) -> str:
    return _WORD.sub(lambda match: change(match[0]), text)


def _source(value: dict[str, Value], move: Move) -> Value:
    for name, written in value.items():
        kind, text = name.strip().lower(), str(written).strip()
        for old, new in move.sources.items() if written else ():
            if kind == old.kind == "deb" and parse_version(text) == old.deb:
                return value | {name: str(new.deb)} if new.deb else str(new)
            if kind == old.kind == "git" and tagged_release(text) == move.old and text[0] == old.ref[0]:
                return value | {name: new.ref}
    return value
