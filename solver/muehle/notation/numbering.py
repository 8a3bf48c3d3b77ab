"""Playing a record by its numbers: those of its moves have to fit, and those of its points may be anyone's.

PlayOK counts the points from 1 and OpenSpiel from 0, and a list may suit both.
"""

from muehle.game.position import Position
from muehle.notation.foreign import NUMBERINGS, morabaraba
from muehle.notation.move_numbers import best_counting
from muehle.notation.records import Record
from muehle.notation.replay import Counting, Replay, Written, replay
from muehle.support.errors import InputError, at_line, quoted
from muehle.support.messages import Message

_USUAL = "playok"
_BARE_NUMBERS = (_USUAL, "openspiel")
"""The ways to read a bare list of numbers. If both suit it, the first is taken."""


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
    if not numbering and _is_in_morabarabas_names(start, moves, counting):
        return replay(start, moves, counting, morabaraba), []
    if numbering or not _is_bare_list(record) or record.tag("Site").lower() == _USUAL or start.variant.name != "nine":
        return replay(start, moves, counting, NUMBERINGS[numbering or _USUAL]), []
    replays = {name: replay(start, moves, counting, NUMBERINGS[name]) for name in _BARE_NUMBERS}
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


def _is_in_morabarabas_names(start: Position, moves: list[Written], counting: Counting) -> bool:
    """Tell whether moves have Morabaraba's own names. Raise if they are in capitals, and legal with either names."""
    found = morabaraba.has_its_names(start.variant, (word.text for word in moves))
    if found is not None or not all(word.in_capitals for word in moves):
        return bool(found)
    ours, theirs = (replay(start, moves, counting, names).words_read for names in (None, morabaraba))
    if ours == theirs > 0:
        raise InputError(
            "the moves are ambiguous: they are legal both in Morabaraba's own names and in ours. For its own, give "
            "--numbering morabaraba. For ours, write them in lower case."
        )
    return theirs > ours


def _is_bare_list(record: Record) -> bool:
    return bool(record.moves) and not record.numbers and all(word.text.isdigit() for word in record.moves)


def _may_count_turns(moves: list[Written]) -> bool:
    return len(moves) > 3 and all(word.text == str(turn) for turn, word in enumerate(moves[::3], 1))
