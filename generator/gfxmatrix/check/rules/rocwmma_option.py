from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, os_label, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.resolve.setup import Setup


@rule("rocwmma-option", Severity.ERROR)
def rocwmma_option(setup: Setup) -> Iterator[Problem]:
    """rocWMMA is asked for, but this source no longer, or not yet, has the option, and would silently ignore it.

    llama.cpp has it from b4819 to b10114. For a fork that kept it, set `project.version` to the revision that it
    was forked from, or waive the rule.

    Bad:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", rocwmma: sdk, targets: [gfx1100]}
    Good:
        project: {preset: llama.cpp, version: b9000}
        linux: {os: ubuntu-24.04, rocm: "7.2.1", rocwmma: sdk, targets: [gfx1100]}
    """
    if not setup.uses_rocwmma:
        return
    project = setup.project
    at = Label(setup.build.rocwmma.span, "would be ignored")
    for condition in setup.preset.supports["rocwmma"]:
        answer = setup.holds([condition])
        if answer:
            continue
        feature = setup.preset.features.get(condition)
        if feature is None:
            message = f"{setup.preset.name} has no rocWMMA option on {setup.platform.title()}"
            yield Problem(message, at, (os_label(setup),), vary=("no-rocwmma",))
            return
        last = feature.until or feature.unsure_until
        span = f"from {feature.since}" + (f" and before {last}" if last else "")
        yield Problem(
            f"{project.title} {'may have' if answer is None else 'has'} no rocWMMA option: it exists {span}",
            at,
            (project.label,),
            project.cite(condition),
            vary=("no-rocwmma",),
            help="correct `project.version` if the source is within that span",
        )
