"""Compares a preset's option timeline with what a checkout's CMake files declare."""

import re
from collections.abc import Mapping

from gfxmatrix.catalog.presets import Preset

_OPTION = re.compile(r"^[ \t]*option[ \t]*\(\s*(\w+)", re.MULTILINE | re.IGNORECASE)


def contradictions(preset: Preset, features: Mapping[str, bool | None], checkout: Mapping[str, str]) -> list[str]:
    """The dated options on which the features and the checkout disagree.

    `checkout` maps the preset's option files to their text. An empty one is a submodule that is not checked out,
    and then an option's absence proves nothing.
    """
    declared = {name for text in checkout.values() for name in _OPTION.findall(text)}
    complete = bool(checkout) and all(checkout.values())
    return [
        name
        for name, feature in preset.features.items()
        if name.isupper() and (feature.since or feature.until) and features[name] is not None
        if features[name] != (name in declared) and (complete or name in declared)
    ]


def fitting_revisions(preset: Preset, checkout: Mapping[str, str]) -> list[str]:
    """The first and the last revision whose options agree with the checkout, or nothing."""
    dated = [feature for name, feature in preset.features.items() if name.isupper()]
    bounds = {preset.parse_revision(bound) for feature in dated for bound in (feature.since, feature.until) if bound}
    just_before = {(*bound[:-1], bound[-1] - 1) for bound in bounds if bound[-1]}
    candidates = sorted({*bounds, *just_before, preset.parse_revision(preset.revision["newest"])})
    fitting = [r for r in candidates if not contradictions(preset, preset.features_at(r), checkout)]
    return [preset.revision["spelling"].format(*revision) for revision in fitting[:1] + fitting[-1:]]
