"""Reading games: playing the moves of a record under the rules, as far as they are legal."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from muehle.game.position import Move, Position
from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, VariantLike, built_in_variant, load_variant
from muehle.notation.numbering import check_numbering, play_record
from muehle.notation.position_text import Reading, as_position, read_position
from muehle.notation.records import Record, only_record, split_records
from muehle.notation.replay import Replay
from muehle.notation.variant_tags import check_settings, fits, notices_on_rules, suits_settings, tagged_variant
from muehle.support.arguments import as_instance, as_items, wrong_type
from muehle.support.errors import InputError, as_notice, at_line, quoted
from muehle.support.messages import Message
from muehle.support.text import decode, without_controls

_log = logging.getLogger("muehle")


@dataclass(frozen=True)
class Game:
    """A game: a starting position, and the legal moves that were played from it."""

    start: Position
    moves: tuple[Move, ...] = ()
    tags: dict[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = field(default=(), compare=False)
    """Notices on what was skipped in the game's record, or could have been read otherwise."""
    error: InputError | None = field(default=None, compare=False)
    """The first error in the game's record, if it has one. `moves` are then the moves before that error."""

    def positions(self) -> Iterator[Position]:
        """Yield the starting position, and then the position after each move."""
        yield (position := self.start)
        for move in self.moves:
            yield (position := position.play(move))

    @property
    def end(self) -> Position:
        *_, last = self.positions()
        return last


def as_game(variant: Variant, start: Game | Position | str | None, *, owed: bool = False) -> Game:
    """Turn a caller's `start` into a game. It may be a game, a position, its text, or None for the empty board."""
    if isinstance(start, Game):
        return replace(start, start=as_position(variant, start.start, owed=owed))
    return Game(Position.start(variant) if start is None else as_position(variant, start, owed=owed))


def read_games(
    text: str | bytes,
    variant: VariantLike | None = None,
    *,
    numbering: str | None = None,
    partial: bool = False,
    limit: int | None = None,
) -> list[Game]:
    """Read every game in `text`, in any of the known forms. Bytes may have any of the usual encodings.

    The rules are those of `variant` if it is given, else of each game's Variant tag, else of Nine Men's Morris.
    `numbering` says how to read the points: "playok", "openspiel" or "morabaraba". With `partial`, a record that goes
    wrong gives its legal moves and an `error`, instead of raising that. A `limit` is added to each game's rules.
    """
    if not isinstance(text, str | bytes | bytearray):
        raise wrong_type("text", text, "text, or the bytes of a file")
    check_numbering(numbering)
    chosen, games = None if variant is None else load_variant(variant), []
    for number, record in enumerate(split_records(text if isinstance(text, str) else decode(text)), 1):
        try:
            games.append(game := game_of(record, chosen, numbering=numbering, limit=limit))
            if game.error and not partial:
                raise game.error
        except InputError as error:
            raise InputError("game {number}: {error}", number=number, error=error) from None
    return games


def game_of(
    record: Record,
    variant: Variant | None = None,
    own: Iterable[Variant] = (),
    *,
    default: Variant | None = None,
    numbering: str | None = None,
    limit: int | None = None,
) -> Game:
    """Play a record's moves as far as they are legal. Only a record without usable rules or start raises an error.

    The rules are `variant`, else those that the record names among the user's `own` and the built-in ones, else
    `default`, else nine. A `limit` is added to whichever it is.
    """
    tagged = None if variant else tagged_variant(record, own)
    rules = load_variant(variant or tagged or default or "nine", limit=limit)
    if variant or tagged or default:
        if not variant:
            check_settings(record, rules)
        return _game(record, rules, numbering, by_tag=bool(tagged))
    try:
        check_settings(record, rules)
        game = _game(record, rules, numbering)
    except InputError as error:
        raise _with_guessed_rules(error, record, numbering) from None
    # Other rules cannot mend what is unreadable, nor a game that the limit has ended.
    if game.error and len(game.moves) < len(record.moves) and game.end.plies_left != 0:
        return replace(game, error=_with_guessed_rules(game.error, record, numbering))
    return game


