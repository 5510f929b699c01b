"""ASGI middleware that counts what a client sends before the application sees it."""

import warnings
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any, Unpack

from ._limits import Limits
from ._messages import closing
from ._native import Counter, RequestMeter

__all__ = ["TallyMiddleware", "route_path"]

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]


def route_path(scope: Scope) -> str:
    """The path that routes are matched against, which is without the server's root path."""
    path: str = scope["path"]
    root: str = scope.get("root_path", "")
    return path[len(root) :] if f"{path}/".startswith(f"{root}/") else path


class TallyMiddleware:
    """Holds each request's body, and each WebSocket message, to the limits and rules.

    Wrap the whole application in it, so that no middleware reads a body first.

    A request for which `exempt` returns `True` goes uncounted to `exempt_app`, or else to `app`.
    Decide by method and `route_path`, never by a header. A WebSocket's method is "WEBSOCKET".
    """

    def __init__(
        self,
        app: App,
        *,
        exempt: Callable[[Scope], bool] | None = None,
        exempt_app: App | None = None,
        **limits: Unpack[Limits],
    ) -> None:
        Counter(**limits)  # A bad limit fails here, and not at each request.
        for name, value in {"exempt": exempt, "exempt_app": exempt_app}.items():
            if value is not None and not callable(value):
                raise TypeError(f"{name} must be callable, not {value!r}")
        if exempt is None and exempt_app is not None:
            raise TypeError("exempt_app needs exempt, which says what goes there")
        if exempt is not None and exempt_app is None:
            warnings.warn(
                "exempt requests reach the application uncounted, and FastAPI decodes JSON for any "
                "route with a body parameter; give exempt_app an application that decodes none",
                stacklevel=2,
            )
        self._app = app
        self._exempt = exempt
        self._exempt_app = app if exempt_app is None else exempt_app
        self._limits = limits
        self._has_checked_order = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._has_checked_order:
            self._has_checked_order = True
            _warn_of_outer_middleware(scope)
        if scope["type"] not in ("http", "websocket"):
            await self._app(scope, receive, send)
        elif self._is_exempt(scope):
            await self._exempt_app(scope, receive, send)
        elif scope["type"] == "http":
            await self._guard_request(scope, receive, send)
        else:
            await self._guard_messages(scope, receive, send)

    def _is_exempt(self, scope: Scope) -> bool:
        if self._exempt is None:
            return False
        if scope["type"] == "websocket":
            # Not the handshake's GET, or a rule that exempts GET would exempt every message.
            scope = {"method": "WEBSOCKET", **scope}
        # An async function's coroutine is truthy, and must not exempt everything.
        return self._exempt(scope) is True

    async def _guard_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        # ASGI allows any iterable, and the application has to read it again.
        scope["headers"] = list(scope["headers"])
        headers = [(name.decode("latin-1").lower(), value) for name, value in scope["headers"]]
        meter = RequestMeter(headers, **self._limits)
        body = bytearray()
        # The server says `100 Continue` at the first `receive`, so the headers are judged first.
        message: Message = {"type": "http.request", "more_body": True}
        while message["type"] == "http.request":
            chunk = bytes(message.get("body", b""))
            if problem := meter.feed(chunk, is_last=not message.get("more_body")):
                return await _respond(send, *problem)
            body += chunk
            if not message.get("more_body"):
                held = [{"type": "http.request", "body": bytes(body), "more_body": False}]
                body.clear()
                return await self._app(scope, _after(held, receive), send)
            message = await receive()

    async def _guard_messages(self, scope: Scope, receive: Receive, send: Send) -> None:
        closed: Message | None = None

        async def receive_counted() -> Message:
            nonlocal closed
            message = closed or await receive()
            for payload in filter(None, (message.get("text"), message.get("bytes"))):
                if why := closing(payload, self._limits):
                    closed = {"type": "websocket.disconnect", **why}
                    await send({"type": "websocket.close", **why})
                    return closed
            return message

        async def send_while_open(message: Message) -> None:
            if not closed:
                await send(message)
            elif message["type"] != "websocket.close":
                raise ConnectionError(closed["reason"])

        await self._app(scope, receive_counted, send_while_open)


def _warn_of_outer_middleware(scope: Scope) -> None:
    """Starlette's `add_middleware` puts each later one outside. Its own decode no body."""
    outer: list[str] = []
    for middleware in getattr(scope.get("app"), "user_middleware", ()):
        factory = middleware.cls
        if isinstance(factory, type) and issubclass(factory, TallyMiddleware):
            if outer:
                warnings.warn(
                    f"{', '.join(outer)} can read a body before TallyMiddleware has counted it; "
                    "wrap the application instead: app = TallyMiddleware(api)",
                    stacklevel=1,
                )
            return
        module = getattr(factory, "__module__", "")
        # That module runs the functions of `@app.middleware`.
        if module == "starlette.middleware.base" or not module.startswith("starlette."):
            outer.append(getattr(factory, "__name__", repr(factory)))


def _after(held: list[dict[str, Any]], receive: Receive) -> Receive:
    async def replay() -> Message:
        return held.pop() if held else await receive()

    return replay


async def _respond(send: Send, status: int, headers: list[list[str]], body: str) -> None:
    headers = [*headers, ["content-length", str(len(body))]]
    encoded = [(name.encode(), value.encode()) for name, value in headers]
    await send({"type": "http.response.start", "status": status, "headers": encoded})
    await send({"type": "http.response.body", "body": body.encode()})
