"""What else changes when an entry of `builds:` goes to another ROCm."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gfxmatrix.catalog.catalog import Catalog, tagged_release
from gfxmatrix.model.build import Build, Rocwmma
from gfxmatrix.model.source import Located
from gfxmatrix.model.version import Version, parse_version
from gfxmatrix.resolve.downloads import expand
from gfxmatrix.resolve.project import ProjectFacts
from gfxmatrix.resolve.setup import Setup

_AMD_IMAGE = re.compile(r"((?:.*/)?rocm/dev-[a-z0-9.-]+):([0-9]{1,3}(?:\.[0-9]{1,3}){1,2})(-complete|-full)?")


class Move(NamedTuple):
    """`via` and `image` are what the entry has afterwards, changed or not."""

    old: Version
    new: Version
    via: str | None
    image: str | None
    sources: dict[Rocwmma, Rocwmma]
    notes: tuple[str, ...]

    def applied(self, build: Build) -> Build:
        """Every value keeps its place, so that findings about the result point into the file as it is."""
        source = build.rocwmma.value
        return replace(
            build,
            rocm=Located(self.new, build.rocm.span) if build.rocm.value == self.old else build.rocm,
            rocwmma=Located(self.sources.get(source, source), build.rocwmma.span),
            via=Located(self.via, build.via.span) if build.via and self.via else None,
            image=Located(self.image, build.image.span) if build.image and self.image else None,
        )


def is_amd_image(image: str, rocm: Version) -> bool:
    match = _AMD_IMAGE.fullmatch(image)
    return match is not None and parse_version(match[2]) == rocm


def plan_move(builds: Sequence[Build], old: Version, new: Version, project: ProjectFacts) -> Move:
    first = builds[0]
    staying = [build for build in builds if build.rocm.value != old]
    moved = [replace(build, rocm=Located(new, build.rocm.span)) for build in builds if build.rocm.value == old]
    notes: list[str] = []

    via = first.via.value if first.via else None
    if via not in (None, "system") and any(Setup(build, project).route is None for build in moved):
        defaults = {Setup(replace(build, via=None), project).via for build in (*moved, *staying)}
        # Builds whose default routes differ can share only the absence of a value.
        via = defaults.pop() if len(defaults) == 1 else None

    image = first.image.value if first.image else None
    linux = next((setup for build in moved if not (setup := Setup(build, project)).windows), None)
    if image and linux and not staying:
        image = _following_image(image, old, linux)
        if via is None and linux.via != "container" and project.catalog.release(old).layout == "classic":
            notes.append(f"ROCm {new} is installed via {linux.via} inside {image}; `via: container` uses its own")

    sources: dict[Rocwmma, Rocwmma] = {}
    taken = {build.rocwmma.value for build in builds}
    for source in dict.fromkeys(build.rocwmma.value for build in moved):
        following = _following_source(source, old, new, project.catalog)
        if following == source:
            continue
        if any(build.rocwmma.value == source for build in staying):
            notes.append(f"`rocwmma: {source}` stays, since the other versions in the list use it too")
        elif following in taken:
            notes.append(f"`rocwmma: {source}` stays, since the list already has `{following}`")
        else:
            sources[source] = following
            taken.add(following)
    return Move(old, new, via, image, sources, tuple(notes))


def _following_image(image: str, old: Version, setup: Setup) -> str:
    # A digest is that of the old tag, and would win over the new one.
    match = _AMD_IMAGE.fullmatch(image.partition("@")[0])
    route = setup.catalog.routes.get(f"{setup.release.layout}/container")
    if match is None or route is None or not is_amd_image(match[0], old):
        return image
    tag = expand(route.url, setup).rpartition(":")[2]
    return f"{match[1]}:{tag if match[3] else tag.removesuffix('-complete')}"


def _following_source(source: Rocwmma, old: Version, new: Version, catalog: Catalog) -> Rocwmma:
    classic = catalog.release(new).layout == "classic"
    if source.kind == "git" and tagged_release(source.ref) == old and not new.suffix:
        return Rocwmma("git", ref=f"rocm-{new}" if classic else f"therock-{new.short}")
    if source.kind != "deb":
        return source
    if not classic:
        return Rocwmma("sdk")
    if source.deb is None or (source.deb >= new and source.deb != old):
        return source
    known = [version for version in catalog.versions if version.series == new.series and catalog.release(version).deb]
    nearest = min(known, key=lambda version: (abs(version.patch - new.patch), version), default=new)
    return Rocwmma("deb", deb=max(nearest, source.deb) if new > old else nearest)
