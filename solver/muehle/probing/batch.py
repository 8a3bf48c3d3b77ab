"""Answering a batch of positions, as a stream of JSON lines."""

import json
from collections.abc import Callable
from io import BufferedIOBase
from typing import Any, TextIO

from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.notation.batch import read_batch
from muehle.notation.positions import parse_position
from muehle.support.errors import MuehleError
from muehle.support.text import stream_lines


def answer_batch(
    variant: Variant, stream: BufferedIOBase, out: TextIO, answer: Callable[[Position], dict[str, Any]]
) -> int:
    """Answer every position of `stream`, and return the exit status of the first failure."""
    status = 0
    for number, text in read_batch(stream_lines(stream, out.flush)):
        try:
            reply = answer(parse_position(variant, text))
        except MuehleError as error:
            reply, status = error.to_json() | {"error": f"line {number}: {error}"}, status or error.status
        out.write(json.dumps(reply) + "\n")
    return status
