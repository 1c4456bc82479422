"""gfxmatrix validate"""

from pathlib import Path

import click

from gfxmatrix.cli.matrix_input import (
    check_file,
    echo_findings,
    echo_json,
    fails,
    format_option,
    matrix_argument,
    strict_option,
)
from gfxmatrix.report.text import counted, tally


@click.command("validate")
@matrix_argument
@format_option("text", "json")
@strict_option
def command(matrix: Path | None, output_format: str, strict: bool) -> None:
    """Report everything in a matrix that cannot work.

    Each finding points at the value, cites its source and offers the nearest combination that does work.
    """
    path, resolved, findings = check_file(matrix)
    if output_format == "json":
        echo_json(findings)
    else:
        echo_findings(findings, err=False)
        builds = f"{counted(len(resolved.builds), 'build')}, " if resolved and not fails(findings, False) else ""
        click.echo(f"{path.as_posix()}: {builds}{tally(findings)}")
    raise SystemExit(int(fails(findings, strict)))
