"""Real HTTP servers on loopback."""

import contextlib
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes


@dataclass
class Response:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    cut_after: int | None = None
    """The connection closes after this many bytes of the body."""


def not_found():
    return Response(b"<html><h1>404 Not Found</h1></html>", 404, {"Content-Type": "text/html"})


def redirect(location, status=301):
    return Response(status=status, headers={"Location": location})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, unquote(path), dict(parse_qsl(query)), self.headers, body)
        if self.server.seen is not None:
            self.server.seen.append(request)
        response = self.server.answer(request)
        with contextlib.suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in ({"Content-Length": str(len(response.body))} | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.body[: response.cut_after])

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve(answer, seen=None):
    """Yields the URL, without a final slash, at which `answer` turns each Request into a Response.

    Each Request is appended to the list `seen`.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.seen = answer, seen
        thread = threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


def serve_folder(folder, seen=None):
    """As `serve`, for the files under a folder as they are at the time of each request."""

    def answer(request):
        file = Path(folder, request.path.lstrip("/"))
        if ".." in request.path.split("/") or not file.is_file():
            return not_found()
        return Response(file.read_bytes())

    return serve(answer, seen)
