"""Makes .deb files and signed apt repositories."""

import contextlib
import functools
import gzip
import hashlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from email.utils import formatdate
from pathlib import Path

from tests.lab import file_tree
from tests.lab.file_tree import Program, Tree
from tests.lab.tools import require, run


@dataclass(frozen=True)
class Package:
    """A Debian package. `files` are relative to `/`, and `after_install` is shell."""

    name: str
    version: str
    files: Tree = field(default_factory=dict)
    depends: Sequence[str] = ()
    after_install: str = ""

    @property
    def pool_path(self) -> str:
        return f"pool/main/{self.name[0]}/{self.name}/{self.name}_{self.version}_amd64.deb"

    @property
    def control(self) -> str:
        depends = f"Depends: {', '.join(self.depends)}\n" if self.depends else ""
        return (
            f"Package: {self.name}\nVersion: {self.version}\nArchitecture: amd64\n{depends}"
            "Maintainer: Lab <lab@example.com>\nDescription: Stand-in\n"
        )

    @functools.cached_property
    def deb(self) -> bytes:
        """The .deb file. Its payload is `data.tar.xz`, as AMD's is."""
        tree = self.files | {"DEBIAN/control": self.control.encode()}
        if self.after_install:
            tree["DEBIAN/postinst"] = Program(f"#!/bin/sh\nset -e\n{self.after_install}\n".encode())
        with tempfile.TemporaryDirectory() as scratch:
            folder, output = file_tree.write(tree, Path(scratch, "package")), Path(scratch, "package.deb")
            run(require("dpkg-deb"), "--root-owner-group", "-Zxz", "-z0", "--build", folder, output)
            return output.read_bytes()


def index(packages: Sequence[Package]) -> bytes:
    """The `Packages` file that lists them."""
    return "".join(
        f"{package.control}Filename: {package.pool_path}\nSize: {len(package.deb)}\n"
        f"SHA256: {hashlib.sha256(package.deb).hexdigest()}\n\n"
        for package in packages
    ).encode()


def pool(packages: Sequence[Package]) -> Tree:
    """The .deb files, where `index` says that they are."""
    return {package.pool_path: package.deb for package in packages}


def signed_repository(packages: Sequence[Package], suite: str, origin: str) -> Tree:
    """A repository with the component `main`, signed by the key that `public_key` returns."""
    listing = index(packages)
    lists = {"main/binary-amd64/Packages": listing, "main/binary-amd64/Packages.gz": gzip.compress(listing)}
    release = (
        f"Origin: {origin}\nLabel: {origin}\nSuite: {suite}\nCodename: {suite}\nDate: {formatdate(usegmt=True)}\n"
        "Architectures: amd64\nComponents: main\nSHA256:\n"
    ) + "".join(f" {hashlib.sha256(text).hexdigest()} {len(text)} {name}\n" for name, text in lists.items())
    with _keyring() as gpg:
        gpg("--import", stdin=_key_pair()[1])
        signed = gpg("--clearsign", stdin=release.encode())
    return pool(packages) | file_tree.under(
        f"dists/{suite}", lists | {"Release": release.encode(), "InRelease": signed}
    )


def public_key() -> bytes:
    """The armoured key. It is made anew for each test session."""
    return _key_pair()[0]


@functools.cache
def _key_pair() -> tuple[bytes, bytes]:
    with _keyring() as gpg:
        gpg("--passphrase", "", "--quick-generate-key", "Lab <lab@example.com>", "ed25519", "sign", "never")
        return gpg("--armor", "--export"), gpg("--export-secret-keys")


@contextlib.contextmanager
def _keyring() -> Iterator[Callable[..., bytes]]:
    with tempfile.TemporaryDirectory() as home:
        try:
            yield functools.partial(run, require("gpg"), "--homedir", home, "--batch")
        finally:
            run(require("gpgconf"), "--homedir", home, "--kill", "gpg-agent")
