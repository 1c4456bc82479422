from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.resolve.setup import Setup

_HOSTED_MINUTES = 6 * 60
_SELF_HOSTED_MINUTES = 5 * 24 * 60


@rule("job-timeout", Severity.ERROR)
def job_timeout(setup: Setup) -> Iterator[Problem]:
    """GitHub stops a job after 6 hours on its own runners and after 5 days on yours, whatever `timeout` says.

    Bad:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100], timeout: 361}
    Good:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100], timeout: 360}
    """
    timeout, limit = setup.build.timeout, _HOSTED_MINUTES if setup.hosted else _SELF_HOSTED_MINUTES
    if timeout and timeout.value > limit:
        yield Problem(
            f"GitHub stops this job after {limit} minutes, not {timeout.value}",
            Label(timeout.span),
            cite=setup.catalog.problems["github-limits"].cite(),
            help=f"use `timeout: {limit}`, and make `targets` a mapping of groups to build them in parallel",
        )
