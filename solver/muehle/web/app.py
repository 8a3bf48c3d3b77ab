"""The routes. They only read, and a request can name a variant but never a path."""

import asyncio
import inspect
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from muehle.support.errors import InputError, MissingTableError, MuehleError, quoted
from muehle.support.language import LANGUAGES, translate
from muehle.support.messages import Message, joined
from muehle.support.text import decode
from muehle.web import api, page, whole_games
from muehle.web.jobs import Jobs
from muehle.web.served import Games
from muehle.web.texts import STATIC, problem_json

MAX_QUERY_BYTES = 16 << 10
MAX_BODY_BYTES = 256 << 10

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {"Content-Security-Policy": "default-src 'self'", "X-Content-Type-Options": "nosniff"}
Endpoint = Callable[[Request], Awaitable[Response]]


def _json(request: Request, data: Any, status: int = 200) -> Response:
    text = json.dumps(data, separators=(",", ":"))
    for folder in request.app.state.private_folders:
        text = text.replace(json.dumps(str(folder))[1:-1], "DIR")
    return Response(text, status, _HEADERS, "application/json")


async def _refused(request: Request, error: Exception) -> Response:
    status = 400 if isinstance(error, InputError) else 404 if isinstance(error, MissingTableError) else 500
    if isinstance(error, HTTPException):
        status, error = error.status_code, InputError(joined("", [error.detail, "."]))
    assert isinstance(error, MuehleError)
    if request.url.path.startswith("/page/"):
        return _json(request, problem_json(error), status)
    return _json(request, error.to_json() | {"text": {each: translate(error, each) for each in LANGUAGES}}, status)


def _parameters(request: Request, names: list[str]) -> dict[str, str]:
    if len(request.scope["query_string"]) > MAX_QUERY_BYTES:
        raise InputError("the query string is longer than the limit of {limit:,} bytes.", limit=MAX_QUERY_BYTES)
    given = request.query_params
    if unknown := set(given) - set(names):
        raise InputError(
            "unknown parameter {name}. This route takes {names}.", name=quoted(min(unknown)), names=", ".join(names)
        )
    if len(given.multi_items()) > len(given):
        raise InputError("a parameter is given twice.")
    return {name: given.get(name, "") for name in names}


async def _body(request: Request) -> str:
    too_large = HTTPException(
        413, Message("the text is larger than the limit of {limit:,} bytes", limit=MAX_BODY_BYTES)
    )
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for part in request.stream():
            body += part
            if len(body) > MAX_BODY_BYTES:
                raise too_large
    except (ClientDisconnect, asyncio.CancelledError):  # the client has left, or the server is stopping
        raise InputError("the request was cut short.") from None
    return decode(bytes(body))


def _file(path: Path) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return Response(path.read_bytes(), headers=_HEADERS, media_type=_TYPES[path.suffix])

    return endpoint


def _route(path: str, answer: Callable[..., Any], jobs: Jobs, games: Games) -> Route:
    """Make the route that runs `answer` as one of the `jobs`.

    The arguments of `answer` say what the route takes: `variant` from the path, `body`, and query parameters.
    """
    _, *names = inspect.signature(answer).parameters
    takes_body, in_query = "body" in names, [name for name in names if name not in ("variant", "body")]

    async def endpoint(request: Request) -> Response:
        arguments = request.path_params | (_parameters(request, in_query) if in_query else {})
        arguments |= {"body": await _body(request)} if takes_body else {}
        return _json(request, await jobs.run(request, partial(answer, games, **arguments)))

    return Route(path, endpoint, methods=["POST" if takes_body else "GET"])


def create_app(games: Games, middleware: Sequence[Middleware], private_folders: Iterable[Path]) -> Starlette:
    """Create the explorer's app. Where a message names one of the `private_folders`, it says DIR in its place."""
    # Long work has threads of its own, so that it never keeps a single position waiting.
    short_jobs, long_jobs = Jobs(8), Jobs(3)
    short: dict[str, Callable[..., Any]] = {
        "/api": api.variants,
        "/api/{variant}": api.query,
        "/api/{variant}/game": api.rules,
        "/api/{variant}/reply": api.reply,
        "/page/settings": page.settings,
        "/page/variants": whole_games.variants,
        "/page/{variant}/position": page.position,
        "/page/{variant}/reply": page.reply,
        "/page/{variant}/offer": page.offer,
        "/page/{variant}/tree": whole_games.tree,
        "/page/{variant}/pgn": whole_games.pgn,
    }
    long: dict[str, Callable[..., Any]] = {
        "/api/{variant}/analyse": api.analyse,
        "/api/{variant}/read": api.read,
        "/page/{variant}/read": whole_games.read,
        "/page/{variant}/why": page.why,
        "/page/{variant}/review": page.review,
        "/page/{variant}/traps": page.traps,
        "/page/{variant}/drill": page.drill,
        "/page/{variant}/puzzle": page.puzzle,
    }

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        short_jobs.close()
        long_jobs.close()
        games.close()

    routes = [
        Route("/", _file(STATIC / "index.html")),
        *(Route(f"/static/{path.name}", _file(path)) for path in STATIC.iterdir() if path.suffix in _TYPES),
        *(_route(path, answer, short_jobs, games) for path, answer in short.items()),
        *(_route(path, answer, long_jobs, games) for path, answer in long.items()),
    ]
    handlers = {MuehleError: _refused, HTTPException: _refused}
    app = Starlette(routes=routes, middleware=middleware, lifespan=lifespan, exception_handlers=handlers)
    app.state.private_folders = sorted((path for path in private_folders if path != path.parent), reverse=True)
    return app
