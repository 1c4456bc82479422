"""A folder held in memory, so that one set of files can become a folder, a tarball, a .deb or a wheel."""

import io
import tarfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Program:
    """A file with the executable bit."""

    content: bytes


@dataclass(frozen=True)
class Link:
    """A symbolic link."""

    target: str


Tree = dict[str, bytes | Program | Link]


def under(prefix: str, tree: Tree) -> Tree:
    """The same files, moved into the folder `prefix`."""
    return {f"{prefix}/{name}": entry for name, entry in tree.items()}


def write(tree: Tree, folder: Path) -> Path:
    """Write the files into `folder`, replacing any of the same names, and return it."""
    for name, entry in tree.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if isinstance(entry, Link):
            path.symlink_to(entry.target)
        elif isinstance(entry, Program):
            path.write_bytes(entry.content)
            path.chmod(0o755)
        else:
            path.write_bytes(entry)
    return folder


def tar_gz(tree: Tree) -> bytes:
    """A compressed tar archive of the files, dated now."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        for name, entry in sorted(tree.items()):
            member = tarfile.TarInfo(name)
            member.mtime = int(time.time())
            if isinstance(entry, Link):
                member.type, member.linkname = tarfile.SYMTYPE, entry.target
                archive.addfile(member)
                continue
            content, member.mode = (entry.content, 0o755) if isinstance(entry, Program) else (entry, 0o644)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()
