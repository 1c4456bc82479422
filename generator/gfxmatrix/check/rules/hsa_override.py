import re
from collections.abc import Iterator

from gfxmatrix.check.rule import (
    Problem,
    os_label,
    rule,
)
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.model.spelling import listed
from gfxmatrix.resolve.setup import Setup

_NAME = re.compile(r"HSA_OVERRIDE_GFX_VERSION(_[0-9]+)?")
_VALUE = re.compile(r"([0-9]{1,2})\.([0-9])\.([0-9]{1,2})")


@rule("hsa-override", Severity.ERROR)
def hsa_override(setup: Setup) -> Iterator[Problem]:
    """HSA_OVERRIDE_GFX_VERSION cannot work as it is set.

    It makes the runtime treat the GPU as another, which the program must be built for. Another generation crashes
    or resets the GPU. On Windows the variable has no effect, which is a warning.

    Bad:
        linux:
          {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100], env: {HSA_OVERRIDE_GFX_VERSION: 10.3.0}}
    Good:
        linux:
          {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1030], env: {HSA_OVERRIDE_GFX_VERSION: 10.3.0}}
    """
    build, problems = setup.build, setup.catalog.problems
    for variable in (*build.env, *build.dockerfile.env, *(build.gpu_test.env if build.gpu_test else ())):
        if not _NAME.fullmatch(variable.name):
            continue
        at, match = Label(variable.span), _VALUE.fullmatch(variable.value.strip())
        cite = problems["override-generation"].cite()
        if setup.windows:
            message, cite = f"{variable.name} has no effect on Windows", problems["override-windows"].cite()
            yield Problem(message, at, (os_label(setup),), cite, help="remove it", severity=Severity.WARNING)
        elif not variable.value:
            message = f"{variable.name} is set but empty, which is not major.minor.stepping"
            yield Problem(message, at, (), cite, help="remove it, or set it only when it has a value")
        elif match is None:
            yield Problem(f"{variable} is not major.minor.stepping", at, (), cite, help="write it like 10.3.0")
        else:
            donor = f"gfx{match[1]}{match[2]}{int(match[3]):x}"
            others = [name for name in setup.covered if _generation(name) != _generation(donor)]
            listing = tuple(Label(target.span, "the build's targets") for target in build.targets[:1])
            if others and variable.name == "HSA_OVERRIDE_GFX_VERSION":
                message = f"{variable} would run {listed(others, 'and')} as {donor}, which is another generation"
                # RDNA1 as RDNA2 is only reported to fail, and some people do run it.
                if donor.startswith("gfx103") and all(name.startswith("gfx101") for name in others):
                    cite = cite.weakened("R")
                yield Problem(message, at, listing, cite, help="remove it, or keep it to a build for that generation")
            elif donor not in setup.covered:
                message = f"{variable} makes the GPU run code for {donor}, which this build does not have"
                yield Problem(message, at, listing, cite.weakened(), help=f"add {donor} to the targets")


def _generation(processor: str) -> str:
    return processor[:-1] if processor.startswith(("gfx101", "gfx103")) else processor[:-2]
