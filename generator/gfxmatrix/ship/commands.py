"""The command line that the generated workflows and Dockerfiles call."""

import argparse
import io
import sys
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NoReturn

from .declared import check_cmake_cache, check_makefile
from .messages import ShipError
from .nightly import newest_nightly
from .pack import pack
from .request import Request
from .targets import split_targets

GITHUB_ASSET_LIMIT = 2 << 30


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows runner's code page cannot print every file name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = vars(_parser().parse_args(argv))
        command = options.pop("command")
        if command == "pack":
            for path in pack(Request(**options)):
                print(path)
        elif command == "nightly":
            print(newest_nightly(options["file"], date.today()))
        elif options["cache"]:
            check_cmake_cache(options["cache"], options["names"])
        else:
            check_makefile(options["makefile"], options["names"])
    except (ShipError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ShipError(f"{self.prog}: {message}")


def _optional_path(text: str) -> Path | None:
    """A job that several builds share passes an empty value for those that have none."""
    return Path(text) if text else None


def _given_path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("it is empty")
    return Path(text)


def _unless_empty(text: str) -> list[str]:
    return [text] if text else []


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog=".gfxmatrix", description="Packs a ROCm build and checks what it holds.")
    commands = parser.add_subparsers(dest="command", required=True)

    declared = commands.add_parser("declared", help="fail unless the source knows these options")
    build_file = declared.add_mutually_exclusive_group(required=True)
    build_file.add_argument("--cache", type=Path, help="a configured CMakeCache.txt")
    build_file.add_argument("--makefile", type=Path)
    declared.add_argument("names", nargs="*", metavar="NAME")

    nightly = commands.add_parser("nightly", help="print the newest nightly that has all of these files")
    nightly.add_argument(
        "--file",
        nargs=2,
        action="append",
        required=True,
        metavar=("URL", "PATTERN"),
        help="a listing, and a whole file name with {version} in it",
    )

    _add_pack_options(commands.add_parser("pack", help="stage, bundle, check and archive a build"))
    return parser


def _add_pack_options(parser: argparse.ArgumentParser) -> None:
    def text(name: str, meaning: str) -> None:
        parser.add_argument(name, default="", help=meaning)

    def path(name: str, meaning: str) -> None:
        parser.add_argument(name, type=_optional_path, metavar="PATH", help=meaning)

    def globs(name: str, meaning: str) -> None:
        parser.add_argument(name, type=_unless_empty, action="extend", default=[], metavar="GLOB", help=meaning)

    text("--output", "the archive, whose suffix picks the format; may hold {tag}, {rocm} and {rocm_series}")
    path("--directory", "leave the checked tree here instead, ready for a bare container image")
    text("--folder", "a top folder in the archive; takes the same placeholders")
    text("--tag", "the release's tag")
    text("--rocm", "the ROCm version")
    parser.add_argument("--rocm-root", type=_given_path, required=True, metavar="PATH")
    parser.add_argument("--platform", choices=("linux", "windows"), required=True)
    parser.add_argument("--source", type=Path, default=Path(), metavar="PATH", help="for its licence and commit")
    path("--checkout", "the top of the repository, for its licence, when --source is below it")
    globs("--files", "files or folders for the top of the package")
    globs("--optional-files", "the same, but may match nothing")
    path("--cmake-build", "install this build tree into the package")
    globs("--extra", "files to publish beside the archive")
    parser.add_argument("--targets", type=split_targets, required=True, help="what the device code must be for")
    globs("--require", "a file name that must be in the package")
    globs("--provided", "a library that comes from the package which this one is added to")
    parser.add_argument("--bundle", choices=("none", "runtime", "blas", "all"), default="none")
    text("--kernels-url", "a zip or tar archive of rocBLAS kernels to add")
    text("--kernels-sha256", "that archive's hash")
    parser.add_argument("--waive-kernels", type=split_targets, default=[], help="targets that may lack kernels")
    text("--compiler", "the compiler whose version to record")
    text("--rocwmma", "where rocWMMA came from")
    path("--rocwmma-include", "the folder that holds rocwmma/rocwmma-version.hpp")
    path("--arguments-file", "the CMake or make arguments, one per line")
    text("--build", "the build's name in the matrix")
    parser.add_argument("--max-size", type=int, default=GITHUB_ASSET_LIMIT, metavar="BYTES")
