"""How a command prints its findings, and whether they fail it."""

from collections.abc import Sequence

import click

from gfxmatrix.model.finding import Finding, Severity, has_errors
from gfxmatrix.report.records import finding_records, json_text
from gfxmatrix.report.text import findings_text


def fails(findings: Sequence[Finding], strict: bool) -> bool:
    return has_errors(findings) or (strict and any(finding.severity is Severity.WARNING for finding in findings))


def echo_findings(findings: Sequence[Finding], *, err: bool) -> None:
    if findings:
        click.echo(findings_text(findings), err=err)


def echo_json(findings: Sequence[Finding], **more: object) -> None:
    click.echo(json_text({**more, "findings": finding_records(findings)}))
