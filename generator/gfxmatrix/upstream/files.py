"""Single files: installers, tarballs, packages and keys."""

import hashlib

from gfxmatrix.model.download import File
from gfxmatrix.upstream.http import AbsentError, Client, UnknownError, host
from gfxmatrix.upstream.listings import NotListedError, find_tarball

# Some servers answer for a missing file with a web page and status 200.
_STARTS = {".exe": b"MZ", ".tar.gz": b"\x1f\x8b", ".deb": b"!<arch>", ".zip": b"PK"}


def find_file(client: Client, file: File) -> None:
    if "{version}" in file.url:
        return find_tarball(client, file.url)
    reply = client.fetch(file.url, first_bytes=0 if file.sha256 else 8)
    if reply.status == 403 and file.url.endswith(".tar.gz"):
        # S3 answers 403 for a missing file, so only the folder's page can tell.
        return _find_listed(client, file.url, f"{host(reply.url)} answered 403")
    content = reply.content()
    for suffix, start in _STARTS.items():
        if file.url.endswith(suffix) and not content.startswith(start):
            raise reply.garbled(f"a {suffix} file")
    if file.sha256 and (digest := hashlib.sha256(content).hexdigest()) != file.sha256:
        raise AbsentError(f"the file there has the SHA-256 {digest}, not {file.sha256}")
    return None


def _find_listed(client: Client, url: str, refusal: str) -> None:
    """Raises either way: a file that is listed but refused may or may not reach a runner."""
    try:
        find_tarball(client, url)
    except NotListedError:
        raise
    except (AbsentError, UnknownError):
        pass
    raise UnknownError(refusal)
