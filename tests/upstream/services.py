"""AMD's hosts, Docker Hub and GitHub's API in their documented formats. All is 404 until it is published."""

import gzip
import hashlib
import json

from tests.upstream.server import Response, Server

HOSTS = (
    *("repo.radeon.com", "repo.amd.com", "stable.repo.amd.com", "nightly.repo.amd.com", "rocm.nightlies.amd.com"),
    *("download.amd.com", "github.com", "api.github.com", "registry-1.docker.io", "auth.docker.io"),
)
CLASSIC = "https://repo.radeon.com/rocm/apt"
WHEELS_7 = "https://repo.amd.com/rocm/whl-multi-arch"
WHEELS_10 = "https://stable.repo.amd.com/rocm/whl-next"
TARBALLS_10 = "https://stable.repo.amd.com/rocm/core/tarball"
RELEASES = "https://api.github.com/repos/ROCm/TheRock/releases"
REGISTRY_TOKEN = "anonymous-pull-token"


def sha256(content):
    return hashlib.sha256(content).hexdigest()


class Services(Server):
    def __init__(self, delay=0):
        super().__init__(delay)
        self.mirrors = {f"https://{host}": f"{self.url}/{host}" for host in HOSTS}
        self._listed = {}
        self.add("https://auth.docker.io/token", json.dumps({"token": REGISTRY_TOKEN, "expires_in": 300}).encode())

    def add(self, url, answer):
        self.routes[url.removeprefix("https:/")] = Response(body=answer) if isinstance(answer, bytes) else answer

    def image(self, name, content=b""):
        """Returns its digest."""
        repository, _, tag = name.partition(":")
        digest = f"sha256:{sha256(name.encode() + content)}"
        scope = f"repository:{repository}:pull"
        challenge = f'Bearer realm="https://auth.docker.io/token",service="registry.docker.io",scope="{scope}"'

        def manifest(request):
            if request.headers.get("Authorization") != f"Bearer {REGISTRY_TOKEN}":
                return Response(401, headers={"WWW-Authenticate": challenge})
            if "application/vnd.oci.image.index.v1+json" not in request.headers["Accept"]:
                return Response(404)
            return Response(headers={"Docker-Content-Digest": digest})

        for reference in (tag, digest):
            self.add(f"https://registry-1.docker.io/v2/{repository}/manifests/{reference}", manifest)
        return digest

    def apt(self, repository, suite, packages):
        """`packages` maps names to versions. Returns each one's file and hash."""
        files, stanzas = {}, []
        for name, version in packages.items():
            file, content = f"pool/main/r/{name}/{name}_{version}_amd64.deb", f"!<arch>\n{name} {version}".encode()
            self.add(f"{repository}/{file}", content)
            files[name] = (file, sha256(content))
            stanzas.append(
                f"Package: {name}\nVersion: {version}\nDescription: a package\n Package: not-a-field\n"
                f"Filename: {file}\nSize: {len(content)}\nSHA256: {sha256(content)}\n"
            )
        self.apt_index(repository, suite, "\n".join(stanzas).encode())
        return files

    def apt_index(self, repository, suite, index):
        forms = {"main/binary-amd64/Packages": index, "main/binary-amd64/Packages.gz": gzip.compress(index)}
        hashes = "".join(f" {sha256(content)} {len(content):>8} {name}\n" for name, content in forms.items())
        for name, content in (forms | {"Release": f"Suite: {suite}\nSHA256:\n{hashes}".encode()}).items():
            self.add(f"{repository}/dists/{suite}/{name}", content)

    def classic(self, folder, rocwmma="2.2.0.70201-81~24.04", suite="noble"):
        """Returns rocwmma-dev's file and hash."""
        self.add("https://repo.radeon.com/rocm/rocm.gpg.key", b"-----BEGIN PGP PUBLIC KEY BLOCK-----")
        self._link(f"{CLASSIC}/", f"{folder}/")
        packages = {"rocwmma-dev-rpath": "1", "rocm-hip-sdk": folder, "rocwmma-dev": rocwmma}
        return self.apt(f"{CLASSIC}/{folder}", suite, packages)["rocwmma-dev"]

    def wheels(self, index, version, targets=("gfx1100",), platforms=("linux_x86_64", "win_amd64")):
        self._link(f"{index}/rocm/", f"../rocm-{version}.tar.gz")
        for part in ("core", "libraries", "devel", *(f"device-{target}" for target in targets)):
            for platform in platforms:
                name = f"rocm_sdk_{part.replace('-', '_')}-{version}-py3-none-{platform}.whl"
                self._link(f"{index}/rocm-sdk-{part}/", f"../{name}#sha256={'0' * 64}")

    def _link(self, page, target):
        self._listed.setdefault(page, []).append(f'<a href="{target}">a file</a><br/>')
        self.add(page, f"<!DOCTYPE html><html><body>{''.join(self._listed[page])}</body></html>".encode())

    def tarball(self, folder, name):
        self.add(f"{folder}/{name}", gzip.compress(b"tar"))
        self._listed.setdefault(folder, []).append({"name": name, "mtime": 1790000000})
        self.add(f"{folder}/", f"<script>\nconst files = {json.dumps(self._listed[folder])};\n</script>".encode())

    def installer(self, edition):
        self.add(
            f"https://download.amd.com/developer/eula/rocm-hub/AMD-Software-PRO-Edition-{edition}-For-HIP.exe",
            b"MZ\x90",
        )

    def commit(self, repository, ref, commit):
        for name in (ref, commit):
            self.add(f"https://api.github.com/repos/{repository}/commits/{name}", commit.encode())

    def releases(self, *pages):
        """Each page is a list of tags, or of whole records."""
        for number, page in enumerate(pages, 1):
            records = [{"tag_name": r, "draft": False, "prerelease": False} if isinstance(r, str) else r for r in page]
            link = f'<{RELEASES}?page={number + 1}>; rel="next", <{RELEASES}?page={len(pages)}>; rel="last"'
            response = Response(200, json.dumps(records).encode(), {"Link": link} if number < len(pages) else {})
            self.add(RELEASES if number == 1 else f"{RELEASES}?page={number}", response)
