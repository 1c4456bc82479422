"""`gh release`."""

import fnmatch
import glob
import shutil
from pathlib import Path

from tests.lab.inside import state
from tests.lab.inside.flags import Flags
from tests.lab.inside.gh.call import Call, print_fields
from tests.lab.inside.layout import DEFAULT_BRANCH, REPOSITORY_NAME

_SWITCHES = "draft/d prerelease/p"
_OPTIONS = "title/t notes/n notes-file/F target"
_VIEW_FIELDS = ("assets", "body", "isDraft", "isPrerelease", "name", "tagName")
_ASSET_LIMIT = 2**31


def create(call: Call) -> None:
    flags = call.flags(_SWITCHES, _OPTIONS)
    tag, *patterns = flags.expect_words(1)
    files = _files(patterns)
    # GitHub lets any number of drafts share a tag, so creating one twice is no error.
    if not flags.is_on("draft"):
        _refuse_second_published(call, tag)
    release = {
        "tagName": tag,
        "name": "",
        "body": "",
        "isDraft": True,
        "isPrerelease": False,
        "targetCommitish": DEFAULT_BRANCH,
        "url": f"https://github.com/{REPOSITORY_NAME}/releases/tag/{tag}",
        "assets": [],
    }
    _apply(call, flags, release)
    # As with gh, a failed upload leaves no release behind.
    for file in files:
        _upload(call, release, file)
    if not flags.is_on("draft"):
        _publish(call, release)
    call.state["releases"].append(release)
    print(release["url"])


def edit(call: Call) -> None:
    flags = call.flags(_SWITCHES, _OPTIONS)
    release = _find(call, *flags.expect_words(1, 1))
    _apply(call, flags, release)
    if flags.is_on("draft"):
        release["isDraft"] = True
    elif "draft" in flags and release["isDraft"]:
        _refuse_second_published(call, release["tagName"])
        _publish(call, release)
    print(release["url"])


def view(call: Call) -> None:
    flags = Flags(call.arguments, options="json jq/q repo/R")
    if not flags.words and (latest := call.layout.latest_release(flags.value("repo"))).is_file():
        print_fields(flags, {"tagName": latest.read_text()}, ["tagName"])
        return
    if call.state.pop("fails_next_view", False):
        raise SystemExit("HTTP 502: Bad Gateway")
    release = _find(call, *call.flags(options="json jq/q").expect_words(1, 1))
    print_fields(flags, release, _VIEW_FIELDS)


def upload(call: Call) -> None:
    flags = call.flags("clobber")
    tag, *patterns = flags.expect_words(2)
    files, release = _files(patterns), _find(call, tag)
    taken = sorted({file.name for file in files} & {asset["name"] for asset in release["assets"]})
    if taken and not flags.is_on("clobber"):
        raise SystemExit(f"asset under the same name already exists: [{' '.join(taken)}]")
    for file in files:
        # The old asset goes first, so a failed upload loses it.
        _remove_asset(release, file.name)
        _upload(call, release, file)


def download(call: Call) -> None:
    flags = call.flags("clobber", "pattern/p")
    release = _find(call, *flags.expect_words(1, 1))
    patterns = flags.all("pattern") or ["*"]
    assets = [each for each in release["assets"] if any(fnmatch.fnmatchcase(each["name"], p) for p in patterns)]
    if not assets:
        raise SystemExit("no assets match the file pattern" if release["assets"] else "no assets to download")
    for asset in assets:
        path = Path(asset["name"])
        if path.exists() and not flags.is_on("clobber"):
            raise SystemExit(f"{path} already exists (use `--clobber` to overwrite file or `--skip-existing`)")
        shutil.copyfile(asset["storedAt"], path)


def delete_asset(call: Call) -> None:
    tag, name = call.flags("yes/y").expect_words(2, 2)
    if not _remove_asset(_find(call, tag), name):
        raise SystemExit(f"asset {name} not found in release {tag}")


def _find(call: Call, tag: str) -> dict:
    """The release of a tag, a published one before a draft."""
    found = [each for each in call.state["releases"] if each["tagName"] == tag]
    if not found:
        raise SystemExit("release not found")
    return min(found, key=lambda release: release["isDraft"])


def _apply(call: Call, flags: Flags, release: dict) -> None:
    if flags.value("target") and not call.commit(flags.value("target")):
        raise SystemExit("HTTP 422: Validation Failed\nRelease.target_commitish is invalid")
    for flag, field in (("title", "name"), ("notes", "body"), ("target", "targetCommitish")):
        release[field] = flags.value(flag) or release[field]
    if notes := flags.value("notes-file"):
        release["body"] = Path(notes).read_text(encoding="utf-8")
    if "prerelease" in flags:
        release["isPrerelease"] = flags.is_on("prerelease")


def _refuse_second_published(call: Call, tag: str) -> None:
    if any(release["tagName"] == tag and not release["isDraft"] for release in call.state["releases"]):
        raise SystemExit("HTTP 422: Validation Failed\nRelease.tag_name already exists")


def _publish(call: Call, release: dict) -> None:
    # Only publishing makes the tag, and it never moves one that exists.
    tag = f"refs/tags/{release['tagName']}"
    if not call.commit(tag) and call.git("update-ref", tag, release["targetCommitish"]) is None:
        raise SystemExit("HTTP 422: Validation Failed\nPublished releases must have a valid tag")
    release["isDraft"] = False


def _files(patterns: list[str]) -> list[Path]:
    files = []
    for pattern in patterns:
        matches = sorted(glob.glob(pattern.partition("#")[0]))  # noqa: PTH207 (patterns may be absolute)
        if not matches:
            raise SystemExit(f"no matches found for `{pattern}`")
        files += map(Path, matches)
    return files


def _upload(call: Call, release: dict, file: Path) -> None:
    allowed = call.state.get("uploads_before_failure")
    if allowed == 0:
        raise SystemExit(f"HTTP 502: Bad Gateway (uploading {file.name})")
    if allowed:
        call.state["uploads_before_failure"] = allowed - 1
    size = file.stat().st_size
    if not file.is_file() or not 0 < size < _ASSET_LIMIT:
        raise SystemExit(f"HTTP 422: Validation Failed ({file} must be a file, neither empty nor 2 GiB or more)")
    stored = call.layout.github / "assets" / str(state.new_id(call.state)) / file.name
    stored.parent.mkdir(parents=True)
    shutil.copyfile(file, stored)
    release["assets"].append({"name": file.name, "size": size, "state": "uploaded", "storedAt": str(stored)})


def _remove_asset(release: dict, name: str) -> bool:
    before = release["assets"]
    release["assets"] = [asset for asset in before if asset["name"] != name]
    return release["assets"] != before
