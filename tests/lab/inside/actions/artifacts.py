"""actions/upload-artifact and download-artifact. As on GitHub, modes and links do not survive."""

import fnmatch
import os
import re
import shutil
import zipfile
from pathlib import Path

from tests.lab.inside import state
from tests.lab.inside.actions import toolkit
from tests.lab.inside.layout import Layout


def upload(layout: Layout) -> None:
    patterns = toolkit.lines("path", required=True)
    root = Path(os.path.commonpath([_search_root(each) for each in patterns if not each.startswith("!")]))
    files = [
        path
        for path in toolkit.matching(patterns)
        if path.is_file() and (toolkit.is_on("include-hidden-files") or "/." not in f"/{path.relative_to(root.parent)}")
    ]
    if not files:
        message = f"No files were found with the provided path: {' '.join(patterns)}"
        if toolkit.text("if-no-files-found") == "error":
            raise SystemExit(message)
        print(f"::warning::{message}")
        return
    zipped = toolkit.is_on("archive", default=True)
    if not zipped and len(files) > 1:
        raise SystemExit(f"When 'archive' is false, only a single file can be uploaded. Found {len(files)}.")
    name = toolkit.text("name", "artifact") if zipped else files[0].name
    if re.search(r'["*:<>?|/\\\r\n]', name):
        raise SystemExit(f"The artifact name is not valid: {name}")
    if root.is_file() or not zipped:
        root = files[0].parent

    with state.opened(layout) as remembered:
        folder = _store(layout) / name
        if folder.exists() and not toolkit.is_on("overwrite"):
            raise SystemExit(f"(409) Conflict: an artifact named {name} already exists on the workflow run")
        shutil.rmtree(folder, ignore_errors=True)
        for file in files:
            copy = folder / file.relative_to(root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        remembered.setdefault("zipped", {})[str(folder)] = zipped
        toolkit.set_output("artifact-id", str(state.new_id(remembered)))
    print(f"Artifact {name} has been uploaded, with {len(files)} files")


def download(layout: Layout) -> None:
    name, destination = toolkit.text("name"), toolkit.absolute(toolkit.text("path", "."))
    patterns = _expand_braces(toolkit.text("pattern", "*"))
    artifacts = [
        folder
        for folder in sorted(_store(layout).glob("*"))
        if (folder.name == name if name else any(fnmatch.fnmatchcase(folder.name, each) for each in patterns))
    ]
    if name and not artifacts:
        raise SystemExit(f"Unable to download artifact(s): Artifact not found for name: {name}")
    with state.opened(layout) as remembered:
        zipped = remembered.get("zipped", {})
    for artifact in artifacts:
        # A lone match gets no folder of its own either.
        folder = destination if len(artifacts) == 1 or toolkit.is_on("merge-multiple") else destination / artifact.name
        folder.mkdir(parents=True, exist_ok=True)
        if zipped[str(artifact)] and toolkit.is_on("skip-decompress"):
            shutil.make_archive(str(folder / artifact.name), "zip", artifact)
        elif not zipped[str(artifact)] and artifact.suffix == ".zip" and not toolkit.is_on("skip-decompress"):
            with zipfile.ZipFile(artifact / artifact.name) as archive:
                archive.extractall(folder)
        else:
            shutil.copytree(artifact, folder, dirs_exist_ok=True)
    toolkit.set_output("download-path", str(destination))
    print(f"Total of {len(artifacts)} artifact(s) downloaded")


def _store(layout: Layout) -> Path:
    return layout.artifacts(os.environ["GITHUB_RUN_ID"])


def _search_root(pattern: str) -> Path:
    """The part of a pattern before its first wildcard."""
    return Path(re.sub(r"/[^/]*[*?\[].*", "", str(toolkit.absolute(pattern))))


def _expand_braces(pattern: str) -> list[str]:
    match = re.fullmatch(r"(.*?)\{([^{}]*,[^{}]*)\}(.*)", pattern)
    if not match:
        return [pattern]
    return [each for choice in match[2].split(",") for each in _expand_braces(match[1] + choice + match[3])]
