"""The values that say what to download."""

from collections.abc import Mapping

from gfxmatrix.model.download import GitRef
from gfxmatrix.model.lock import Lock
from gfxmatrix.model.plan import Plan
from gfxmatrix.model.version import NIGHTLY
from gfxmatrix.resolve.downloads import expand, mirrored
from gfxmatrix.resolve.pins import rocwmma_download
from gfxmatrix.resolve.setup import Setup

Mirrors = Mapping[str, str]
_NO_LOCK = Lock()


def pulled_image(name: str, plan: Plan) -> str:
    """With its digest when it is locked, which Docker checks whichever mirror serves it."""
    return mirrored(plan.lock.image(name), plan.mirrors)


def _device_packages(setup: Setup, kernels: bool) -> list[str]:
    """Kernels come in one wheel per target. A target that AMD does not build has none to ask for."""
    unknown = [name for name in setup.covered if name not in setup.catalog.targets]
    return [name for name in setup.covered if kernels and name in (*setup.release.kernels, *unknown)]


def rocm_values(setup: Setup, mirrors: Mirrors, kernels: bool) -> dict[str, str]:
    values, route = {"ROCM_VERSION": str(setup.rocm)}, setup.route
    if route is None or setup.via == "container":
        return values
    values["ROCM_URL"] = mirrored(expand(route.url, setup, kernels), mirrors)
    if setup.via == "wheels":
        extras = ["libraries", "devel", *(f"device-{name}" for name in _device_packages(setup, kernels))]
        values["ROCM_PACKAGES"] = f"rocm[{','.join(extras)}]"
    elif setup.via == "apt":
        rocwmma = " rocwmma-dev" if setup.classic and setup.build.rocwmma.value.kind == "sdk" else ""
        values |= {
            "ROCM_KEY_URL": mirrored(expand(route.key, setup), mirrors),
            "ROCM_SUITE": expand(route.suite, setup),
            "ROCM_PIN": expand(route.pin, setup),
            "ROCM_PACKAGES": expand(route.packages, setup) + rocwmma,
        }
    return values | {"ROCM_ROOT": expand(route.root, setup)} if route.root else values


def rocwmma_values(setup: Setup, mirrors: Mirrors, lock: Lock = _NO_LOCK) -> dict[str, str]:
    download = rocwmma_download(setup)
    if download is None:
        return {}
    if isinstance(download, GitRef):
        # git checks what it fetches against the commit.
        pin = lock.commit(download.repositories, download.ref)
        repositories, ref = (pin[:1], pin[1]) if pin else (download.repositories, download.ref)
        return {"ROCWMMA_URL": " ".join(mirrored(url, mirrors) for url in repositories), "ROCWMMA_REF": ref}
    url = download.repository
    if deb := lock.deb(url):
        return {"ROCWMMA_URL": mirrored(f"{url}/{deb.file}", mirrors), "ROCWMMA_SHA256": deb.hash}
    if name := setup.catalog.release(setup.deb_version).deb:
        url += f"/pool/main/r/rocwmma-dev/rocwmma-dev_{name}_amd64.deb"
    return {"ROCWMMA_URL": mirrored(url, mirrors)}


def nightly_files(setup: Setup, mirrors: Mirrors, kernels: bool) -> tuple[tuple[str, str], ...]:
    """The listings, and the files in them, that a nightly must have before this build can use it."""
    if setup.rocm != NIGHTLY or setup.route is None:
        return ()
    url = rocm_values(setup, mirrors, kernels)["ROCM_URL"]
    if setup.via == "tarball":
        listing, _, name = url.rpartition("/")
        return ((f"{listing}/", name),)
    platform = "win_amd64" if setup.windows else "linux_x86_64"
    parts = ["core", "libraries", "devel", *(f"device-{name}" for name in _device_packages(setup, kernels))]
    return tuple(
        (
            f"{url.rstrip('/')}/rocm-sdk-{part}/",
            f"rocm_sdk_{part.replace('-', '_')}-{{version}}-py3-none-{platform}.whl",
        )
        for part in parts
    )


def repository_url(repository: str, mirrors: Mirrors) -> str:
    return mirrored(f"https://github.com/{repository}", mirrors)
