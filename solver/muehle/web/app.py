"""The routes. They only read, and a request can name a variant but never a path."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from muehle.game.variant import Variant
from muehle.support.errors import InputError, MissingTableError, MuehleError, quoted
from muehle.support.text import decode
from muehle.tables.folder import PathLike
from muehle.tables.stats import Kind
from muehle.web.explorer import Explorer
from muehle.web.jobs import CheckWanted, Jobs

MAX_QUERY_BYTES = 16 << 10
MAX_BODY_BYTES = 256 << 10

_STATIC = Path(__file__).parent / "static"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {"Content-Security-Policy": "default-src 'self'", "X-Content-Type-Options": "nosniff"}
Endpoint = Callable[[Request], Awaitable[Response]]


def _json(data: Any, status: int = 200) -> Response:
    return JSONResponse(data, status, _HEADERS)


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json(InputError("{detail}.", detail=error.detail).to_json(), error.status_code)
    assert isinstance(error, MuehleError)
    return _json(
        error.to_json(), 400 if isinstance(error, InputError) else 404 if isinstance(error, MissingTableError) else 500
    )


def _parameters(request: Request, *names: str) -> list[str]:
    if len(request.scope["query_string"]) > MAX_QUERY_BYTES:
        raise InputError("the query string is longer than the limit of {limit:,} bytes.", limit=MAX_QUERY_BYTES)
    given = request.query_params
    if unknown := set(given) - set(names):
        raise InputError(
            "unknown parameter {name}. This route takes {names}.", name=quoted(min(unknown)), names=" and ".join(names)
        )
    if len(given.multi_items()) > len(given):
        raise InputError("a parameter is given twice.")
    return [given.get(name, "") for name in names]


async def _body(request: Request) -> str:
    too_large = HTTPException(413, f"the text is larger than the limit of {MAX_BODY_BYTES:,} bytes")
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


def _about_game(jobs: Jobs, answer: Callable[[str, str, str, CheckWanted], Any]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        position, moves = _parameters(request, "position", "moves")
        return _json(await jobs.run(request, partial(answer, request.path_params["variant"], position, moves)))

    return endpoint


def _file(path: Path) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return Response(path.read_bytes(), headers=_HEADERS, media_type=_TYPES[path.suffix])

    return endpoint


def create_app(db: PathLike | None = None, variants: Iterable[Variant] = (), kind: Kind | None = None) -> Starlette:
    """The explorer for the built-in variants and `variants`."""
    explorer = Explorer(db, variants, kind)
    # Work on whole games has threads of its own, so that it never keeps a single position waiting.
    short_jobs, long_jobs = Jobs(8), Jobs(2)

    async def listing(request: Request) -> Response:
        return _json(await short_jobs.run(request, lambda _: explorer.variants()))

    async def read(request: Request) -> Response:
        work = partial(explorer.read, request.path_params["variant"], await _body(request))
        return _json(await long_jobs.run(request, work))

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        short_jobs.close()
        long_jobs.close()
        explorer.close()

    routes = [
        Route("/", _file(_STATIC / "index.html")),
        *(Route(f"/static/{path.name}", _file(path)) for path in _STATIC.iterdir() if path.suffix in _TYPES),
        Route("/api", listing),
        Route("/api/{variant}", _about_game(short_jobs, explorer.query)),
        Route("/api/{variant}/game", _about_game(short_jobs, explorer.game)),
        Route("/api/{variant}/reply", _about_game(short_jobs, explorer.reply)),
        Route("/api/{variant}/analyse", _about_game(long_jobs, explorer.analyse)),
        Route("/api/{variant}/read", read, methods=["POST"]),
    ]
    return Starlette(
        routes=routes, lifespan=lifespan, exception_handlers={MuehleError: _refused, HTTPException: _refused}
    )
