"""What the catalogue and a project have for one GPU."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from gfxmatrix.catalog.catalog import Catalog
from gfxmatrix.catalog.entries import Processor
from gfxmatrix.catalog.support import is_released, kernels
from gfxmatrix.model.spelling import listed
from gfxmatrix.model.version import parse_version
from gfxmatrix.resolve.resolved import Resolved

_PLATFORMS = {"linux": False, "windows": True}


class Download(NamedTuple):
    build: str
    os: str
    rocm: str
    asset: str | None
    image_tag: str | None
    # Set when the build is for the GPU's donor and not for the GPU.
    override: str | None


def override_for(target: Processor) -> str | None:
    """major.minor.stepping, which a gfx name spells as decimal, one digit and one hex digit."""
    donor = target.donor.removeprefix("gfx")
    return f"{donor[:-2]}.{donor[-2]}.{int(donor[-1], 16)}" if donor else None


def kernel_words(target: Processor, catalog: Catalog, windows: bool) -> dict[str, str]:
    """By release: yes, likely, unknown or no."""
    releases = (catalog.release(version) for version in catalog.versions)
    refused = parse_version(target.refused_on_linux) if target.refused_on_linux and not windows else None
    return {
        release.name: "no"
        if refused and parse_version(release.name) >= refused
        else kernels(release, target.name, windows).word
        for release in releases
        if is_released(release, windows)
    }


def downloads(target: Processor, resolved: Resolved) -> list[Download]:
    """The builds for this GPU, and on Linux, failing those, the ones for its donor."""
    found = []
    for setup, names, _ in resolved.builds:
        direct = target.name in setup.covered
        asset = names.asset if "release" in setup.outputs else None
        image = names.image_tag if "docker" in setup.outputs else None
        if (asset or image) and (direct or (target.donor in setup.covered and not setup.windows)):
            found.append(
                Download(names.id, setup.os, str(setup.rocm), asset, image, None if direct else override_for(target))
            )
    served = {download.os for download in found if download.override is None}
    return [download for download in found if download.override is None or download.os not in served]


def _rocwmma(target: Processor, catalog: Catalog) -> list[str]:
    return [name for name in sorted(catalog.rocwmma, key=parse_version) if target.name in catalog.rocwmma[name].targets]


def gpu_record(target: Processor, catalog: Catalog, resolved: Resolved | None) -> dict[str, object]:
    override = override_for(target)
    return {
        "target": target.name,
        "architecture": target.architecture,
        "products": list(target.products),
        "kernels": {platform: kernel_words(target, catalog, windows) for platform, windows in _PLATFORMS.items()},
        "rocwmma": _rocwmma(target, catalog),
        "override": override and {"value": override, "donor": target.donor, **target.cite("donor")._asdict()},
        "downloads": None if resolved is None else [download._asdict() for download in downloads(target, resolved)],
    }


def gpu_text(target: Processor, catalog: Catalog, resolved: Resolved | None) -> str:
    lines = [f"{target.name} ({target.architecture})" + (f": {', '.join(target.products)}" if target.products else "")]
    lines += ["", "rocBLAS kernels in AMD's ROCm:"]
    for platform, windows in _PLATFORMS.items():
        lines += [f"  {platform.title():8}{line}" for line in _spans(kernel_words(target, catalog, windows))]
    versions = _rocwmma(target, catalog)
    lines += ["", f"rocWMMA: {f'{versions[0]} to {versions[-1]}' if versions else 'no known version supports it'}"]
    lines += ["", *_advice(target)]
    if resolved is not None:
        lines += ["", *_download_lines(target, downloads(target, resolved))]
    return "\n".join(lines)


def _spans(words: dict[str, str]) -> Iterator[str]:
    runs = [(word, [name for name, _ in run]) for word, run in groupby(words.items(), key=lambda pair: pair[1])]
    for wanted in ("yes", "likely", "unknown", "no"):
        if spans := [
            names[0] if len(names) == 1 else f"{names[0]} to {names[-1]}" for word, names in runs if word == wanted
        ]:
            yield f"{wanted:8}{', '.join(spans)}"


def _advice(target: Processor) -> Iterator[str]:
    rebuild = f"Best: a build for {target.name}, on a ROCm that has its kernels."
    if not target.donor:
        yield f"{rebuild} No HSA_OVERRIDE_GFX_VERSION is known to work for it, so otherwise rebuild."
        return
    cite = target.cite("donor")
    yield rebuild
    verb = "works" if cite.strong else "is reported or expected to work"
    setting = f"HSA_OVERRIDE_GFX_VERSION={override_for(target)}"
    yield f"On Linux, a build for {target.donor} {verb} with {setting}: {cite.source}"
    yield "On Windows the override does not exist, so rebuild."


def _download_lines(target: Processor, found: list[Download]) -> Iterator[str]:
    if not found:
        yield f"This project has no build for it. Add {target.name} to a build's `targets`."
        return
    yield "In this project:"
    for download in found:
        what = listed(filter(None, (download.asset, download.image_tag and f"the image tagged {download.image_tag}")))
        how = f", with HSA_OVERRIDE_GFX_VERSION={download.override}" if download.override else ""
        yield f"  {download.os}, ROCm {download.rocm}: {what}{how}"
