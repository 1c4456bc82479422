"""How an action reads its inputs and reports its outputs."""

import os
from pathlib import Path


def text(name: str, default: str = "", required: bool = False) -> str:
    value = os.environ.get(f"INPUT_{name.upper()}", "").strip() or default
    if required and not value:
        raise SystemExit(f"Input required and not supplied: {name}")
    return value


def lines(name: str, required: bool = False) -> list[str]:
    return [line.strip() for line in text(name, required=required).splitlines() if line.strip()]


def is_on(name: str) -> bool:
    value = text(name, "false").lower()
    if value not in ("true", "false"):
        raise SystemExit(f"Input is not a boolean: {name}: {value}")
    return value == "true"


def set_output(name: str, value: str) -> None:
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        outputs.write(f"{name}<<END_OF_VALUE\n{value}\nEND_OF_VALUE\n")


def absolute(path: str) -> Path:
    return Path(os.path.normpath(Path(os.environ["GITHUB_WORKSPACE"], Path(path).expanduser())))


def matching(paths: list[str]) -> list[Path]:
    """Every file, link and folder that the paths are or hold."""
    found = [path for path in map(absolute, paths) if path.exists()]
    return sorted({*found, *(below for path in found for below in path.rglob("*"))})
