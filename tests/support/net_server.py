"""A web server on loopback that has one net, and can misbehave."""

import contextlib
import http.server
import threading


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server, wanted = self.server, self.headers["Range"]
        server.ranges.append(wanted)
        first = int(wanted.removeprefix("bytes=")[:-1]) if wanted and server.resumes else 0
        if self.path.startswith("/moved"):
            return self.answer(302, b"Moved", Location=self.path.removeprefix("/moved"))
        if self.path.startswith("/missing"):
            return self.answer(404, b"<html>Not found</html>")
        if first >= len(server.body):
            return self.answer(416, b"")
        extent = (
            {"Content-Range": f"bytes {first}-{len(server.body) - 1}/{len(server.body)}"} if first else {}
        )
        self.answer(206 if first else 200, server.body[first:], **extent)

    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": self.server.claimed_length or len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body[: self.server.cut_after])

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve(body):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.ranges, server.resumes = body, [], True
        server.cut_after = server.claimed_length = None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
