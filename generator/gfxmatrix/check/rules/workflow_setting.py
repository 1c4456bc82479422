import re
from collections.abc import Iterator

from gfxmatrix.check.rule import (
    Problem,
    Whole,
    matrix_rule,
)
from gfxmatrix.model.finding import Label, Severity


@matrix_rule("workflow-setting", Severity.ERROR)
def workflow_setting(whole: Whole) -> Iterator[Problem]:
    """A workflow's settings cannot work.

    GitHub runs only .yml and .yaml files directly in .github/workflows; another place draws a warning.

    Bad:
        release: {tag: source-ref}
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100]}
    Good:
        release: {tag: commit-count}
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100]}
    """
    plan, catalog = whole.resolved.plan, whole.resolved.project.catalog
    for path in (plan.release.path, plan.ci.path, plan.docker.workflow):
        if not re.fullmatch(r"\.github/workflows/[^/]+\.ya?ml", path.value):
            help = "use a .yml file directly in .github/workflows"
            yield Problem(f"GitHub will not run {path.value}", Label(path.span), help=help, severity=Severity.WARNING)
    if plan.release.tag.kind == "source-ref" and not plan.project.ref:
        help = "set `project.repository` and `project.ref`, or use another tag scheme"
        yield Problem(
            "`source-ref` takes the tag from `project.ref`, which is not set", Label(plan.release.span), help=help
        )
    if plan.helper.value == ".":
        yield Problem("the helper needs a folder of its own", Label(plan.helper.span), help="use .gfxmatrix")
    labels = plan.control_runner
    runner = catalog.runners.get(labels.value[0].lower())
    if runner and (runner.platform == "windows" or runner.status == "retired"):
        message = f"the jobs that compile nothing cannot run on {runner.name}"
        yield Problem(message, Label(labels.span), cite=runner.cite(), help="use ubuntu-24.04")
