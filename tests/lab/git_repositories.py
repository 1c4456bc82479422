"""Makes the git repositories that stand in for those on GitHub."""

from pathlib import Path

from tests.lab import file_tree
from tests.lab.file_tree import Tree
from tests.lab.rocm import template
from tests.lab.tools import SYSTEM_PATH, require, run

_ENVIRONMENT = {
    "PATH": SYSTEM_PATH,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Lab" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "lab@example.com" for role in ("AUTHOR", "COMMITTER")},
}


def git(folder: Path, *arguments: str | Path) -> str:
    """Run git in `folder`, free of this machine's git settings, and return what it printed."""
    return run(require("git"), *arguments, cwd=folder, env=_ENVIRONMENT).decode().strip()


def commit_all(folder: Path, message: str = "Change", branch: str = "main") -> str:
    """Commit whatever changed in `folder`, which becomes a repository if it is none. Returns the head commit."""
    if not (folder / ".git").exists():
        git(folder, "init", "--initial-branch", branch)
    git(folder, "add", "--all")
    if git(folder, "status", "--porcelain"):
        git(folder, "commit", "--message", message)
    return git(folder, "rev-parse", "HEAD")


def push(folder: Path, bare: Path, *refspecs: str) -> None:
    """Push to the served repository `bare`, which is created with the features that GitHub has if need be."""
    if not bare.exists():
        git(folder, "init", "--bare", "--initial-branch", git(folder, "branch", "--show-current") or "main", bare)
        git(bare, "config", "uploadpack.allowFilter", "true")
        git(bare, "config", "uploadpack.allowAnySHA1InWant", "true")
    git(folder, "push", "--force", bare, *refspecs)


def make_rocwmma(folder: Path, directory: str, versions: dict[str, str]) -> None:
    """A repository with rocWMMA's source in `directory`: one commit for each tag of `versions`, then `develop`."""
    for ref, version in versions.items():
        # As upstream, it holds only the template of the version header.
        source: Tree = {
            "CMakeLists.txt": (
                f'cmake_minimum_required( VERSION 3.14 )\nset ( VERSION_STRING "{version}" )\n'
                "rocm_setup_version( VERSION ${VERSION_STRING} )\n"
            ).encode(),
            "LICENSE.md": b"Stand-in licence of rocWMMA\n",
            "library/include/rocwmma/rocwmma.hpp": template("rocwmma.hpp"),
            "library/include/rocwmma/internal/rocwmma-version.hpp.in": template("rocwmma-version.hpp.in"),
        }
        file_tree.write(file_tree.under(directory, source) | {"docs/unrelated.md": ref.encode()}, folder)
        commit_all(folder, f"rocWMMA {version}", branch="develop")
        if ref != "develop":
            git(folder, "tag", "--annotate", "--message", ref, ref)
