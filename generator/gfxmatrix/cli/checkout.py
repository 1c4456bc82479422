"""Looks at the source checkout that a command is run in."""

from pathlib import Path

from gfxmatrix.catalog.presets import Preset


def is_checkout_of(directory: Path, preset: Preset) -> bool:
    return any((directory / sign).is_file() for sign in preset.checkout.get("signs", ()))


def read_option_files(directory: Path, preset: Preset) -> dict[str, str]:
    """The CMake files that declare the preset's options. One in a submodule that is not checked out is empty."""
    paths = {name: directory / name for name in preset.checkout.get("options", ())}
    files = {
        name: path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
        for name, path in paths.items()
        if path.parent.is_dir()
    }
    # ggml's own CMake file, beside the project's, is as good a sign as any.
    return files if is_checkout_of(directory, preset) or (len(files) > 1 and all(files.values())) else {}
