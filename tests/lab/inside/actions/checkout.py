"""actions/checkout. As the real one does, it fetches a single commit and no other tags unless told to."""

import os
import re
import shutil
import subprocess

from tests.lab.inside.actions import toolkit
from tests.lab.inside.layout import PRIVATE, SERVER_URL, Layout

_ORIGIN = f"{SERVER_URL}{PRIVATE}/github.com/"


def checkout(layout: Layout) -> None:
    repository = toolkit.text("repository", os.environ["GITHUB_REPOSITORY"])
    folder = toolkit.absolute(toolkit.text("path", "."))
    if not folder.is_relative_to(os.environ["GITHUB_WORKSPACE"]):
        raise SystemExit(f"Repository path '{folder}' is not under the workspace")
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.iterdir():
        shutil.rmtree(old) if old.is_dir() and not old.is_symlink() else old.unlink()

    def git(*arguments: str) -> str:
        redirect = f"url.file://{layout.served}/github.com/.insteadOf="
        settings = [redirect + _ORIGIN, redirect + "https://github.com/", "protocol.file.allow=always"]
        command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            raise SystemExit(f"git {' '.join(arguments)} failed")
        return done.stdout.strip()

    git("init", "--quiet", "--initial-branch=main")
    git("remote", "add", "origin", f"{_ORIGIN}{repository}")
    own = repository.lower() == os.environ["GITHUB_REPOSITORY"].lower()
    wanted = toolkit.text("ref", os.environ["GITHUB_REF"] if own else "")
    ref = _full_name(wanted, git("ls-remote", "--symref", "origin"))

    depth = int(toolkit.text("fetch-depth", "1"))
    refspecs = [f"{ref}:{ref}" if ref.startswith("refs/tags/") else ref]
    refspecs += [] if depth else ["refs/heads/*:refs/remotes/origin/*", "refs/tags/*:refs/tags/*"]
    shallow = [f"--depth={depth}"] if depth else []
    sparse = toolkit.lines("sparse-checkout")
    # What a filter leaves out cannot be fetched by later steps, as in a private repository without credentials.
    omitted = toolkit.text("filter", "blob:none" if sparse else "")
    git("fetch", "--quiet", "--no-tags", *shallow, *([f"--filter={omitted}"] if omitted else []), "origin", *refspecs)
    if sparse:
        git("sparse-checkout", "set", "--cone", *sparse)
    branch = ["-B", ref.removeprefix("refs/heads/")] if ref.startswith("refs/heads/") else ["--detach"]
    git("checkout", "--quiet", *branch, "FETCH_HEAD")
    if (submodules := toolkit.text("submodules", "false").lower()) != "false":
        git("submodule", "update", "--init", *shallow, *(["--recursive"] if submodules == "recursive" else []))


def _full_name(ref: str, listing: str) -> str:
    if not ref:
        return listing.split()[1]
    if re.fullmatch("[0-9a-f]{40}", ref):
        return ref
    names = {name for name in listing.split() if name.startswith("refs/")}
    for name in (ref, f"refs/heads/{ref}", f"refs/tags/{ref}"):
        if name in names:
            return name
    raise SystemExit(f"A branch or tag with the name '{ref}' could not be found")
