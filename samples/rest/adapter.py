"""Starts the service, and turns each action into an HTTP request."""

import json
import sys
import threading
from http.client import HTTPConnection
from typing import Any

from service import Service


def send(port: int, method: str, path: str, body: object = None) -> tuple[int, Any]:
    connection = HTTPConnection("127.0.0.1", port)
    connection.request(method, path, None if body is None else json.dumps(body))
    response = connection.getresponse()
    return response.status, json.loads(response.read() or "{}")


def answer(port: int, request: dict[str, Any]) -> dict[str, Any]:
    match request.get("action"), request.get("args"):
        case "Post", [text]:
            return {"result": send(port, "POST", "/notes", {"text": text})[1]["id"]}
        case "Get", [note]:
            status, body = send(port, "GET", f"/notes/{note}")
            return {"result": status, "outputs": {"text": body.get("text", "")}}
        case "Put", [note, text]:
            return {"result": send(port, "PUT", f"/notes/{note}", {"text": text})[0]}
        case "Delete", [note]:
            return {"result": send(port, "DELETE", f"/notes/{note}")[0]}
        case "List", []:
            return {"result": send(port, "GET", "/notes")[1]}
    return {"error": f"no such action: {request}"}


def main() -> None:
    service = Service()
    threading.Thread(target=service.serve_forever, daemon=True).start()
    for line in sys.stdin:
        request = json.loads(line)
        if "reset" in request:
            service.notes.clear()
        print(json.dumps({} if "reset" in request else answer(service.server_port, request)), flush=True)


if __name__ == "__main__":
    main()
