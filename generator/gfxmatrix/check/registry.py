"""Finds the rules: adding one is adding a file to rules/."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from gfxmatrix.check import rules
from gfxmatrix.check.rule import Rule


@cache
def all_rules() -> dict[str, Rule[Any]]:
    found = {}
    for module in pkgutil.iter_modules(rules.__path__):
        rule = getattr(importlib.import_module(f"{rules.__name__}.{module.name}"), module.name)
        found[rule.id] = rule
    return found
