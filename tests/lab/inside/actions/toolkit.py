"""How an action reads its inputs and reports its outputs."""

import glob
import os
from pathlib import Path


def text(name: str, default: str = "", required: bool = False) -> str:
    value = os.environ.get(f"INPUT_{name.upper()}", "").strip() or default
    if required and not value:
        raise SystemExit(f"Input required and not supplied: {name}")
    return value


def lines(name: str, required: bool = False) -> list[str]:
    return [line.strip() for line in text(name, required=required).splitlines() if line.strip()]


def is_on(name: str, default: bool = False) -> bool:
    value = text(name, str(default)).lower()
    if value not in ("true", "false"):
        raise SystemExit(f"Input is not a boolean: {name}: {value}")
    return value == "true"


def set_output(name: str, value: str, file: str = "GITHUB_OUTPUT") -> None:
    with Path(os.environ[file]).open("a", encoding="utf-8") as outputs:
        outputs.write(f"{name}<<END_OF_VALUE\n{value}\nEND_OF_VALUE\n")


def absolute(path: str) -> Path:
    return Path(os.path.normpath(Path(os.environ["GITHUB_WORKSPACE"], Path(path).expanduser())))


def matching(patterns: list[str]) -> list[Path]:
    """Every file, link and folder that the patterns match or hold. A pattern that starts with `!` takes away."""
    found: set[Path] = set()
    for pattern in patterns:
        whole = str(absolute(pattern.removeprefix("!")))
        matches = set(map(Path, glob.glob(whole, recursive=True, include_hidden=True)))  # noqa: PTH207 (absolute)
        matches |= {path for match in matches if match.is_dir() for path in match.rglob("*")}
        found = found - matches if pattern.startswith("!") else found | matches
    return sorted(found)
