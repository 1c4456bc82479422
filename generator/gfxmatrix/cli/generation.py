"""What the commands that write share: from a valid matrix to the changes that its files need."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import click

from gfxmatrix import __version__
from gfxmatrix.cli.writing import write_files
from gfxmatrix.model.finding import Finding, Label, Severity
from gfxmatrix.model.plan import SCHEMA_FILE, Plan
from gfxmatrix.read_matrix.schema import matrix_schema
from gfxmatrix.render.files import render_files
from gfxmatrix.report.changes import drift, refusal, summary
from gfxmatrix.report.text import printable
from gfxmatrix.resolve.resolved import Resolved
from gfxmatrix.write.changes import Change, Obstacle, plan_changes

MAX_WORKFLOW_BYTES = 500 * 1000
FORCEABLE = (Obstacle.FOREIGN, Obstacle.EDITED, Obstacle.OTHER_MATRIX)


def needed_changes(resolved: Resolved, matrix: Path, root: Path) -> tuple[list[Change], list[Finding]]:
    """The findings are what only the rendered text can show."""
    plan = resolved.plan
    place, top = matrix.parent.resolve() / matrix.name, root.resolve()
    inside = place.is_relative_to(top)
    # A path outside the project would put this machine's layout into the output.
    name = printable(place.relative_to(top).as_posix() if inside else matrix.name)
    bodies = render_files(resolved, name)
    if plan.wants_schema and inside:
        bodies[PurePosixPath(name).with_name(SCHEMA_FILE).as_posix()] = json.dumps(matrix_schema(), indent=2) + "\n"
    catalog = resolved.project.catalog
    limits = catalog.problems["github-limits"].cite().source
    findings = [
        Finding(
            "workflow-too-large",
            Severity.ERROR,
            f"{path} would be {len(body.encode()) // 1000} KB, and GitHub does not run a workflow over 500 KB",
            Label(plan.builds_span),
            help="builds with the same steps share a job, so give more of them the same options, hooks and runner",
            source=limits,
        )
        for path, body in bodies.items()
        if path.endswith((".yml", ".yaml")) and len(body.encode()) > MAX_WORKFLOW_BYTES
    ]
    if inside and name in bodies:
        message = f"{name} is the matrix, and would also be generated"
        findings.append(
            Finding("name-collision", Severity.ERROR, message, Label(plan.builds_span), help="choose another path")
        )
    default_pins = {action: entry.commit for action, entry in catalog.actions.items() if action not in plan.pins}
    return plan_changes(root, name, bodies, default_pins), findings


def reviewed_changes(
    resolved: Resolved, matrix: Path, root: Path, *, check: bool, force: bool = False
) -> tuple[list[Change], list[Finding]]:
    """The changes, with a finding for each that is refused, and when checking for each that is needed."""
    changes, problems = needed_changes(resolved, matrix, root)
    changes = [] if problems else changes
    return changes, problems + _other_tool(resolved.plan) + _about_files(changes, resolved.plan, check, force)


def _about_files(changes: list[Change], plan: Plan, check: bool, force: bool) -> list[Finding]:
    refused = [change for change in changes if change.obstacle and not (force and change.obstacle in FORCEABLE)]
    drifted = [change for change in changes if check and change not in refused]
    # The helper's many files go stale together, and one finding says enough.
    in_helper = [change for change in drifted if change.path.startswith(f"{plan.helper.value}/")]
    return [refusal(change, plan) for change in refused] + [drift(c) for c in drifted if c not in in_helper[1:]]


def _other_tool(plan: Plan) -> list[Finding]:
    wanted = plan.tool_version
    if wanted is None or wanted.value == __version__:
        return []
    message = f"the matrix is kept with gfxmatrix {wanted.value}, and this is {__version__}"
    help = f"use {wanted.value}, or set `tool.version` to {__version__} and generate"
    return [Finding("tool-version", Severity.WARNING, message, Label(wanted.span), (), help, "docs/matrix.md#tool")]


def unforced_changes(resolved: Resolved, matrix: Path) -> tuple[list[Change], list[Finding]]:
    """For commands that have no --force: a file that is in the way is an error."""
    changes, findings = needed_changes(resolved, matrix, Path())
    refusals = [refusal(change, resolved.plan) for change in changes if change.obstacle]
    forced = "run `gfxmatrix generate --force` first"
    return changes, findings + [replace(f, help=f.help.replace("pass --force", forced)) for f in refusals]


def apply(changes: Sequence[Change], root: Path) -> None:
    write_files(root, {change.path: change.new for change in changes})


def echo_summary(changes: Sequence[Change], resolved: Resolved) -> None:
    click.echo("\n".join(summary(changes, resolved.plan.helper.value)) or "The generated files are up to date.")


def echo_left_out(plan: Plan) -> None:
    if plan.tool_source is None and (plan.lint.enabled or plan.bump.enabled):
        click.echo("\nThe lint and bump workflows are left out: set `tool.source` to where pip finds gfxmatrix.")
