"""Replaces a set of files, all or none."""

import contextlib
import os
import shutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

STAGED = ".gfxmatrix-new"
KEPT = ".gfxmatrix-old"


def commit(root: Path, contents: Mapping[str, str | None]) -> None:
    """Writes each path, or deletes it when its text is None. After an error, every file is as it was.

    Each file is whole at every moment, so a run that is killed leaves work that the next run finishes.
    """
    undo: list[Callable[[], object]] = []
    paths = {root / name: text for name, text in contents.items()}
    try:
        for path, text in paths.items():
            _stage(path, text, undo)
        for path, text in paths.items():
            existed = path.exists()
            if text is None:
                path.unlink()
            else:
                _beside(path, STAGED).replace(path)
            undo.append(partial(_beside(path, KEPT).replace, path) if existed else path.unlink)
    except BaseException:
        for step in reversed(undo):
            with contextlib.suppress(OSError):
                step()
        raise
    for path, text in paths.items():
        _beside(path, KEPT).unlink(missing_ok=True)
        if text is None:
            _remove_empty_folders(path.parent, root)


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}{suffix}")


def _stage(path: Path, text: str | None, undo: list[Callable[[], object]]) -> None:
    """Does everything that needs disk space, so that replacing and undoing need none."""
    if not path.parent.is_dir():
        for folder in reversed([folder for folder in path.parents if not folder.exists()]):
            folder.mkdir()
            undo.append(folder.rmdir)
    staged, kept = _beside(path, STAGED), _beside(path, KEPT)
    for leftover in (staged, kept):
        leftover.unlink(missing_ok=True)
        undo.append(leftover.unlink)
    try:
        if text is not None:
            with staged.open("xb") as file:
                file.write(text.encode())
        if path.exists():
            shutil.copy2(path, kept)
            if text is not None:
                shutil.copymode(path, staged)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


def _remove_empty_folders(folder: Path, root: Path) -> None:
    with contextlib.suppress(OSError):
        while folder != root:
            folder.rmdir()
            folder = folder.parent
