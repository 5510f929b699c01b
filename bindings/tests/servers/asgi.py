"""FastAPI under uvicorn, as test_guards.py expects a server. Takes a dialect, prints its port."""

import socket
import sys
from typing import Annotated, Any

import uvicorn
from fastapi import Body, FastAPI, Request, Response, WebSocket
from jsontally.asgi import TallyMiddleware

RULES = {"refuse": "ambiguous", "names": ["role"], "max_members": 2, "max_name_bytes": 8}

app = FastAPI()
app.add_middleware(
    TallyMiddleware,
    exempt=lambda scope: scope["path"] == "/upload",
    dialect=sys.argv[1],
    max_values=100,
    max_depth=8,
    max_bytes=300_000,
    max_string_bytes=200_000,
    max_number_bytes=150,
    **(RULES if "rules" in sys.argv else {}),
)


@app.post("/json")
async def decode(value: Annotated[Any, Body()]):
    return value


@app.post("/echo")
@app.post("/upload")
async def echo(request: Request):
    return Response(await request.body())


@app.websocket("/socket")
async def messages(socket: WebSocket):
    await socket.accept()
    async for value in socket.iter_json():
        await socket.send_json(value)


listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="on")).run([listener])
