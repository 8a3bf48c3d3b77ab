"""Answering a batch of positions, as a stream of JSON lines."""

import json
import logging
from collections.abc import Callable
from io import BufferedIOBase
from typing import Any, TextIO

from muehle.database.answer import notices_json
from muehle.game.position import Position
from muehle.game.variant import Variant
from muehle.notation.batch_files import MAX_JSON_LINE, read_batch, read_question
from muehle.notation.rows import Rows
from muehle.support.errors import MuehleError, as_notice, at_line
from muehle.support.messages import Message
from muehle.support.text import stream_lines


def answer_batch(
    variant: Variant,
    stream: BufferedIOBase,
    out: TextIO,
    answer: Callable[[Position], dict[str, Any]],
    numbering: str | None = None,
) -> int:
    """Answer every position of `stream`, and return the exit status of the first failure, or 0 if there is none."""
    status, number = 0, 0
    for number, text in read_batch(Rows(stream_lines(stream, out.flush, MAX_JSON_LINE), live=not stream.seekable())):
        try:
            position, notices = read_question(variant, text, numbering)
            reply = answer(position)
            reply |= notices_json(notices)
        except MuehleError as error:
            reply, status = error.to_json() | {"error": at_line(number, str(error))}, status or error.status
        out.write(json.dumps(reply) + "\n")
    if not number:
        logging.getLogger("muehle").warning(as_notice(Message("the batch has no position.")))
    return status
