"""Whether a ROCm's rocBLAS has kernels for a GPU."""

from typing import NamedTuple

from gfxmatrix.catalog.entries import RocmRelease
from gfxmatrix.model.evidence import DECLARED, UNCONFIRMED, Citation


class Kernels(NamedTuple):
    present: bool
    cite: Citation

    @property
    def word(self) -> str:
        if self.cite.strong:
            return "yes" if self.present else "no"
        return "likely" if self.present else "unknown"


def is_released(release: RocmRelease, windows: bool) -> bool:
    return not windows or release.layout != "classic" or bool(release.installer)


def is_official(release: RocmRelease, processor: str, windows: bool) -> bool:
    return processor in (release.windows_official if windows else release.official)


def kernels(release: RocmRelease, processor: str, windows: bool, via: str = "") -> Kernels:
    own_sdk = windows and release.layout == "classic"
    having, lacking = ("windows_official", "windows_no_kernels") if own_sdk else ("kernels", "no_kernels")
    # What a matrix declares outranks what we ship.
    for field in (lacking, having):
        if release.cite(field).evidence == DECLARED and processor in getattr(release, field):
            return Kernels(field == having, release.cite(field))
    if via == "apt" and processor in release.no_apt_kernels:
        return Kernels(False, release.cite("no_apt_kernels"))
    if own_sdk:
        if processor in release.windows_no_kernels:
            return Kernels(False, release.cite("windows_no_kernels"))
        # No listing of the HIP SDK's kernels was seen, so only what AMD supports can be taken to have them.
        cite = release.cite("windows_official")
        if processor in release.windows_official or not release.windows_official:
            return Kernels(True, cite.weakened())
        return Kernels(False, cite.weakened(UNCONFIRMED))
    if processor in release.no_kernels:
        return Kernels(False, release.cite("no_kernels"))
    return Kernels(processor in release.kernels, release.cite("kernels"))
