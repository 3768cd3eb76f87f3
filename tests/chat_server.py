"""A server on loopback that speaks the OpenAI chat protocol, and answers as it is told to."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(
            request | {"headers": {k.lower(): v for k, v in self.headers.items()}}
        )
        status, body = 200, self.server.answer(request)
        if isinstance(body, tuple):
            status, body = body
        else:
            body = json.dumps({"choices": [{"message": {"content": body}}]})
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def chat_server(answer):
    """`answer(request)` gives the model's text, or a status and a whole body."""
    with ThreadingHTTPServer(("127.0.0.1", 0), ChatHandler) as server:
        server.answer, server.requests = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
