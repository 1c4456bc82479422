"""What the commands that take a matrix share: reading it, checking it and reporting on it."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from gfxmatrix.catalog.presets import load_preset
from gfxmatrix.check.validate import validate
from gfxmatrix.cli.checkout import read_option_files
from gfxmatrix.cli.main import CannotRun
from gfxmatrix.model.finding import Finding, Severity, has_errors
from gfxmatrix.read_matrix.load import MAX_BYTES, load_matrix
from gfxmatrix.report.records import finding_records
from gfxmatrix.report.text import findings_text, tally
from gfxmatrix.resolve.resolved import Resolved

DEFAULT_MATRIX = Path(".github/gfxmatrix.yaml")
matrix_argument = click.argument("matrix", required=False, type=click.Path(dir_okay=False, path_type=Path))
strict_option = click.option("--strict", is_flag=True, help="Treat warnings as errors.")


def format_option(*formats: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    choice = click.Choice(formats, case_sensitive=False)
    return click.option(
        "--format", "output_format", type=choice, default=formats[0], show_default=True, help="How to print."
    )


class Checked(NamedTuple):
    """`resolved` is None when the file could not be read far enough to have builds."""

    path: Path
    resolved: Resolved | None
    findings: list[Finding]


def check_file(matrix: Path | None, root: Path = Path()) -> Checked:
    path = matrix or DEFAULT_MATRIX
    if matrix is None and not path.exists():
        path = path.with_suffix(".yml")
        if not path.exists():
            raise CannotRun(f"there is no {DEFAULT_MATRIX.as_posix()}. Run `gfxmatrix init`, or name a matrix file.")
    with path.open("rb") as file:
        return check_content(path, file.read(MAX_BYTES + 1), root)


def check_content(path: Path, content: bytes, root: Path = Path()) -> Checked:
    plan, catalog, findings = load_matrix(path.as_posix(), content)
    if plan is None:
        return Checked(path, None, findings)
    project = plan.project
    checkout = (
        {} if project.repository else read_option_files(root / project.directory, load_preset(project.preset.value))
    )
    resolved, found = validate(plan, catalog, checkout)
    if has_errors(findings):
        # With builds missing, what seems unused may only belong to one of them.
        found = [finding for finding in found if finding.rule not in ("unused-waiver", "target-not-built")]
    return Checked(path, resolved, findings + found)


def fails(findings: Sequence[Finding], strict: bool) -> bool:
    return has_errors(findings) or (strict and any(finding.severity is Severity.WARNING for finding in findings))


def echo_findings(findings: Sequence[Finding], *, err: bool) -> None:
    if findings:
        click.echo(findings_text(findings), err=err)


def echo_json(findings: Sequence[Finding], **more: object) -> None:
    click.echo(json.dumps({**more, "findings": finding_records(findings)}, indent=2))


def require_valid(checked: Checked, strict: bool, consequence: str) -> Resolved:
    """Prints the findings to standard error, and exits unless the matrix can be used."""
    echo_findings(checked.findings, err=True)
    if checked.resolved is None or fails(checked.findings, strict):
        click.echo(f"{checked.path.as_posix()}: {tally(checked.findings)}; {consequence}", err=True)
        raise SystemExit(1)
    return checked.resolved
