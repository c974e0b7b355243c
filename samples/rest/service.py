"""The code under test: a REST service that keeps notes in memory."""

import json
import uuid
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer


class Service(HTTPServer):
    """Listens on a free port of the loopback address."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.notes: dict[str, str] = {}


class Handler(BaseHTTPRequestHandler):
    server: Service

    def reply(self, status: HTTPStatus, body: object = None) -> None:
        content = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def given_text(self) -> str:
        return str(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])

    def note(self) -> str:
        return self.path.removeprefix("/notes/")

    def do_POST(self) -> None:
        note = uuid.uuid4().hex
        self.server.notes[note] = self.given_text()
        self.reply(HTTPStatus.CREATED, {"id": note})

    def do_GET(self) -> None:
        if self.path == "/notes":
            self.reply(HTTPStatus.OK, list(self.server.notes))
        elif self.note() in self.server.notes:
            self.reply(HTTPStatus.OK, {"text": self.server.notes[self.note()]})
        else:
            self.reply(HTTPStatus.NOT_FOUND)

    def do_PUT(self) -> None:
        text = self.given_text()
        if self.note() not in self.server.notes:
            return self.reply(HTTPStatus.NOT_FOUND)
        self.server.notes[self.note()] = text
        return self.reply(HTTPStatus.NO_CONTENT)

    def do_DELETE(self) -> None:
        existed = self.server.notes.pop(self.note(), None) is not None
        self.reply(HTTPStatus.NO_CONTENT if existed else HTTPStatus.NOT_FOUND)
