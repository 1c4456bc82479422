"""actions/cache. Entries are immutable, belong to a ref, and match only the same list of paths on the same system."""

import hashlib
import os
import subprocess
from pathlib import Path

from tests.lab.inside import state
from tests.lab.inside.actions import toolkit
from tests.lab.inside.layout import DEFAULT_BRANCH, Layout


def restore(layout: Layout) -> None:
    keys = [_checked(key) for key in (toolkit.text("key", required=True), *toolkit.lines("restore-keys"))]
    with state.opened(layout) as remembered:
        entry = _best_match(remembered["caches"], keys)
    if not entry:
        print(f"Cache not found for input keys: {', '.join(keys)}")
        return
    _tar("--extract", "--file", _archive(layout, entry))
    toolkit.set_output("cache-hit", str(entry["key"] == keys[0]).lower())
    print(f"Cache restored from key: {entry['key']}")


def save(layout: Layout) -> None:
    """Failing to save is only a warning, as it is on GitHub."""
    identity = {"key": _checked(toolkit.text("key", required=True)), "ref": os.environ["GITHUB_REF"]}
    identity["version"] = _version()
    paths = toolkit.matching(toolkit.lines("path"))
    if not paths:
        print("::warning::Path Validation Error: the paths to cache do not exist, so no cache is being saved.")
        return
    with state.opened(layout) as remembered:
        if any(identity.items() <= entry.items() for entry in remembered["caches"]):
            print(f"::warning::Failed to save: Unable to reserve cache with key {identity['key']}")
            return
        entry = identity | {"id": state.new_id(remembered)}
        archive = _archive(layout, entry)
        _tar("--create", "--file", archive, "--no-recursion", "--null", "--files-from=-", names=paths)
        remembered["caches"].append(entry)
    print(f"Cache saved with key: {identity['key']}")


def _best_match(entries: list[dict], keys: list[str]) -> dict | None:
    base = os.environ.get("GITHUB_BASE_REF") or DEFAULT_BRANCH
    for ref in (os.environ["GITHUB_REF"], f"refs/heads/{base}", f"refs/heads/{DEFAULT_BRANCH}"):
        visible = [entry for entry in entries if (entry["ref"], entry["version"]) == (ref, _version())]
        # Even the primary key matches as a prefix. An exact match wins, and then the newest.
        for key in keys:
            if matches := [entry for entry in visible if entry["key"].startswith(key)]:
                return max(matches, key=lambda entry, key=key: (entry["key"] == key, entry["id"]))
    return None


def _checked(key: str) -> str:
    if "," in key or len(key) > 512:
        raise SystemExit(f"Key Validation Error: {key} cannot contain commas or be longer than 512 characters.")
    return key


def _version() -> str:
    system = os.environ["RUNNER_OS"]
    return hashlib.sha256("|".join([*toolkit.lines("path", required=True), system]).encode()).hexdigest()


def _archive(layout: Layout, entry: dict) -> Path:
    return layout.github / f"cache-{entry['id']}.tar"


def _tar(*arguments: str | Path, names: list[Path] | None = None) -> None:
    listing = b"".join(bytes(name) + b"\0" for name in names or [])
    subprocess.run(["/usr/bin/tar", "--absolute-names", *arguments], input=listing, check=True)
