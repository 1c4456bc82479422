"""An HTTP server on loopback whose answers a test sets."""

import contextlib
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


@dataclass
class Response:
    """`manner` is "hang" (no answer), "drop" (closed at once), "cut" (half a body) or "drip" (a body with no end)."""

    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    manner: str = ""


class Request(NamedTuple):
    method: str
    path: str
    headers: dict


class Server(ThreadingHTTPServer):
    """`routes` maps a path, with or without its query, to a Response or to a function of the Request."""

    request_queue_size = 64

    def __init__(self, delay=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"
        self.delay, self.routes, self.faults, self.requests = delay, {}, {}, []
        self.stopping = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def fail(self, part, response, times=99):
        """Answers this to the next requests whose path holds `part`."""
        self.faults[part] = [response] * times

    def asked(self, part):
        return [request for request in self.requests if part in request.path]

    def answer(self, request):
        self.requests.append(request)
        for part, responses in self.faults.items():
            if part in request.path and responses:
                return responses.pop()
        found = self.routes.get(request.path) or self.routes.get(request.path.partition("?")[0]) or Response(404)
        return found(request) if callable(found) else found


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        response = self.server.answer(Request(self.command, self.path, dict(self.headers)))
        self.server.stopping.wait(None if response.manner == "hang" else self.server.delay)
        if response.manner in ("hang", "drop"):
            return
        with contextlib.suppress(ConnectionError):
            self.send_response(response.status)
            length = {"cut": 2 * len(response.body), "drip": 2**20}.get(response.manner, len(response.body))
            for name, value in {"Content-Length": length, **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.body if self.command == "GET" else b"")
            while response.manner == "drip" and not self.server.stopping.wait(0.01):
                self.wfile.write(b" ")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
