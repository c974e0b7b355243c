"""Drives a real SQLite database. A second connection shows what has been committed."""

import json
import sqlite3
import sys
import tempfile
from pathlib import Path


class Sqlite:
    """One method for each action and observer of the model."""

    def __init__(self, file: Path) -> None:
        self.writer = sqlite3.connect(file, isolation_level=None)
        self.writer.execute("PRAGMA synchronous = OFF")
        self.writer.execute("CREATE TABLE pairs (key TEXT PRIMARY KEY, value INTEGER)")
        self.reader = sqlite3.connect(file, isolation_level=None)

    def close(self) -> None:
        self.reader.close()
        self.writer.close()

    def succeeds(self, statement: str, *values: object) -> bool:
        try:
            self.writer.execute(statement, values)
        except (sqlite3.IntegrityError, sqlite3.OperationalError):
            return False
        return True

    def insert(self, key: str, value: int) -> bool:
        return self.succeeds("INSERT INTO pairs VALUES (?, ?)", key, value)

    def delete(self, key: str) -> int:
        return self.writer.execute("DELETE FROM pairs WHERE key = ?", (key,)).rowcount

    def begin(self) -> bool:
        return self.succeeds("BEGIN")

    def commit(self) -> bool:
        return self.succeeds("COMMIT")

    def rollback(self) -> bool:
        return self.succeeds("ROLLBACK")

    def rows(self) -> dict[str, int]:
        return dict(self.writer.execute("SELECT * FROM pairs"))

    def committed(self) -> dict[str, int]:
        return dict(self.reader.execute("SELECT * FROM pairs"))


def serve(file: Path) -> None:
    system = Sqlite(file)
    for line in sys.stdin:
        request = json.loads(line)
        answer = {}
        if "reset" in request:
            system.close()
            file.unlink()
            system = Sqlite(file)
        else:
            answer["result"] = getattr(system, request["action"].lower())(*request["args"])
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        serve(Path(directory) / "test.db")
