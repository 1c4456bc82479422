"""Everything that a plan downloads. It is read from the values that the generated steps get, so the two agree."""

import re
from collections.abc import Iterator, Mapping

from gfxmatrix.model.download import AptPackage, File, GitRef, Image, Need, Wheel
from gfxmatrix.model.lock import Lock
from gfxmatrix.render.locations import rocwmma_values
from gfxmatrix.render.shape import split
from gfxmatrix.resolve.pins import images, rocwmma_download
from gfxmatrix.resolve.resolved import Resolved
from gfxmatrix.resolve.setup import Setup


def needs_of(resolved: Resolved) -> list[Need]:
    """Where there is a pin, it is the pinned thing that has to exist."""
    lock, plan = resolved.plan.lock, resolved.plan._replace(mirrors={}, lock=Lock())
    needs: list[Need] = []
    for planned in resolved.builds:
        setup = planned.setup
        for index, image in enumerate(images(setup)):
            name = lock.image(image.value.name)
            is_rocm = setup.via == "container" and index == 0
            needs.append(Need(Image(name), image.span, is_rocm, locked=name != image.value.name))
        for output in setup.outputs:
            needs += _rocm(setup, split(planned, plan, output)[1].rocm)
        needs += _rocwmma(setup, lock)
        if kernels := setup.build.package.kernels:
            needs.append(Need(File(kernels.value.url), kernels.span))
    return list(dict.fromkeys(needs))


def _rocm(setup: Setup, values: Mapping[str, str]) -> Iterator[Need]:
    url, span = values.get("ROCM_URL"), setup.build.rocm.span
    if url is None:
        return
    if setup.via == "wheels":
        yield Need(Wheel(url, "rocm", str(setup.rocm)), span, True)
        for part in ("core", *re.findall(r"[\w-]+(?=[],])", values["ROCM_PACKAGES"])):
            wheel = Wheel(url, f"rocm-sdk-{part}", str(setup.rocm), setup.platform)
            cause = next((t.span for t in setup.build.targets if part == f"device-{t.processor}"), span)
            yield Need(wheel, cause, not part.startswith("device-"))
    elif setup.via == "apt":
        kind, _, pattern = values["ROCM_PIN"].partition(" ")
        yield Need(File(values["ROCM_KEY_URL"]), (setup.build.via or setup.build.rocm).span)
        for name in values["ROCM_PACKAGES"].split():
            package = AptPackage(url, values["ROCM_SUITE"], name, pattern if kind == "version" else "*")
            yield Need(package, setup.build.rocwmma.span) if name == "rocwmma-dev" else Need(package, span, True)
    else:
        yield Need(File(url), span, True)


def _rocwmma(setup: Setup, lock: Lock) -> Iterator[Need]:
    download, span = rocwmma_download(setup), setup.build.rocwmma.span
    if isinstance(download, GitRef):
        pin = lock.commit(download.repositories, download.ref)
        yield Need(GitRef((pin[0],), pin[1]), span, locked=True) if pin else Need(download, span)
    elif download and (deb := lock.deb(download.repository)):
        yield Need(File(f"{download.repository}/{deb.file}", deb.hash), span, locked=True)
    elif download:
        url = rocwmma_values(setup, {})["ROCWMMA_URL"]
        yield Need(File(url) if url.endswith(".deb") else download, span)
