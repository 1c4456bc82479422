"""gfxmatrix inspect"""

import json
from pathlib import Path

import click

from gfxmatrix.inspection import views
from gfxmatrix.inspection.contents import read_contents
from gfxmatrix.inspection.members import LimitError, Limits
from gfxmatrix.inspection.verdicts import Expectation, Verdicts
from gfxmatrix.model.finding import has_errors


class CouldNotInspect(click.ClickException):
    exit_code = 2


@click.command("inspect")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--expect", multiple=True, metavar="TARGETS", help="Fail unless it runs on these targets or products.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True)
def command(path: Path, expect: tuple[str, ...], strict: bool, output_format: str) -> None:
    """Say what a binary, folder or archive really holds.

    PATH is an ELF or PE file, an object, a folder, or a zip or tar archive. Nothing in it is run or loaded.

    \b
    Will this download run on my card?
      gfxmatrix inspect app.zip --expect "RX 7800 XT"
    """
    expected = _expectations(expect)
    if not (path.is_file() or path.is_dir()):
        raise CouldNotInspect(f"{path} is not a regular file or a folder")
    try:
        contents = read_contents(path, Limits())
    except (LimitError, OSError) as error:
        raise CouldNotInspect(f"could not inspect {path}: {error}") from error
    findings = Verdicts(str(path), contents, expected).findings()
    if output_format == "json":
        records = [
            {
                "rule": f.rule,
                "severity": f.severity,
                "path": str(path),
                "line": 1,
                "column": 1,
                "message": f.message,
                "help": f.help,
                "source": f.source,
            }
            for f in findings
        ]
        click.echo(json.dumps({**views.as_fields(contents), "findings": records}, indent=2))
    else:
        click.echo(views.as_text(contents))
        for f in findings:
            click.echo(f"{path}: {f.severity}[{f.rule}]: {f.message}")
    raise SystemExit(int(has_errors(findings) or (strict and any(f.severity == "warning" for f in findings))))


def _expectations(texts: tuple[str, ...]) -> list[Expectation]:
    if not texts:
        return []
    # Only --expect needs the catalogue.
    from gfxmatrix.inspection.expectations import UnknownGpuError, parse_expectations

    try:
        return parse_expectations(";".join(texts))
    except UnknownGpuError as error:
        raise click.BadParameter(str(error), param_hint="--expect") from error
