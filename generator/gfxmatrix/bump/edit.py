"""Writes moves into a matrix's text, and proves the result by reading it back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from yaml import YAMLError

from gfxmatrix.bump.document import Item, Value, parse
from gfxmatrix.bump.move import Move
from gfxmatrix.bump.splice import Splice, addition, replacement, spliced
from gfxmatrix.bump.wanted import wanted
from gfxmatrix.model.build import Build

_BOM = "\ufeff"
# `exclude` is last, since it needs no edit of its own where it never applied to the entry.
_KEYS = ("rocm", "via", "rocwmma", "image", "exclude")
Wishes = dict[str, dict[str, Value]]


class UneditableError(Exception):
    """No edit was found after which this entry reads as it should."""

    def __init__(self, entry: str) -> None:
        self.entry = entry


class Entry(NamedTuple):
    builds: Sequence[Build]
    move: Move | None
    # `image` means nothing on Windows, so such an entry need not keep an inherited one.
    uses_image: bool

    def is_met_by(self, builds: Sequence[Build]) -> bool:
        def essence(build: Build) -> tuple[object, ...]:
            return build.os, build.rocm, build.rocwmma, build.group, build.via, self.uses_image and build.image

        expected = map(self.move.applied, self.builds) if self.move else self.builds
        return list(map(essence, expected)) == list(map(essence, builds))


def edited(text: str, entries: Mapping[str, Entry], read: Callable[[str], Mapping[str, Sequence[Build]]]) -> str:
    """`read` gives each entry's builds, or nothing for a text that is no valid matrix."""
    bom, text = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
    root = parse(text)
    wishes: Wishes = {name: dict(_wishes(root, name, entry)) for name, entry in entries.items()}
    text = spliced(text, _in_place(text, root, wishes))
    # Values that were shared and now have to differ. Each round frees one, so a later entry can still inherit it.
    seen = set()
    while True:
        builds = read(text)
        unmet = next((name for name, entry in entries.items() if not entry.is_met_by(builds.get(name, ()))), None)
        if unmet is None:
            return bom + text
        try:
            root = parse(text)
        except (YAMLError, KeyError):
            raise UneditableError(unmet) from None
        # An exclusion that is ahead of its entry can leave nothing of it, and then nothing was read.
        candidates = [unmet] if builds else list(entries)
        splice = next((s for name in candidates for s in _unsharing(text, root, name, wishes[name])), None)
        if splice is None or text in seen:
            raise UneditableError(unmet)
        seen.add(text)
        text = spliced(text, [splice])


def _entry(root: Item, name: str) -> Item:
    return (root.find("builds") or root).fields[name]


def _effective(root: Item, name: str, key: str) -> Item | None:
    defaults = root.find("defaults")
    return _entry(root, name).find(key) or (defaults.find(key) if defaults else None)


def _wishes(root: Item, name: str, entry: Entry) -> Iterator[tuple[str, Value]]:
    for key in _KEYS:
        if (item := _effective(root, name, key)) and (key != "image" or entry.uses_image):
            yield key, wanted(key, item.value, entry.move) if entry.move else item.value


def _parts(item: Item, wish: Value) -> list[tuple[Item, Value]] | None:
    """The parts of a collection with their wishes, or None when only the whole can change."""
    if item.kind == "list" and isinstance(wish, list):
        return list(zip(item.children, wish, strict=True))
    if item.kind == "mapping" and isinstance(wish, dict):
        return [(child, wish[name]) for name, child in item.fields.items()]
    return None


def _in_place(text: str, root: Item, wishes: Wishes) -> Iterator[Splice]:
    """A written value follows the entry that it stands in, or else most of those that share it."""
    votes: dict[Item, list[Value]] = {}
    owned: dict[Item, Value] = {}

    def vote(item: Item, wish: Value, entry: Item | None, key: str) -> None:
        parts = _parts(item.target, wish)
        ballot = wish if parts is None else item.value
        entry = None if item.kind == "alias" else entry
        if entry and entry.holds(item):
            owned.setdefault(item, ballot)
        if key != "exclude" or ballot != item.value:
            votes.setdefault(item.target, []).append(ballot)
        for part, its_wish in parts or ():
            vote(part, its_wish, entry, key)

    for name, values in wishes.items():
        for key, wish in values.items():
            if item := _effective(root, name, key):
                vote(item, wish, _entry(root, name), key)
    for item, ballots in votes.items():
        # On a tie the shared value moves, and the entry that stays behind says so itself.
        winner = owned.get(item, max(ballots, key=lambda ballot: (ballots.count(ballot), ballot != item.value)))
        if winner != item.value:
            yield replacement(text, item, winner)


def _unsharing(text: str, root: Item, name: str, wishes: Mapping[str, Value]) -> Iterator[Splice]:
    entry = _entry(root, name)
    for key, wish in wishes.items():
        item = _effective(root, name, key)
        if (item.value if item else None) == wish:
            continue
        if item and any(item is value for _, value in entry.pairs):
            yield _innermost(text, item, wish)
        else:
            yield addition(text, entry, key, wish)


def _innermost(text: str, item: Item, wish: Value) -> Splice:
    """Replaces as little as is the entry's own: mostly one alias."""
    for part, its_wish in _parts(item, wish) or ():
        if part.value != its_wish and part in item.children:
            return _innermost(text, part, its_wish)
    return replacement(text, item, wish)
