"""`gh pr` and `gh issue`. As on GitHub, both kinds share one series of numbers."""

from pathlib import Path

from tests.lab.inside.flags import Flags
from tests.lab.inside.gh.call import Call, print_fields
from tests.lab.inside.layout import WORKFLOW_TOKEN

_LONGEST_BODY = 65536


def list_pull_requests(call: Call) -> None:
    flags = call.flags(options="head/H state/s limit/L json jq/q")
    wanted = flags.value("state", "open").upper()
    found = [
        each | {"headRefOid": each["headRefOid"] if each["state"] != "OPEN" else _head(call, each)}
        for each in reversed(call.state["proposals"])
        if each.get("headRefName") == flags.value("head") and wanted in ("ALL", each["state"])
    ]
    print_fields(flags, found, ("number", "state", "title", "headRefOid", "isCrossRepository"))


def create_pull_request(call: Call) -> None:
    flags = call.flags(options="base/B head/H title/t body-file/F")
    call.refuse_workflow_token()
    head = {"headRefName": flags.value("head"), "isCrossRepository": False}
    if not (_head(call, head) and call.commit(flags.value("base"))):
        raise SystemExit("pull request create failed: GraphQL: Head sha can't be blank, Base sha can't be blank")
    if any((head | {"state": "OPEN"}).items() <= each.items() for each in call.state["proposals"]):
        raise SystemExit(f'a pull request for branch "{flags.value("head")}" already exists')
    _add(call, flags, head | {"baseRefName": flags.value("base"), "headRefOid": _head(call, head)})


def create_issue(call: Call) -> None:
    _add(call, call.flags(options="title/t body-file/F"), {})


def edit_issue(call: Call) -> None:
    flags = call.flags(options="title/t body-file/F")
    find(call, *flags.expect_words(1, 1)).update(_texts(flags))


def close_issue(call: Call) -> None:
    find(call, *call.flags(options="comment/c").expect_words(1, 1))["state"] = "CLOSED"


def find(call: Call, number: str) -> dict:
    for each in call.state["proposals"]:
        if str(each["number"]) == number:
            return each
    raise SystemExit(f"GraphQL: Could not resolve to an issue or pull request with the number of {number}.")


def _head(call: Call, pull_request: dict) -> str:
    return call.commit(f"refs/heads/{pull_request['headRefName']}") or ""


def _add(call: Call, flags: Flags, more: dict) -> None:
    author = "github-actions[bot]" if call.token == WORKFLOW_TOKEN else call.token
    proposals = call.state["proposals"]
    proposals.append({"number": len(proposals) + 1, "state": "OPEN", "author": author} | _texts(flags) | more)


def _texts(flags: Flags) -> dict[str, str]:
    body = Path(flags.value("body-file")).read_text(encoding="utf-8")
    if not flags.value("title") or len(body) > _LONGEST_BODY:
        raise SystemExit("GraphQL: Title can't be blank, or Body is too long (maximum is 65536 characters)")
    return {"title": flags.value("title"), "body": body}
