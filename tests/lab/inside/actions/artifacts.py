"""actions/upload-artifact and download-artifact. As on GitHub, modes and links do not survive."""

import os
import re
import shutil
from pathlib import Path

from tests.lab.inside.actions import toolkit
from tests.lab.inside.layout import Layout


def upload(layout: Layout) -> None:
    """Knows one folder as the path. Hidden files are left out."""
    name, root = toolkit.text("name", "artifact"), toolkit.absolute(toolkit.text("path", required=True))
    files = [path for path in root.rglob("*") if path.is_file() and "/." not in f"/{path.relative_to(root)}"]
    if not files and toolkit.text("if-no-files-found") == "error":
        raise SystemExit(f"No files were found with the provided path: {root}")
    if re.search(r'["*:<>?|/\\\r\n]', name):
        raise SystemExit(f"The artifact name is not valid: {name}")
    folder = _store(layout) / name
    if folder.exists() and not toolkit.is_on("overwrite"):
        raise SystemExit(f"(409) Conflict: an artifact named {name} already exists on the workflow run")
    shutil.rmtree(folder, ignore_errors=True)
    for file in files:
        copy = folder / file.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    print(f"Artifact {name} has been uploaded, with {len(files)} files")


def download(layout: Layout) -> None:
    name, destination = toolkit.text("name"), toolkit.absolute(toolkit.text("path", "."))
    artifacts = sorted(_store(layout).glob(name or toolkit.text("pattern", "*")))
    if name and not artifacts:
        raise SystemExit(f"Unable to download artifact(s): Artifact not found for name: {name}")
    for artifact in artifacts:
        # A lone match gets no folder of its own either.
        folder = destination if len(artifacts) == 1 or toolkit.is_on("merge-multiple") else destination / artifact.name
        shutil.copytree(artifact, folder, dirs_exist_ok=True)
    print(f"Total of {len(artifacts)} artifact(s) downloaded")


def _store(layout: Layout) -> Path:
    return layout.artifacts(os.environ["GITHUB_RUN_ID"])
