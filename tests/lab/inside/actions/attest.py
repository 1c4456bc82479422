"""actions/attest. It signs nothing, and records the subjects."""

from tests.lab.inside import state
from tests.lab.inside.actions import toolkit
from tests.lab.inside.layout import Layout


def attest(layout: Layout) -> None:
    checksums, digest = toolkit.text("subject-checksums"), toolkit.text("subject-digest")
    if bool(checksums) == bool(digest):
        raise SystemExit("Exactly one of subject-digest and subject-checksums must be provided")
    if digest:
        subjects = {toolkit.text("subject-name", required=True): digest}
    else:
        rows = (line.split(maxsplit=1) for line in toolkit.absolute(checksums).read_text().splitlines())
        subjects = {name.lstrip("*"): f"sha256:{value}" for value, name in rows}
    with state.opened(layout) as remembered:
        remembered["attestations"] += subjects.items()
