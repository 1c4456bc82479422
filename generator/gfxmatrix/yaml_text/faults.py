"""Collects what is wrong with a YAML file's form, so that one run reports all of it."""

from gfxmatrix.model.finding import Finding, Label, Severity
from gfxmatrix.model.source import Span

REFERENCE = "docs/matrix.md"
MAX_FAULTS = 300


class UnreadableError(Exception):
    """Reading cannot go on. The reason is already among the faults."""


class Faults:
    def __init__(self) -> None:
        self._found: dict[Finding, None] = {}

    def __bool__(self) -> bool:
        return any(finding.severity is Severity.ERROR for finding in self._found)

    @property
    def findings(self) -> list[Finding]:
        return list(self._found)

    def add(
        self,
        span: Span,
        message: str,
        help: str = "",
        *,
        rule: str = "matrix-format",
        related: tuple[Label, ...] = (),
        severity: Severity = Severity.ERROR,
    ) -> None:
        # An anchor or a default is read once per build that uses it, but is one mistake.
        self._found[Finding(rule, severity, message, Label(span), related, help, REFERENCE)] = None
        if len(self._found) == MAX_FAULTS:
            raise self.stop(span, f"reading stops after {MAX_FAULTS} mistakes", rule="input-limit")

    def stop(self, span: Span, message: str, help: str = "", *, rule: str = "matrix-format") -> UnreadableError:
        self.add(span, message, help, rule=rule)
        return UnreadableError()
