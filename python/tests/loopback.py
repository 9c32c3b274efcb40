"""Small HTTP servers: one for any handler, and a relay that can disturb the way to the real service."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests


@dataclass
class Request:
    method: str
    path: str
    authorization: str | None
    body: dict | None


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    seconds_per_byte: float = 0


@contextmanager
def serving(handle: Callable[[Request], Reply]) -> Iterator[str]:
    closed = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            reply = handle(Request(self.command, self.path, self.headers["authorization"], json.loads(sent or "null")))
            body = json.dumps(reply.body).encode()
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in {"content-type": "application/json", **reply.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                while reply.seconds_per_byte and body and not closed.wait(reply.seconds_per_byte):
                    self.wfile.write(body[:1])
                    body = body[1:]
                self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            closed.set()
            server.shutdown()


class Relay:
    """Passes each request on to `target`, unless a test replaces `handle`."""

    def __init__(self, target: str) -> None:
        self.target = target
        self.url = ""
        self.seen: list[Request] = []
        self.handle: Callable[[Request], Reply] = self.forward

    def __call__(self, request: Request) -> Reply:
        self.seen.append(request)
        return self.handle(request)

    def forward(self, request: Request) -> Reply:
        headers = {"authorization": request.authorization}
        url = self.target + request.path
        try:
            answer = requests.request(request.method, url, json=request.body, headers=headers, timeout=30)
        except requests.ConnectionError:
            # A claim can still be waiting when the service is stopped.
            return Reply({}, 502)
        return Reply(answer.json(), answer.status_code)

    def bodies(self, route: str) -> list[dict]:
        return [request.body for request in self.seen if request.path.endswith(route)]
