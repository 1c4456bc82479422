"""gfxmatrix generate"""

from pathlib import Path

import click

from gfxmatrix import __version__
from gfxmatrix.cli.findings_output import echo_findings, echo_json, fails
from gfxmatrix.cli.generation import apply, echo_summary, needed_changes
from gfxmatrix.cli.matrix_input import check_file, matrix_argument
from gfxmatrix.cli.options import format_option, strict_option
from gfxmatrix.model.finding import Finding, Label, Severity
from gfxmatrix.model.plan import Plan
from gfxmatrix.report.changes import diff, drift, refusal
from gfxmatrix.report.text import tally
from gfxmatrix.write.changes import Change, Obstacle

_FORCEABLE = (Obstacle.FOREIGN, Obstacle.EDITED, Obstacle.OTHER_MATRIX)
_LINES_OF_A_REFUSED_DIFF = 40


@click.command("generate")
@matrix_argument
@click.option("--check", is_flag=True, help="Write nothing. Print the diff, and exit 1 if there is one.")
@click.option("--force", is_flag=True, help="Also replace files that were edited, or that gfxmatrix did not write.")
@click.option(
    "-o",
    "--output",
    "root",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="The project's root, if it is not the current directory.",
)
@format_option("text", "json")
@strict_option
def command(matrix: Path | None, check: bool, force: bool, root: Path, output_format: str, strict: bool) -> None:
    """Write the workflows and Dockerfiles of a valid matrix.

    All files are written, or none. A file that gfxmatrix did not write, or that was edited since, is left alone.
    """
    path, resolved, findings = check_file(matrix, root)
    changes: list[Change] = []
    if resolved and not fails(findings, strict):
        changes, problems = needed_changes(resolved, path, root)
        changes = [] if problems else changes
        findings += problems + _other_tool(resolved.plan) + _about_files(changes, resolved.plan, check, force)
    failed = fails(findings, strict)
    if not failed and not check:
        apply(changes, root)
    if output_format == "json":
        echo_json(findings, changed=[change.path for change in changes if check or not failed])
        raise SystemExit(int(failed))
    for change in changes:
        if check and change.obstacle is None:
            click.echo(diff(change))
        elif change.obstacle in _FORCEABLE and (check or not force):
            click.echo(diff(change, None if check else _LINES_OF_A_REFUSED_DIFF))
    echo_findings(findings, err=True)
    if failed or resolved is None:
        click.echo(f"{path.as_posix()}: {tally(findings)}; no file was changed", err=True)
        raise SystemExit(1)
    echo_summary(changes, resolved)


def _about_files(changes: list[Change], plan: Plan, check: bool, force: bool) -> list[Finding]:
    refused = [change for change in changes if change.obstacle and not (force and change.obstacle in _FORCEABLE)]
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
