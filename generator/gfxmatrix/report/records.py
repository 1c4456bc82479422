"""Findings as the JSON output has them."""

import json
from collections.abc import Iterable

from gfxmatrix.model.finding import Finding
from gfxmatrix.model.source import Span
from gfxmatrix.report.text import in_order


def finding_records(findings: Iterable[Finding]) -> list[dict[str, object]]:
    return [
        {
            "rule": finding.rule,
            "severity": finding.severity.value,
            **_place(finding.at.span),
            "message": finding.message,
            "help": finding.help,
            "source": finding.source,
            "related": [{**_place(label.span), "message": label.text} for label in finding.related],
            "fix": finding.fix and {**_place(finding.fix.span), "replacement": finding.fix.replacement},
        }
        for finding in in_order(findings)
    ]


def _place(span: Span) -> dict[str, object]:
    return {"path": span.file.path, "line": span.line, "column": span.column, "end_column": span.end}


def json_text(record: object) -> str:
    """Spells `##` in another way, since CI runners obey `##[name]` anywhere in a line that is printed."""
    return json.dumps(record, indent=2).replace("##", "\\u0023\\u0023")
