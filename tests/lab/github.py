"""What the stand-in GitHub holds after one or more runs."""

from dataclasses import dataclass
from pathlib import Path

from tests.lab import git_repositories
from tests.lab.inside import state
from tests.lab.inside.layout import REPOSITORY_NAME, Layout


@dataclass(frozen=True)
class Release:
    """A release. `assets` maps each asset's name to its file."""

    tag: str
    title: str
    notes: str
    draft: bool
    prerelease: bool
    assets: dict[str, Path]


class GitHub:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        # The repository's configuration variables, which workflows read as `vars`.
        self.variables: dict[str, str] = {}
        self.secrets: dict[str, str] = {}
        self.repository = layout.repository(REPOSITORY_NAME)

    def fail_uploads_after(self, files: int | None) -> None:
        """Let `gh` upload so many more assets, and no others. None lifts the limit."""
        with state.opened(self._layout) as remembered:
            remembered["uploads_before_failure"] = files

    def fail_next_view(self) -> None:
        """Answer the next `gh release view` with a server error."""
        with state.opened(self._layout) as remembered:
            remembered["fails_next_view"] = True

    def propose(self, **fields: object) -> None:
        """Open somebody's issue, or with `headRefName` their pull request."""
        with state.opened(self._layout) as remembered:
            record = {"number": len(remembered["proposals"]) + 1, "state": "OPEN", "author": "somebody"}
            remembered["proposals"].append(record | {"title": "Theirs", "body": ""} | fields)

    def change(self, number: int, **fields: object) -> None:
        """Change an issue or a pull request."""
        with state.opened(self._layout) as remembered:
            remembered["proposals"][number - 1] |= fields

    @property
    def proposals(self) -> list[dict]:
        """Issues, and pull requests, which have a `headRefName`. The author is the token that made one."""
        return self._recall("proposals")

    @property
    def releases(self) -> list[Release]:
        """Oldest first. Drafts can share a tag."""
        return [
            Release(
                *(each[key] for key in ("tagName", "name", "body", "isDraft", "isPrerelease")),
                assets={asset["name"]: Path(asset["storedAt"]) for asset in each["assets"]},
            )
            for each in self._recall("releases")
        ]

    @property
    def tags(self) -> dict[str, str]:
        """Each tag of the project, with the object that it points at."""
        listing = git_repositories.git(self.repository, "tag", "--format=%(refname:strip=2) %(objectname)")
        return dict(line.split() for line in listing.splitlines())

    @property
    def caches(self) -> list[tuple[str, str]]:
        """The ref and key of each saved cache, oldest first."""
        return [(entry["ref"], entry["key"]) for entry in self._recall("caches")]

    @property
    def attestations(self) -> dict[str, str]:
        """Each attested file or image, with its "sha256:..." digest."""
        return dict(self._recall("attestations"))

    @property
    def pushed_images(self) -> list[str]:
        return self._recall("pushed_images")

    @property
    def gh_calls(self) -> list[list[str]]:
        return self._recall("gh_calls")

    @property
    def docker_calls(self) -> list[list[str]]:
        return self._recall("docker_calls")

    def _recall(self, name: str) -> list:
        with state.opened(self._layout) as remembered:
            return remembered[name]
