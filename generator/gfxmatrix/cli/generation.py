"""What the commands that write share: from a valid matrix to the changes that its files need."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import click

from gfxmatrix.cli.main import CannotRun
from gfxmatrix.model.finding import Finding, Label, Severity
from gfxmatrix.model.plan import SCHEMA_FILE
from gfxmatrix.read_matrix.schema import matrix_schema
from gfxmatrix.render.files import render_files
from gfxmatrix.report.changes import refusal, summary
from gfxmatrix.report.text import printable
from gfxmatrix.resolve.resolved import Resolved
from gfxmatrix.write.changes import Change, plan_changes
from gfxmatrix.write.transaction import commit

MAX_WORKFLOW_BYTES = 500 * 1000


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


def unforced_changes(resolved: Resolved, matrix: Path) -> tuple[list[Change], list[Finding]]:
    """For commands that have no --force: a file that is in the way is an error."""
    changes, findings = needed_changes(resolved, matrix, Path())
    refusals = [refusal(change, resolved.plan) for change in changes if change.obstacle]
    forced = "run `gfxmatrix generate --force` first"
    return changes, findings + [replace(f, help=f.help.replace("pass --force", forced)) for f in refusals]


def apply(changes: Sequence[Change], root: Path) -> None:
    try:
        commit(root, {change.path: change.new for change in changes})
    except OSError as error:
        raise CannotRun(f"could not write {error.filename}: {error.strerror}. No file was changed.") from None


def echo_summary(changes: Sequence[Change], resolved: Resolved) -> None:
    click.echo("\n".join(summary(changes, resolved.plan.helper.value)) or "The generated files are up to date.")
