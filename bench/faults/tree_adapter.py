"""Implements a minimal adapter, which is used to measure the overhead of the protocol."""

import json
import sys

keys: set[int] = set()
for line in sys.stdin:
    request = json.loads(line)
    action = request.get("action")
    result = len(keys)
    if action == "Add":
        result = request["args"][0] not in keys
        keys.update(request["args"])
    elif action == "Remove":
        result = request["args"][0] in keys
        keys.difference_update(request["args"])
    elif action is None:
        keys.clear()
    sys.stdout.write(json.dumps({"result": result}) + "\n")
    sys.stdout.flush()
