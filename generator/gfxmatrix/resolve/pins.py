"""Which downloads of a plan a lock pins."""

import re
from collections.abc import Iterable, Iterator

from gfxmatrix.model.download import AptPackage, GitRef, Image, Lockable
from gfxmatrix.model.lock import COMMIT, Lock
from gfxmatrix.model.source import Located
from gfxmatrix.resolve.downloads import base_image
from gfxmatrix.resolve.resolved import Resolved
from gfxmatrix.resolve.setup import Setup


def images(setup: Setup) -> Iterator[Located[Image]]:
    """The image that a build starts from, and the bare one that its Dockerfile may end in."""
    build, imaged = setup.build, "docker" in setup.outputs
    if setup.windows:
        return
    if build.image or setup.via == "container":
        yield Located(Image(base_image(setup)), (build.image or build.rocm).span)
    if setup.system and setup.system.image and setup.via != "system":
        if build.image or setup.via == "container":
            bare = imaged and not build.dockerfile.keep_sdk
        else:
            bare = imaged or (setup.hosted is not None and setup.hosted.system != setup.os)
        if bare:
            yield Located(Image(setup.system.image), build.os.span)


def rocwmma_download(setup: Setup) -> AptPackage | GitRef | None:
    source, catalog = setup.build.rocwmma.value, setup.catalog
    if source.kind == "git":
        return GitRef(tuple(home.url for home in catalog.rocwmma_homes(source.ref)), source.ref)
    if source.kind != "deb":
        return None
    # A known file name ends in the Ubuntu release that it was built for. Every repository has 22.04.
    system = catalog.systems.get(f"ubuntu-{catalog.release(setup.deb_version).deb.rpartition('~')[2]}")
    repository = catalog.routes["classic/apt"].url.replace("{short}", setup.deb_version.short)
    return AptPackage(repository, (system or catalog.systems["ubuntu-22.04"]).suite, "rocwmma-dev")


def lockable(resolved: Resolved) -> list[Located[Lockable]]:
    """One item for each place that causes it. What the matrix itself gives by hash needs no pin."""
    found: list[Located[Lockable]] = []
    for setup, _, _ in resolved.builds:
        found += [Located(image.value, image.span) for image in images(setup) if "@" not in image.value.name]
        source, download = setup.build.rocwmma, rocwmma_download(setup)
        if download and not re.fullmatch(COMMIT, source.value.ref.lower()):
            found.append(Located(download, source.span))
    return found


def unpinned(wanted: Iterable[Located[Lockable]], lock: Lock) -> list[Located[Lockable]]:
    return [item for item in dict.fromkeys(wanted) if lock.pins.keys().isdisjoint(item.value.keys)]


def still_needed(wanted: Iterable[Located[Lockable]], lock: Lock) -> Lock:
    keys = {key for item in wanted for key in item.value.keys}
    return Lock({key: pin for key, pin in lock.pins.items() if key in keys})
