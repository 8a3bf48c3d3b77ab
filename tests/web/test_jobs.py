"""The server works only for clients that still wait."""

import asyncio
import itertools
import os
import re
import signal
import socket
import subprocess
import threading
from concurrent.futures import CancelledError
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import pytest
from starlette.exceptions import HTTPException

from helpers import MUEHLE
from muehle.support.stopping import check_stop, stop_when
from muehle.web import api, page
from muehle.web.jobs import Jobs
from muehle.web.served import Games


def test_work_stops_or_never_starts_once_its_client_has_left():
    jobs, begun, started = Jobs(1), threading.Event(), []

    async def receive():
        await asyncio.to_thread(begun.wait)
        return {"type": "http.disconnect"}

    def endless():
        started.append(True)
        begun.set()
        while True:
            threading.Event().wait(0.2)
            check_stop()

    async def clients():
        requests = (jobs.run(SimpleNamespace(receive=receive), endless) for _ in range(3))
        return await asyncio.gather(*requests, return_exceptions=True)

    assert [type(result) for result in asyncio.run(clients())] == [HTTPException] * 3
    jobs.close()
    assert len(started) < 3


@pytest.mark.skipif(os.name != "posix", reason="POSIX signals")
@pytest.mark.slow
def test_long_analyses_neither_block_a_query_nor_spoil_ctrl_c(db):
    moves = ",".join(["a1-a4,b2-b4,a4-a1,b4-b2"] * 240)
    request = f"GET /api/nine/analyse?position=W:Wa1,c3,e5:Bb2,d6,f2&moves={moves} HTTP/1.1\r\nHost: localhost\r\n\r\n"
    command = [*MUEHLE, "serve", "--port", "0", "--db", db]
    default_signal = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **default_signal) as server, ExitStack() as stack:
        stack.callback(server.kill)
        port = int(re.search(r":(\d+)/", server.stderr.readline())[1])
        clients = [stack.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(60)]
        for client in clients:
            client.sendall(request.encode())
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api/three") as response:
            assert response.status == 200
        clients[-1].setblocking(False)
        with pytest.raises(BlockingIOError):  # the query has overtaken it
            clients[-1].recv(1)
        server.send_signal(signal.SIGINT)
        errors = server.communicate()[1]
    assert "Traceback" not in errors, errors[:3000]


@pytest.mark.parametrize(
    ("route", "arguments"),
    [(page.traps, ["W:W:B:H6,6"]), (page.puzzle, ["hard"]), (api.query, ["", "a3", "1"])],
    ids=["traps", "puzzle", "query with traps"],
)
def test_a_search_that_has_begun_stops_once_its_client_has_left(db, route, arguments):
    checks = itertools.count()
    with pytest.raises(CancelledError), stop_when(lambda: next(checks) >= 3):
        route(Games(db, [], None), "six", *arguments)
