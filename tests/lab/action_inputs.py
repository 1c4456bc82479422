"""Checks a workflow's use of actions against their real inputs, which no linter does for a pinned commit."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path

from tests.lab import workflow_files

ACTIONS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def check(workflows: Iterable[Path]) -> list[str]:
    """A message for each unknown action, unknown `with:` key, missing required input and unknown output."""
    return [
        f"{step.place}: {step.action} {problem}"
        for path in workflows
        for step in workflow_files.steps(path)
        if step.action
        for problem in _problems(step)
    ]


def _problems(step: workflow_files.Step) -> Iterator[str]:
    action = ACTIONS.get(step.action)
    if action is None:
        yield "is not in action_inputs.toml"
        return
    if step.keys["uses"].partition("@")[2] != action["pinned"]:
        yield "is pinned to another commit than the one that action_inputs.toml describes"
    given = step.keys.get("with", {})
    yield from (f"has no input {name}" for name in given if name not in action["inputs"])
    yield from (f"needs the input {name}" for name in action["required"] if name not in given)
    if "id" in step.keys:
        used = re.findall(rf"\bsteps\.{re.escape(step.keys['id'])}\.outputs\.([\w-]+)", str(step.job))
        yield from (f"has no output {name}" for name in sorted(set(used)) if name not in action["outputs"])
