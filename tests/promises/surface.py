"""The public surface of the installed muehle, as one fact a line.

`python tests/promises/surface.py > tests/promises/surface.txt` records it at a release. It uses nothing but that
surface, so it runs against any later release.
"""

import csv
import dataclasses
import inspect
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import click
import numpy as np
from click.testing import CliRunner

import muehle
from muehle.cli import cli

WON = "W:Wa1,b1:Ba3,b3:H1,1"
JSON_CALLS = [
    "variants --json",
    "variants three --json",
    "solve three --dry-run --json",
    "solve three --json",
    f"query three --position {WON} --json",
    "query three --values-only --json",
    "query nine --position W:Wa1,a4:Bb2,d2,f4 --fen --json",
    "query three --batch -",
    "query six --batch -",
    "analyse - --variant three --json",
    "sample three --json",
    "sample three --only-move --json",
    "stats three --json",
    "verify three --json",
    "verify round --json",
    "query five --traps --json",
    "query three --no-line --json",
    "analyse - --variant three --totals --json",
    "analyse - --variant five --limit 10 --json",
    "openings five a1 --depth 3 --json",
    "puzzles three --count 1 --seed 1 --json",
    "sample three --from-play --moves --json",
    "stats three --tables compact --json",
    "compare three --json",
    "prune three --above 2 --dry-run --json",
    "query five a1 b2 --why --json",
    "openings five --for white --json",
    "upgrade three --json",
    "export three --output {db}/three.muehle --json",
]
CSV_CALLS = ["stats three --csv", "stats three --catalogue", "sample three", "sample three --only-move"]
CSV_CALLS += ["sample five --only-move --moves", "sample five --from-play --moves"]
REQUESTS = [
    ("api", None),
    (f"api/three?position={WON}", None),
    ("api/three/analyse?position=W:W:B:H3,3&moves=a1,c3", None),
    (f"api/three/game?position={WON}&moves=c1", None),
    ("api/five?traps=1", None),
    ("api/three/reply?level=1", None),
    ("api/three/read", b'[White "A"] 1. a1'),
    ("api/six", None),
    ("api/three?moves=z9", None),
]


def parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name.startswith("_"):
            continue
        subject = f"{name}({parameter.name})"
        if parameter.kind != parameter.KEYWORD_ONLY:
            yield f"{subject} is in place {place}"
        if parameter.kind != parameter.POSITIONAL_ONLY:
            yield f"{subject} is a keyword"
        if parameter.default is not parameter.empty:
            yield f"{subject} defaults to {parameter.default!r}"
        elif parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{subject} is required"


def api():
    for name in muehle.__all__:
        yield f"muehle has {name}"
        if inspect.isfunction(item := getattr(muehle, name)):
            yield from parameters(name, item)
        elif inspect.isclass(item):
            yield from members(name, item)
    yield from (f"BUILT_IN has {name}" for name in muehle.BUILT_IN)


def members(name, kind):
    yield from (f"{name} is a {base.__name__}" for base in kind.__mro__[1:-1] if not base.__name__.startswith("_"))
    if issubclass(kind, muehle.MuehleError):
        yield f"{name} has the status {kind.status} and the kind {kind.kind}"
    else:
        yield from parameters(name, kind)
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    inherited = {*dir(Exception), *dir(tuple)}
    for member in {*dir(kind), *fields} - inherited:
        if not member.startswith("_"):
            yield f"{name} has {member}"
            if inspect.isroutine(method := getattr(kind, member, None)) and hasattr(method, "__code__"):
                yield from parameters(f"{name}.{member}", method)


def commands():
    context = click.Context(cli)
    for name in [*cli.list_commands(context), "analyze"]:
        yield f"muehle {name} is a command"
        place = 0
        for parameter in cli.get_command(context, name).params:
            if isinstance(parameter, click.Argument):
                spellings, place = [f"argument {place}"], place + 1
            else:
                spellings = parameter.opts + parameter.secondary_opts
            for subject in (f"muehle {name}({spelling})" for spelling in spellings):
                yield f"{subject} takes {'nothing' if getattr(parameter, 'is_flag', False) else 'a value'}"
                yield from (f"{subject} takes {choice}" for choice in getattr(parameter.type, "choices", ()))
                if parameter.multiple or parameter.nargs == -1:
                    yield f"{subject} may be repeated"
                if parameter.required:
                    yield f"{subject} is required"


def keys(data, path=""):
    if isinstance(data, dict):
        for key, value in data.items():
            yield f"{path}.{key}"
            yield from keys(value, f"{path}.{key}")
    elif isinstance(data, list):
        for item in data:
            yield from keys(item, f"{path}[]")


def outputs(db):
    def run(call):
        stdin = "1. a1 b2 2. a3 c2" if "analyse" in call else "W:W:B:H3,3\nnonsense"
        words = [word.replace("{db}", db) for word in call.split()]
        return CliRunner().invoke(cli, [*words, "--db", db], input=stdin).stdout.splitlines()

    for call in JSON_CALLS:
        yield from (f"{call} gives {key}" for line in run(call) for key in keys(json.loads(line)))
    for call in CSV_CALLS:
        yield from (f"{call} has {column} in place {n}" for n, column in enumerate(next(csv.reader(run(call)))))
    for options in ("--only-move", "--from-play --moves"):
        run(f"sample three {options} --output {Path(db, 'sample.npz')}")
        with np.load(Path(db, "sample.npz")) as arrays:
            yield from (f"an .npz has {name} of the kind {arrays[name].dtype.kind}" for name in arrays)


def routes(db):
    command = [sys.executable, "-m", "muehle", "serve", "--port", "0", "--db", db]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+/", server.stderr.readline())[0]
            for path, body in REQUESTS:
                try:
                    response = build_opener(ProxyHandler({})).open(address + path, body)
                except HTTPError as error:
                    response = error
                with response:
                    yield from (f"/{path} gives {response.status} {key}" for key in keys(json.load(response)))
        finally:
            server.kill()


def surface():
    with tempfile.TemporaryDirectory() as db:
        muehle.solve("three", db)
        muehle.solve("three", db, compact=True)
        muehle.solve("five", db, compact=True)
        muehle.solve("five-limit10", db)
        muehle.solve("round", db)
        Path(db, "round", "3-3-0-0.h5").write_bytes(b"")  # so that `verify` has a problem to report
        return {*api(), *commands(), *outputs(db), *routes(db)}


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
