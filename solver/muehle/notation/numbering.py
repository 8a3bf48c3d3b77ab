"""Playing a record by its numbers: those of its moves have to fit, and those of its points may be anyone's.

PlayOK counts the points from 1 and OpenSpiel from 0, and a list may suit both.
"""

from muehle.game.position import Position
from muehle.notation.foreign import NUMBERINGS
from muehle.notation.move_numbers import best_counting
from muehle.notation.records import Record
from muehle.notation.replay import Counting, Replay, Written, replay
from muehle.support.errors import InputError, at_line, quoted
from muehle.support.messages import Message

_USUAL = "playok"


def check_numbering(numbering: str | None) -> None:
    if numbering not in (None, *NUMBERINGS):
        raise InputError(
            "numbering must be one of {names}, not {numbering}.",
            names=", ".join(NUMBERINGS),
            numbering=quoted(numbering),
        )


def play_record(record: Record, start: Position, numbering: str | None = None) -> tuple[Replay, list[str]]:
    """Play a record's moves up to its first fault of any kind. Also return the notices on its point numbers."""
    moves, fault = record.moves, record.fault
    counting, fitting = best_counting(record.numbers, black_starts=start.turn == "black")
    if fitting < len(record.numbers):
        # The slip lies somewhere behind the last number that fits.
        wrong, moves = record.numbers[fitting], moves[: record.numbers[fitting - 1].ply if fitting else 0]
        message = Message(
            "the number {number} does not fit. A move before it is missing, doubled or mistyped.", number=wrong.number
        )
        fault = at_line(wrong.line, message)
    played, on_numbering = _replay_in_best_numbering(record, start, moves, counting, numbering)
    if fault and not played.error:
        played.error = InputError(fault)
    return played, on_numbering


def _replay_in_best_numbering(
    record: Record, start: Position, moves: list[Written], counting: Counting, numbering: str | None
) -> tuple[Replay, list[str]]:
    """Play a record's `moves` in the `numbering` that is asked for, or else in the one that goes furthest.

    Return the replay, and the notices on that choice.
    """
    if numbering in (None, _USUAL) and not record.numbers and _may_count_turns(moves):
        raise InputError("every third number could count the turns or be a point. Write turn numbers as 1. and 2.")
    if numbering or not _is_bare_list(record) or record.tag("Site").lower() == _USUAL or start.variant.name != "nine":
        return replay(start, moves, counting, NUMBERINGS[numbering or _USUAL]), []
    replays = {name: replay(start, moves, counting, numbers) for name, numbers in NUMBERINGS.items()}
    best = max(replays, key=lambda name: replays[name].words_read)
    notices: list[str] = []
    for name in (name for name in replays if name != best):
        taken, other = NUMBERINGS[best].TITLE, NUMBERINGS[name].TITLE
        if not replays[name].error:
            notices.append(
                Message(
                    "the numbers were read as {taken}'s. They are legal as {other}'s too, which is another game. For "
                    "that one, give --numbering {name}.",
                    taken=taken,
                    other=other,
                    name=name,
                )
            )
        elif best != _USUAL or replays[best].error:
            notices.append(
                Message(
                    "the numbers were read as {taken}'s. To read them as {other}'s, give --numbering {name}.",
                    taken=taken,
                    other=other,
                    name=name,
                )
            )
    return replays[best], notices


def _is_bare_list(record: Record) -> bool:
    return bool(record.moves) and not record.numbers and all(word.text.isdigit() for word in record.moves)


def _may_count_turns(moves: list[Written]) -> bool:
    return len(moves) > 3 and all(word.text == str(turn) for turn, word in enumerate(moves[::3], 1))
