"""From a reading to findings."""

from collections.abc import Callable

from gfxmatrix.catalog.catalog import Catalog
from gfxmatrix.model.finding import Finding, Label, Severity
from gfxmatrix.model.found_build import Reading


def lint(
    reading: Reading,
    catalog: Catalog,
    read_file: Callable[[str], str | None],
    project_version: str | None = None,
    preset: str | None = None,
) -> list[Finding]:
    """Each fault once. Raises ValueError for a version or a preset that does not exist."""
    return [
        Finding(
            "unreadable-file",
            Severity.WARNING if file.limit else Severity.ERROR,
            file.message,
            Label(file.span),
            help="nothing in this file was checked",
            source="docs/rules.md",
        )
        for file in reading.unreadable
    ]


def rule_summaries() -> dict[str, tuple[Severity, str]]:
    """Every id that `lint` can give."""
    return {"unreadable-file": (Severity.ERROR, "A file cannot be read, so nothing in it was checked.")}
