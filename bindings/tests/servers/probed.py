"""Serves the `app` of the code that it is given, and prints its port.

`GET /probe` tells the longest text that `json.loads` has been given, and the peak memory in KiB.
"""

import json
import re
import socket
import sys
from pathlib import Path

import uvicorn
from starlette.responses import JSONResponse

code, root_path = sys.argv[1:]
loads, longest = json.loads, 0


def watched_loads(text, **options):
    global longest
    longest = max(longest, len(text))
    return loads(text, **options)


async def probed(scope, receive, send):
    app = program["app"]
    if scope.get("path") == f"{root_path}/probe":
        peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
        app = JSONResponse({"decoded": longest, "peak": int(peak)})
    await app(scope, receive, send)


program = {"__name__": "main"}
exec(code, program)
json.loads = watched_loads
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
config = uvicorn.Config(probed, log_level="warning", lifespan="on", root_path=root_path)
uvicorn.Server(config).run([listener])
