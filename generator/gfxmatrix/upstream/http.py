"""HTTP with bounds on time, size and retries, through the matrix's mirrors."""

import threading
import time
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, TypeVar, cast
from urllib.parse import urljoin, urlsplit

import requests
from requests.adapters import HTTPAdapter

from gfxmatrix import __version__
from gfxmatrix.resolve.downloads import mirrored

T = TypeVar("T")
_REDIRECTS = (301, 302, 303, 307, 308)


class Limits(NamedTuple):
    """Times are in seconds."""

    connections: int = 16
    silence: float = 15
    pauses: tuple[float, ...] = (1, 3)
    longest_wait: float = 60
    # A server that sends a byte now and then is never silent, so there is also a bound on waiting for any answer.
    stall: float = 300
    redirects: int = 5
    pages: int = 10
    body_bytes: int = 64 * 2**20
    clock: Callable[[], float] = time.time
    sleep: Callable[[float], None] = time.sleep


class UnknownError(Exception):
    """The server did not say. The message holds no text of the server's, which could echo a token."""


class AbsentError(Exception):
    """The server said that there is no such thing."""


class Reply(NamedTuple):
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    next_page: str

    def content(self) -> bytes:
        """The body of a success."""
        if self.status not in (200, 206):
            error = AbsentError if self.status in (404, 410) else UnknownError
            raise error(f"{host(self.url)} answered {self.status}")
        return self.body

    def garbled(self, expected: str) -> UnknownError:
        return UnknownError(f"{host(self.url)} did not answer with {expected}")


def host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


class Client:
    """Safe to share between threads."""

    def __init__(self, mirrors: Mapping[str, str], limits: Limits) -> None:
        self.mirrors, self.limits = mirrors, limits
        # The adapter alone, since a session reads ~/.netrc, keeps cookies and reads a redirect's body without bound.
        self._adapter = HTTPAdapter(pool_connections=limits.connections, pool_maxsize=limits.connections)
        self._environment = requests.Session()
        self._closed_until: dict[str, float] = {}
        self._results: dict[Hashable, Future[Any]] = {}
        self._guard = threading.Lock()

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """Shares one result, or one failure, among all who ask with this key."""
        with self._guard:
            first = key not in self._results
            result = self._results.setdefault(key, Future())
        if first:
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)
        return cast(T, result.result())

    def fetch(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        *,
        method: str = "GET",
        tokens: Mapping[str, str] | None = None,
        first_bytes: int = 0,
    ) -> Reply:
        """`tokens` maps an origin to its bearer token, which goes with the first request only."""
        sent = {"User-Agent": f"gfxmatrix/{__version__}", **(headers or {})}
        sent |= {"Range": f"bytes=0-{first_bytes - 1}"} if first_bytes else {}
        visited: list[str] = []
        try:
            while len(visited) <= self.limits.redirects:
                url = self._through_mirror(url, visited)
                token = "" if visited else (tokens or {}).get(origin(url))
                visited.append(url)
                bearer = {"Authorization": f"Bearer {token}"} if token else {}
                reply = self._with_retries(method, url, sent | bearer, first_bytes)
                if reply.status not in _REDIRECTS or "Location" not in reply.headers:
                    return reply
                url = urljoin(url, reply.headers["Location"])
        except ValueError:
            raise UnknownError("an address, a proxy or a token is malformed") from None
        raise UnknownError(f"{host(visited[0])} redirects too often")

    def _through_mirror(self, url: str, visited: list[str]) -> str:
        """A mirror may name its own pages, or send us back to the original for what it lacks."""
        on_a_mirror = any(new.startswith(old) and url.startswith(f"{new}/") for old, new in self.mirrors.items())
        address = mirrored(url, self.mirrors)
        return url if on_a_mirror or address in visited else address

    def _with_retries(self, method: str, url: str, headers: Mapping[str, str], first_bytes: int) -> Reply:
        for pause in (0, *self.limits.pauses):
            self._wait(url, pause)
            try:
                reply = self._send(method, url, headers, first_bytes)
            except requests.exceptions.SSLError:
                raise UnknownError(f"there is no trusted TLS connection to {host(url)}") from None
            except requests.RequestException as error:
                if isinstance(error, ValueError):
                    raise
                problem = "did not answer in time" if isinstance(error, requests.Timeout) else "could not be read from"
                continue
            problem = f"answered {reply.status}"
            if (until := self._reopens(reply)) is not None:
                service = self._service(url)
                self._closed_until[service] = max(until, self._closed_until.get(service, 0))
            elif reply.status < 500 and reply.status != 408:
                return reply
        raise UnknownError(f"{host(url)} {problem}")

    def _service(self, url: str) -> str:
        """One mirror host may stand for many, each with limits of its own."""
        return max((new for new in self.mirrors.values() if url.startswith(f"{new}/")), key=len, default=origin(url))

    def _wait(self, url: str, pause: float) -> None:
        """A rate limit holds for every request to that host, not only the one that met it."""
        wait = self._closed_until.get(self._service(url), 0) - self.limits.clock()
        if wait > self.limits.longest_wait:
            raise UnknownError(f"{host(url)} is limiting requests, for longer than is worth waiting")
        if max(wait, pause) > 0:
            self.limits.sleep(max(wait, pause))

    def _reopens(self, reply: Reply) -> float | None:
        """When a server that turned us away will take requests again."""
        if reply.status not in (403, 429, 503):
            return None
        after, reset = (reply.headers.get(name, "").strip() for name in ("Retry-After", "X-RateLimit-Reset"))
        try:
            if after:
                return (
                    self.limits.clock() + float(after) if after.isdigit() else parsedate_to_datetime(after).timestamp()
                )
            if reply.headers.get("X-RateLimit-Remaining") == "0":
                return float(reset)
        except (ValueError, OverflowError):
            pass
        # With no time named, GitHub asks for more than a minute and Docker Hub counts in hours.
        return float("inf") if reply.status == 429 else None

    def _send(self, method: str, url: str, headers: Mapping[str, str], first_bytes: int) -> Reply:
        request = requests.Request(method, url, dict(headers)).prepare()
        settings: Mapping[str, Any] = self._environment.merge_environment_settings(url, {}, True, None, None)
        with self._adapter.send(request, timeout=self.limits.silence, **settings) as response:
            body = bytearray()
            for piece in response.iter_content(first_bytes or 2**16) if response.status_code < 300 else ():
                body += piece
                if 0 < first_bytes <= len(body):
                    break
                if len(body) > self.limits.body_bytes:
                    raise UnknownError(f"{host(url)} sent more than {self.limits.body_bytes:,} bytes")
            following = response.links.get("next", {}).get("url", "")
            return Reply(
                url, response.status_code, response.headers, bytes(body), following and urljoin(url, following)
            )
