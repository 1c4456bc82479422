"""Findings as the JSON output has them."""

from collections.abc import Iterable

from gfxmatrix.model.finding import Finding, Label
from gfxmatrix.report.text import in_order


def finding_records(findings: Iterable[Finding]) -> list[dict[str, object]]:
    return [
        {
            "rule": finding.rule,
            "severity": finding.severity.value,
            **_place(finding.at),
            "message": finding.message,
            "help": finding.help,
            "source": finding.source,
            "related": [{**_place(label), "message": label.text} for label in finding.related],
        }
        for finding in in_order(findings)
    ]


def _place(label: Label) -> dict[str, object]:
    span = label.span
    return {"path": span.file.path, "line": span.line, "column": span.column, "end_column": span.end}
