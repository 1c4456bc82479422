"""Keeps the action pins that were changed in the generated files, as Dependabot changes them."""

import re
from collections.abc import Iterable, Mapping

from gfxmatrix.model.lock import COMMIT
from gfxmatrix.write.header import USES


def _repository(match: re.Match[str]) -> str:
    return "/".join(match["action"].split()[-1].split("/")[:2])


def _pin(match: re.Match[str]) -> str:
    return match["ref"] + (match["version"] or "")


class PinAdopter:
    def __init__(self, defaults: Mapping[str, str], existing: Iterable[str], fresh: Iterable[str]) -> None:
        """`defaults` has the commit of each action whose pin the matrix leaves to us."""
        self._defaults = defaults
        self._rendered = {(_repository(m), m["ref"]) for body in fresh if "uses:" in body for m in USES.finditer(body)}
        self._anywhere = {name: pin for body in existing for name, pin in self._changed(body).items()}

    def _changed(self, body: str) -> dict[str, str]:
        """A ref that today's output has too is ours or belongs to a user's own step, and is no change."""
        matches = list(USES.finditer(body)) if "uses:" in body else []
        # Beside our own pin, a tag or a quoted ref is a user's former step: Dependabot turns a commit into a commit.
        kept = {_repository(m) for m in matches if self._is_default(m)}
        changed = (m for m in matches if (_repository(m), m["ref"]) not in self._rendered)
        return {
            _repository(m): _pin(m) for m in changed if _repository(m) not in kept or re.fullmatch(COMMIT, m["ref"])
        }

    def _is_default(self, match: re.Match[str]) -> bool:
        return self._defaults.get(_repository(match)) == match["ref"]

    def adopt(self, fresh: str, existing: str | None) -> str:
        if "uses:" not in fresh:
            return fresh
        before = list(USES.finditer(existing or ""))
        if existing is not None and [m["action"] for m in before] == [m["action"] for m in USES.finditer(fresh)]:
            # The same steps in the same order: each keeps its own pin, even if only some were changed.
            olds = iter(before)
            return USES.sub(lambda new: next(olds)[0] if self._is_default(new) else (next(olds) and new[0]), fresh)
        pins = self._anywhere | self._changed(existing or "")

        def pinned(new: re.Match[str]) -> str:
            pin = pins.get(_repository(new)) if self._is_default(new) else None
            return f"{new['action']}@{pin}" if pin else new[0]

        return USES.sub(pinned, fresh)
