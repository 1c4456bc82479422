"""actions/upload-artifact and download-artifact. As on GitHub, modes and links do not survive."""

import os
import re
import shutil
from pathlib import Path

from tests.lab.inside.actions import toolkit
from tests.lab.inside.layout import Layout


def upload(layout: Layout) -> None:
    """Knows one folder as the path, or without `archive` one file. Hidden files are left out."""
    name, root = toolkit.text("name", "artifact"), toolkit.absolute(toolkit.text("path", required=True))
    files = [path for path in root.rglob("*") if path.is_file() and "/." not in f"/{path.relative_to(root)}"]
    raw = toolkit.text("archive", "true") == "false"
    if raw:
        files, root = [root] * root.is_file(), root.parent
    if not files and toolkit.text("if-no-files-found") == "error":
        raise SystemExit(f"No files were found with the provided path: {root}")
    if re.search(r'["*:<>?|/\\\r\n]', name):
        raise SystemExit(f"The artifact name is not valid: {name}")
    if toolkit.is_on("overwrite"):
        shutil.rmtree(_store(layout) / name, ignore_errors=True)
    folder = _store(layout) / (files[0].name if raw else name)
    if folder.exists():
        raise SystemExit(f"(409) Conflict: an artifact named {folder.name} already exists on the workflow run")
    for file in files:
        copy = folder / file.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    print(f"Artifact {name} has been uploaded, with {len(files)} files")


def download(layout: Layout) -> None:
    name, destination = toolkit.text("name"), toolkit.absolute(toolkit.text("path", "."))
    pattern = name or toolkit.text("pattern", "*")
    patterns = pattern[1:-1].split(",") if re.fullmatch("{.*,.*}", pattern) else [pattern]
    artifacts = sorted(path for each in patterns if each for path in _store(layout).glob(each))
    if name and not artifacts:
        raise SystemExit(f"Unable to download artifact(s): Artifact not found for name: {name}")
    for artifact in artifacts:
        # A lone match gets no folder of its own either.
        folder = destination if len(artifacts) == 1 or toolkit.is_on("merge-multiple") else destination / artifact.name
        raw, keeps_zip = artifact / artifact.name, toolkit.is_on("skip-decompress")
        if keeps_zip and not raw.exists():
            shutil.make_archive(str(folder / artifact.name), "zip", artifact)
        elif not keeps_zip and raw.exists() and raw.suffix == ".zip":
            shutil.unpack_archive(raw, folder)
        else:
            shutil.copytree(artifact, folder, dirs_exist_ok=True)
    print(f"Total of {len(artifacts)} artifact(s) downloaded")


def _store(layout: Layout) -> Path:
    return layout.artifacts(os.environ["GITHUB_RUN_ID"])
