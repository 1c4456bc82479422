from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rocm_label, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.model.spelling import nearest
from gfxmatrix.resolve.setup import Setup


@rule("unknown-target", Severity.ERROR)
def unknown_target(setup: Setup) -> Iterator[Problem]:
    """No catalogued compiler knows this gfx name.

    It is a warning when the ROCm is newer than the catalogue, or is not known, since that compiler may know it.
    A real new target can be added under `catalog.targets`.

    Bad:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1111]}
    Good:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1101]}
    """
    newer = setup.rocm_known and setup.catalog.is_newer(setup.rocm)
    for target in setup.build.targets:
        if target.processor not in setup.catalog.targets:
            match = nearest(
                target.processor, [t.name for t in setup.catalog.targets.values() if t.families or t.generic]
            )
            help = "add it under `catalog.targets` if it is a new GPU"
            yield Problem(
                f"no catalogued compiler knows {target}" + (f", though ROCm {setup.rocm} may" if newer else ""),
                Label(target.span, "unknown target"),
                (rocm_label(setup),) if newer else (),
                setup.catalog.targets["gfx1100"].cite(),
                target,
                help=f"did you mean {match}? If not, {help}" if match else help,
                severity=Severity.WARNING if newer or not setup.rocm_known else None,
                by_hand=f"did you mean {match}?" if match else "`gfxmatrix gpu NAME` gives a GPU's gfx name",
            )
