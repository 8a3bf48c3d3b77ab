"""Keeping other web sites from using the server through the browser of its user."""

import ipaddress

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address).is_loopback


def guards(host: str, address: str) -> list[Middleware]:
    """Return the middleware for a server that was told to listen on `host`, which is this IP `address`.

    A site can make its own name lead to a loopback address, so there only the machine's own names are answered.
    """
    names = ["localhost", "127.0.0.1", "::1", host, address] if is_loopback(address) else ["*"]
    hosts = [f"[{name}]" if ":" in name else name for name in names]
    return [Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False), Middleware(_SameOrigin)]


class _SameOrigin:
    """Middleware that refuses a request which a page of another origin has made. Such a page may link to ours."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = scope["type"] == "http" and _is_foreign(Headers(scope=scope), scope["path"])
        await (PlainTextResponse("Requests from other sites are refused.", 403) if is_refused else self._app)(
            scope, receive, send
        )


def _is_foreign(headers: Headers, path: str) -> bool:
    if "origin" in headers:
        return headers["origin"].partition("://")[2].lower() != headers.get("host", "").lower()
    # A browser sends no origin for an image or a frame, but it does say who asks.
    is_link_to_the_page = path == "/" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link_to_the_page
