"""What every gh command shares: its flags, finding the repository, and printing JSON."""

import json
import os
import subprocess
from collections.abc import Collection
from dataclasses import dataclass

from tests.lab.inside.flags import Flags
from tests.lab.inside.layout import REPOSITORY_NAME, Layout


@dataclass
class Call:
    layout: Layout
    state: dict
    arguments: list[str]
    stdin: str

    def flags(self, switches: str = "", options: str = "") -> Flags:
        """Read the flags of a command that works on this repository."""
        flags = Flags(self.arguments, switches, f"{options} repo/R")
        repository = flags.value("repo") or current_repository()
        if repository.lower() != REPOSITORY_NAME.lower():
            raise SystemExit(f"GraphQL: Could not resolve to a Repository with the name '{repository}'.")
        return flags

    def git(self, *arguments: str, repository: str = REPOSITORY_NAME) -> str | None:
        """Run git on GitHub's copy of a repository. None means that it failed."""
        command = ["git", f"--git-dir={self.layout.repository(repository)}", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return None if done.returncode else done.stdout.strip()

    def commit(self, ref: str, repository: str = REPOSITORY_NAME) -> str | None:
        return self.git("rev-parse", "--verify", f"{ref}^{{commit}}", repository=repository)


def current_repository() -> str:
    """gh never reads GITHUB_REPOSITORY: a job with no checkout must set GH_REPO or pass --repo."""
    if os.environ.get("GH_REPO"):
        return os.environ["GH_REPO"]
    remote = subprocess.run(["git", "remote", "get-url", "origin"], capture_output=True, text=True, check=False)
    if remote.returncode:
        raise SystemExit(f"failed to run git: {remote.stderr.strip()}")
    return remote.stdout.strip().removeprefix("https://github.com/").removesuffix(".git")


def print_fields(flags: Flags, value: dict | list[dict], known: Collection[str], plain: str) -> None:
    """Print what --json and --jq ask for, or without them `plain`."""
    if "json" not in flags:
        if "jq" in flags:
            raise SystemExit("cannot use `--jq` without specifying `--json`")
        print(plain, end="")
        return
    fields = ",".join(flags.all("json")).split(",")
    for field in fields:
        if field not in known:
            raise SystemExit(f'Unknown JSON field: "{field}"')

    def chosen(record: dict) -> dict:
        return {field: record[field] for field in sorted(fields)}

    print_json(flags, chosen(value) if isinstance(value, dict) else list(map(chosen, value)))


def print_json(flags: Flags, value: object) -> None:
    # gh prints an empty line where jq prints null.
    query = f'({flags.value("jq", ".")}) | if . == null then "" else . end'
    jq = ["jq", "--raw-output", "--compact-output", query]
    if subprocess.run(jq, input=json.dumps(value), text=True, check=False).returncode:
        raise SystemExit(1)