def read_moves(start: Position, text: str, numbering: str | None = None) -> Game:
    """Read the one game in `text`, whose moves must all be legal and have their captures.

    The game begins at `start`, unless that is the empty board and the text gives a start of its own.
    """
    record, tagged = only_record(text), None
    with suppress(InputError):  # a tag that names some variant of the user's
        tagged = tagged_variant(record, [start.variant])
    if tagged and not fits(tagged, start.variant):
        raise InputError(
            "the Variant tag says {tagged}, not {variant}.", tagged=tagged.name, variant=start.variant.name
        )
    own_start = _start(record, start.variant) if record.start else Reading(start)
    if start not in (own_start.position, Position.start(start.variant)):
        raise InputError(
            "the record starts the game from {given}, not from {start}.", given=own_start.position, start=start
        )
    played, notices = _play(record, own_start, numbering)
    if error := played.error or played.unfinished:
        raise error
    notices += notices_on_rules(record, start.variant, by_tag=False)
    return Game(own_start.position, tuple(played.moves), record.tags, tuple(notices))


def play_moves(start: Position, moves: str | Iterable[Move | str], *, numbering: str | None = None) -> Position:
    """Play `moves` from `start`, and return the position after them. They are a list, or one text, numbered or not.

    `numbering` is as for `read_games`. Notices go to the logger "muehle".
    """
    text = moves if isinstance(moves, str) else " ".join(map(str, as_items("moves", moves)))
    check_numbering(numbering)
    game = read_moves(as_instance("start", start, Position), text, numbering)
    for notice in game.notices:
        _log.warning(as_notice(notice))
    return game.end


def _start(record: Record, variant: Variant) -> Reading:
    start = read_position(variant, record.start) if record.start else Reading(Position.start(variant))
    if record.on_hands and not start.position.white_in_hand + start.position.black_in_hand:
        raise InputError(
            "{text} speaks of stones in hand, but the position has none. End the position with them, like :H6,6, or "
            "in a diagram add the line 'In hand: White 6, Black 6'.",
            text=quoted(record.on_hands),
        )
    return start


def _game(record: Record, variant: Variant, numbering: str | None, by_tag: bool = False) -> Game:
    start = _start(record, variant)
    played, notices = _play(record, start, numbering)
    if played.unfinished and not played.error:
        last = record.moves[-1]
        message = Message(
            "the last move ({text}) closes a mill, but the record ends before its capture. It is left out.",
            text=last.text,
        )
        notices.append(at_line(last.line, message))
    notices += notices_on_rules(record, variant, by_tag=by_tag)
    error = played.error
    if not error and (reason := record.tag("CutShort")):
        error = InputError("the record was saved from one that is cut short: {reason}", reason=without_controls(reason))
    return Game(start.position, tuple(played.moves), record.tags, tuple(notices), error)


def _play(record: Record, start: Reading, numbering: str | None) -> tuple[Replay, list[str]]:
    """Play a record's moves up to its first fault of any kind. Return them with the notices on reading the record."""
    played, on_numbering = play_record(record, start.position, numbering)
    return played, [*record.notices, *start.notices, *_on_first_number(record, start.position), *on_numbering]


def _on_first_number(record: Record, start: Position) -> Iterator[str]:
    """Yield notices if a record's first move number suggests that its beginning is missing."""
    if record.numbers and (first := record.numbers[0]).ply == 0:
        if first.number > 1 and start == Position.start(start.variant):
            yield at_line(
                first.line,
                Message("the record begins at move {number}, but is played from the empty board.", number=first.number),
            )
        if first.resumes and start.turn == "white":
            yield at_line(
                first.line,
                Message("{number}... announces a move of Black's, but it was read as White's.", number=first.number),
            )


def _with_guessed_rules(error: InputError, record: Record, numbering: str | None) -> InputError:
    """Add to the error of a record that names no variant a hint at the variant under which it goes furthest."""

    def legal_moves(name: str) -> int:
        with suppress(InputError):
            return _play(record, _start(record, built_in_variant(name)), numbering)[0].words_read
        return -1

    message = Message("{error} The record names no variant, so it was read as nine.", error=error)
    possible = [name for name in ("nine", "lasker", "morabaraba", *BUILT_IN) if suits_settings(record, name)]
    if not possible:
        return InputError("{message} No built-in variant has the rules of its settings.", message=message)
    name = max(possible, key=legal_moves)
    if name == "nine" or ("nine" in possible and legal_moves(name) <= legal_moves("nine")):
        return InputError(message)
    if legal_moves(name) == len(record.moves):
        return InputError("{message} With --variant {name}, its moves are legal.", message=message, name=name)
    return InputError("{message} With --variant {name}, more of its moves are legal.", message=message, name=name)
