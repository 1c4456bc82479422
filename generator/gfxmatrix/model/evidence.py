"""How well a fact is established."""

from typing import NamedTuple

UNCONFIRMED = "unconfirmed"
# A fact from a matrix's own `catalog:` section. Its author vouches for it.
DECLARED = "declared"


class Citation(NamedTuple):
    """`evidence` is V (primary source), T (tested), R (reported), D (deduced), declared or unconfirmed."""

    evidence: str
    source: str

    @property
    def strong(self) -> bool:
        """Whether an error may rest on it."""
        return self.evidence in ("V", "T", DECLARED)

    def weakened(self, evidence: str = "D") -> "Citation":
        return Citation(evidence, self.source)

    def and_also(self, premise: "Citation") -> "Citation":
        """A conclusion is no stronger than the other fact that it needs."""
        return self if premise.strong or not self.strong else self.weakened(premise.evidence)
