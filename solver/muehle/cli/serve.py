"""`muehle serve`."""

import socket
from functools import partial
from pathlib import Path

import click

from muehle.cli.common import db_option, limit_option, notice, tables_option
from muehle.game.variant import Variant
from muehle.game.variant_file import load_variant
from muehle.support.errors import InputError, needs_extra, quoted, reason_of
from muehle.support.messages import Message
from muehle.tables.folder import resolve_root
from muehle.tables.solved_variants import find_variant
from muehle.tables.stats import Kind


@click.command()
@click.argument("variants", nargs=-1)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one.")
@limit_option
@tables_option
@db_option
def command(
    variants: tuple[str, ...], host: str, port: int, limit: int | None, kind: Kind | None, db: Path | None
) -> None:
    """Serve the board explorer and the JSON API, for the built-in variants and the variant files VARIANTS."""
    with needs_extra("web", "muehle serve"):
        import uvicorn

        from muehle.web.app import create_app
        from muehle.web.guard import guards, is_loopback
        from muehle.web.served import Games

    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family)
    except (OSError, UnicodeError) as error:
        raise InputError(
            "cannot listen on {host}, port {port}: {reason}. Try another --port.",
            host=quoted(host),
            port=port,
            reason=reason_of(error),
        ) from None
    private: list[Path] = []
    if not is_loopback(ip := str(address[0])):
        # Other machines must not learn where the files lie. Only an absolute path can be told from other text.
        files = {name: Path(name).absolute() for name in variants if Path(name).is_file()}
        db, variants = resolve_root(db).absolute(), tuple(str(files.get(name, name)) for name in variants)
        private = [db, *(file.parent for file in files.values())]
    loaders = [partial(_load, name, db, limit) for name in variants or ["nine"] * bool(limit)]
    app = create_app(Games(db, loaders, kind), guards(host, ip), private)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = f"[{host}]" if ":" in host else host
    url = f"http://{name}:{listener.getsockname()[1]}/"
    notice(Message("The explorer is at {url} (Ctrl-C stops it).", url=url))
    config = uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])


def _load(name: str, db: Path | None, limit: int | None) -> Variant:
    return load_variant(find_variant(name, db), limit=limit)
