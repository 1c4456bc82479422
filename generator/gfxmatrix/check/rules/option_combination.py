from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.resolve.arguments import arguments, is_true
from gfxmatrix.resolve.setup import Setup


@rule("option-combination", Severity.ERROR, yields_to=("option-conflict",))
def option_combination(setup: Setup) -> Iterator[Problem]:
    """These CMake options together stop ggml's configure step.

    Bad:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100], cmake: {BUILD_SHARED_LIBS: OFF}}
    Good:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100], cpu: avx2, cmake: {BUILD_SHARED_LIBS: OFF}}
    """
    names = {variable.name for variable in setup.variables}
    conflicts = [c for c in setup.preset.conflicts if not names.isdisjoint((*c.on, *c.off, *c.unless))]
    if not conflicts:
        return
    build = setup.build
    values = {a.name: is_true("".join(map(str, a.value))) for a in arguments(setup)}
    for conflict in conflicts:
        required = dict.fromkeys(conflict.on, True) | dict.fromkeys(conflict.off, False)
        if all(values.get(name) is on for name, on in required.items()) and not any(map(values.get, conflict.unless)):
            written = [variable for variable in setup.variables if variable.name in (*required, *conflict.unless)]
            by_cpu = len(written) < len(required)
            for variable in written[:1]:
                yield Problem(
                    f"{variable} stops the configure step: {conflict.message}",
                    Label(variable.name_span),
                    (Label((build.cpu or build.name).span, f"`cpu: {setup.cpu}` sets the rest"),) if by_cpu else (),
                    conflict.cite,
                    vary=("cpu",) if by_cpu else (),
                    help=f"remove {variable.name}",
                )
