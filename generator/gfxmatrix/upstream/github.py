"""GitHub's REST API."""

import json
import re
from collections.abc import Mapping
from urllib.parse import quote

from gfxmatrix.model.lock import COMMIT
from gfxmatrix.upstream.http import AbsentError, Client, Reply, UnknownError, host

SITE = "https://github.com"
_API = "https://api.github.com"


def tokens_in(environment: Mapping[str, str]) -> dict[str, str]:
    """By the origin that they belong to. On an Enterprise Server, a workflow's token is not for github.com."""
    token = (environment.get("GH_TOKEN") or environment.get("GITHUB_TOKEN", "")).strip()
    return {_API: token} if token and environment.get("GITHUB_SERVER_URL", SITE) == SITE else {}


class GitHub:
    def __init__(self, client: Client, tokens: Mapping[str, str]) -> None:
        self._client, self._tokens = client, tokens

    def _fetch(self, url: str, media: str) -> Reply:
        headers = {"Accept": f"application/vnd.github{media}", "X-GitHub-Api-Version": "2022-11-28"}
        return self._client.fetch(url, headers, tokens=self._tokens)

    def commit(self, repository: str, ref: str) -> str:
        reply = self._fetch(f"{_API}/repos/{repository}/commits/{quote(ref)}", ".sha")
        if reply.status == 422:
            raise AbsentError(f"{host(reply.url)} knows no such ref")
        commit = reply.content().decode(errors="replace").strip()
        if not re.fullmatch(COMMIT, commit):
            raise reply.garbled("a commit")
        return commit

    def release_tags(self, repository: str) -> list[str]:
        """Without drafts and pre-releases."""
        url, tags = f"{_API}/repos/{repository}/releases?per_page=100", []
        for _ in range(self._client.limits.pages):
            reply = self._fetch(url, "+json")
            try:
                releases = json.loads(reply.content())
                tags += [str(r["tag_name"]) for r in releases if not (r.get("draft") or r.get("prerelease"))]
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                raise reply.garbled("a list of releases") from None
            if not (url := reply.next_page):
                return tags
        raise UnknownError(f"the list has more than {self._client.limits.pages} pages")
