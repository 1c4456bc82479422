"""actions/attest. It signs nothing, and records the subjects."""

import hashlib

from tests.lab.inside import state
from tests.lab.inside.actions import toolkit
from tests.lab.inside.layout import Layout


def attest(layout: Layout) -> None:
    paths, checksums, digest = (toolkit.text(f"subject-{kind}") for kind in ("path", "checksums", "digest"))
    if sum(map(bool, (paths, checksums, digest))) != 1:
        raise SystemExit("Exactly one of subject-path, subject-digest and subject-checksums must be provided")
    if digest:
        subjects = {toolkit.text("subject-name", required=True): digest}
    elif checksums:
        rows = (line.split(maxsplit=1) for line in toolkit.absolute(checksums).read_text().splitlines())
        subjects = {name.lstrip("*"): f"sha256:{value}" for value, name in rows}
    else:
        patterns = [part.strip() for line in toolkit.lines("subject-path") for part in line.split(",")]
        files = [path for path in toolkit.matching(patterns) if path.is_file()]
        subjects = {file.name: f"sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}" for file in files}
    if not subjects:
        raise SystemExit(f"Could not find subject at path {paths or checksums}")
    with state.opened(layout) as remembered:
        remembered["attestations"] += subjects.items()
        toolkit.set_output("attestation-id", str(state.new_id(remembered)))
