"""Reads a rule's manual page out of its docstring."""

import inspect
import re
import textwrap
from typing import Any, NamedTuple

from gfxmatrix.check.rule import Rule

# In a docstring, an example's other top-level keys are builds.
_SETTINGS = ("#", "project:", "release:", "ci:", "docker:", "cache:", "defaults:")


class Page(NamedTuple):
    summary: str
    details: str
    bad: str
    good: str


def page(rule: Rule[Any]) -> Page:
    """The examples come back as whole matrix files."""
    text, bad, good = re.split(r"^(?:Bad|Good):\n", inspect.getdoc(rule.run) or "", flags=re.MULTILINE)
    summary, _, details = text.strip().partition("\n\n")
    return Page(summary, details, _as_matrix(bad), _as_matrix(good))


def _as_matrix(example: str) -> str:
    lines = textwrap.dedent(example).splitlines()
    settings = [line for line in lines if line.startswith(_SETTINGS)]
    if not any(line.startswith("project:") for line in settings):
        settings.insert(0, "project: {preset: llama.cpp}")
    builds = [f"  {line}" for line in lines if not line.startswith(_SETTINGS)]
    return "\n".join(["schema: 1", *settings, "builds:", *builds]) + "\n"
