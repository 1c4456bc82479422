"""`gh api`, for commits, tags and git references."""

import re

from tests.lab.inside.flags import Flags
from tests.lab.inside.gh.call import Call, current_repository, print_json


def request(call: Call) -> None:
    flags = Flags(call.arguments, "paginate silent", "method/X field/F raw-field/f header/H jq/q")
    (endpoint,) = flags.expect_words(1, 1)
    if "{owner}/{repo}" in endpoint:
        endpoint = endpoint.replace("{owner}/{repo}", current_repository())
    fields = dict(field.split("=", 1) for field in flags.all("field") + flags.all("raw-field"))
    method = flags.value("method", "POST" if fields else "GET").upper()
    match = re.fullmatch(r"/?repos/([^/]+/[^/]+)/([^?]+)(\?.*)?", endpoint)
    if not match:
        raise SystemExit(f"the stand-in gh does not know: api {endpoint}")
    answer = _answer(call, match[1], f"{method} {match[2]}", fields)
    if answer is None:
        # gh prints an error's body on standard output, where it ends up in a script's variable.
        print('{"message":"Not Found","status":"404"}')
        raise SystemExit("gh: Not Found (HTTP 404)")
    if not flags.is_on("silent") and method != "DELETE":
        print_json(flags, answer)


def _answer(call: Call, repository: str, route: str, fields: dict[str, str]) -> dict | list | None:
    def references(prefix: str) -> list[dict]:
        listing = call.git("for-each-ref", "--format=%(refname) %(objecttype) %(objectname)", repository=repository)
        rows = (line.split() for line in (listing or "").splitlines() if line.startswith(prefix))
        return [{"ref": name, "object": {"type": kind, "sha": sha}} for name, kind, sha in rows]

    def reference(name: str) -> dict | None:
        return next((each for each in references(name) if each["ref"] == name), None)

    def update(*arguments: str) -> dict | None:
        return None if call.git("update-ref", *arguments, repository=repository) is None else {}

    if match := re.fullmatch("GET commits/(.+)", route):
        commit = call.commit(match[1], repository)
        return commit and {"sha": commit}
    if route == "GET tags":
        return [{"name": each["ref"].removeprefix("refs/tags/")} for each in references("refs/tags/")]
    if match := re.fullmatch("GET git/matching-refs/(.*)", route):
        return references(f"refs/{match[1]}")
    if match := re.fullmatch("GET git/refs?/(.+)", route):
        return reference(f"refs/{match[1]}")
    if match := re.fullmatch("PATCH git/(refs/.+)", route):
        return reference(match[1]) and update(match[1], fields["sha"])
    if match := re.fullmatch("DELETE git/(refs/.+)", route):
        return reference(match[1]) and update("-d", match[1])
    if route == "POST git/refs":
        return update(fields["ref"], fields["sha"], "")
    raise SystemExit(f"the stand-in gh does not know: api {route}")
