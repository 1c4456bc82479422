"""Docker's actions, on top of the stand-in `docker`."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from tests.lab.inside.actions import toolkit
from tests.lab.inside.layout import DEFAULT_BRANCH, Layout


def login(_: Layout) -> None:
    credentials = [f"--{name}={toolkit.text(name, required=True)}" for name in ("username", "password")]
    _docker("login", *credentials, toolkit.text("registry", "docker.io"))


def setup_buildx(_: Layout) -> None:
    toolkit.set_output("name", "stand-in")


def metadata(_: Layout) -> None:
    """Knows the tag types raw, ref and sha."""
    flavor = _attributes(",".join(toolkit.lines("flavor")))
    ref = os.environ["GITHUB_REF"]
    names, latest = [], flavor.get("latest") == "true"
    for line in toolkit.lines("tags") or [f"type=ref,event={event}" for event in ("branch", "tag", "pr")]:
        rule = flavor | _attributes(line.replace("{{is_default_branch}}", str(ref == f"refs/heads/{DEFAULT_BRANCH}")))
        if rule.get("enable", "true").lower() == "true" and (name := _tag_name(rule, ref)):
            names.append(re.sub(r"[^\w.-]+", "-", rule.get("prefix", "") + name + rule.get("suffix", "")))
            latest |= rule.get("event") == "tag" and flavor.get("latest", "auto") == "auto"
    names += ["latest"] if latest else []
    labels = [
        f"org.opencontainers.image.source=https://github.com/{os.environ['GITHUB_REPOSITORY']}",
        f"org.opencontainers.image.revision={os.environ['GITHUB_SHA']}",
        *toolkit.lines("labels"),
    ]
    tags = [f"{image.lower()}:{name}" for image in toolkit.lines("images") for name in names]
    for output, values in (("tags", tags), ("tag-names", names), ("labels", labels), ("version", names[:1])):
        toolkit.set_output(output, "\n".join(values))


def build_and_push(_: Layout) -> None:
    tags = [tag.strip() for line in toolkit.lines("tags") for tag in line.split(",")]
    if toolkit.is_on("push") and not tags:
        raise SystemExit("tag is needed when pushing to registry")
    options = [f"--tag={tag}" for tag in tags]
    for name, flag in (("file", "file"), ("target", "target"), ("build-args", "build-arg"), ("labels", "label")):
        options += [f"--{flag}={value}" for value in toolkit.lines(name)]
    with tempfile.TemporaryDirectory() as scratch:
        id_file = Path(scratch, "id")
        _docker("build", f"--iidfile={id_file}", *options, toolkit.text("context", "."))
        for output in ("digest", "imageid"):
            toolkit.set_output(output, id_file.read_text())
    for tag in tags if toolkit.is_on("push") else []:
        _docker("push", tag)


def _tag_name(rule: dict[str, str], ref: str) -> str:
    kind = rule.get("type", "raw")
    if kind == "raw":
        return rule["value"]
    if kind == "sha":
        return "sha-" * ("prefix" not in rule) + os.environ["GITHUB_SHA"][: 40 if rule.get("format") == "long" else 7]
    if kind == "ref":
        pattern = {"branch": "refs/heads/(.+)", "tag": "refs/tags/(.+)", "pr": r"refs/pull/(\d+)/merge"}[rule["event"]]
        match = re.fullmatch(pattern, ref)
        return "pr-" * (rule["event"] == "pr") + match[1] if match else ""
    raise SystemExit(f"the stand-in metadata action does not know type={kind}")


def _attributes(text: str) -> dict[str, str]:
    return dict(part.split("=", 1) if "=" in part else ("value", part) for part in text.split(",") if part)


def _docker(*arguments: str) -> None:
    if subprocess.run(["docker", *arguments], check=False).returncode:
        raise SystemExit(f"docker {arguments[0]} failed")
