"""The `uses:` values of the published actions."""

import re

from gfxmatrix.model.plan import Pin
from gfxmatrix.render.quoting import Quoted, bare
from gfxmatrix.resolve.resolved import Resolved

_SUB_ACTIONS = {"actions/cache": ("/restore", "/save")}


def pinned_actions(resolved: Resolved) -> dict[str, Quoted]:
    """By names such as `checkout` and `cache_restore`. The matrix's own pins win."""
    defaults = {name: Pin(name, a.commit, a.version) for name, a in resolved.project.catalog.actions.items()}
    return {
        re.sub(r"\W", "_", name.partition("/")[2] + path): Quoted(
            bare(f"{pin.repository}{path}@{pin.commit}") + (f" # {bare(pin.version)}" if pin.version else "")
        )
        for name, pin in (defaults | dict(resolved.plan.pins)).items()
        for path in _SUB_ACTIONS.get(name, ("",))
    }
