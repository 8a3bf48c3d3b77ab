"""Games: records held against the rules."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from muehle.game.position import Move, Position
from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, VariantLike, built_in_variant, load_variant
from muehle.notation.moves import parse_move
from muehle.notation.positions import parse_position
from muehle.notation.records import Record, split_records
from muehle.notation.sanmill import READING_ORDER, require_three_rings
from muehle.support.arguments import as_instance, as_items, wrong_type
from muehle.support.errors import InputError, quoted
from muehle.support.text import decode

# Sanmill's Morabaraba draws on a full board, and its Twelve Men's Morris does not.
_SANMILL_TAGS = {"morabaraba": "Twelve Men's Morris", "morabaraba-draw": "Morabaraba"}


@dataclass(frozen=True)
class Game:
    """A start and the legal moves from it."""

    start: Position
    moves: tuple[Move, ...] = ()
    tags: dict[str, str] = field(default_factory=dict)

    def positions(self) -> Iterator[Position]:
        """The start, and the position after each move."""
        yield (position := self.start)
        for move in self.moves:
            yield (position := position.play(move))

    @property
    def end(self) -> Position:
        *_, last = self.positions()
        return last


def read_games(text: str | bytes, variant: VariantLike | None = None) -> list[Game]:
    """Every game in `text`, in any of the known forms. Bytes may have any of the usual encodings.

    The rules are those of `variant` if it is given, else of each game's Variant tag, else of Nine Men's Morris.
    """
    if not isinstance(text, str | bytes | bytearray):
        raise wrong_type("text", text, "text, or the bytes of a file")
    chosen, games = None if variant is None else load_variant(variant), []
    for number, record in enumerate(split_records(text if isinstance(text, str) else decode(text)), 1):
        try:
            games.append(game_of(record, chosen))
        except InputError as error:
            raise InputError(f"game {number}: {error}") from None
    return games


def _built_in_by_tag(tag: str) -> Variant:
    return built_in_variant("morabaraba-draw" if tag.lower() == "morabaraba" else tag)


def variant_tag(variant: Variant) -> str:
    """The Variant tag of a game under these rules. It never reads back as other rules."""
    if variant.name in BUILT_IN:
        return _SANMILL_TAGS.get(variant.name, built_in_variant(variant.name).title)
    try:
        _built_in_by_tag(variant.name)
    except InputError:
        return variant.name
    return f"{variant.name} (own rules)"


def tagged_variant(record: Record, own: Iterable[Variant] = ()) -> Variant | None:
    """The variant that the record names, among the user's `own` and then the built-in ones."""
    tag = record.tag("Variant")
    for variant in own:
        if tag == variant_tag(variant) or (tag == variant.name and tag not in BUILT_IN):
            return variant
    if tag in ("", "?", "-"):
        return built_in_variant("nine") if record.tag("Site").lower() == "playok" else None
    try:
        return _built_in_by_tag(tag)
    except InputError:
        raise InputError(f"the Variant tag {quoted(tag)} names no built-in variant. Give --variant.") from None


def game_of(record: Record, variant: Variant | None, own: Iterable[Variant] = ()) -> Game:
    if record.fault:
        raise InputError(record.fault)
    if variant := variant or tagged_variant(record, own):
        return _played(record, _start(record, variant))
    try:
        return _played(record, _start(record, built_in_variant("nine")))
    except InputError as error:
        raise InputError(f"{error} The record names no variant, so it was read as nine.{_fitting(record)}") from None


def _fitting(record: Record) -> str:
    """A hint at the variant under which the record goes furthest, if that is not nine."""

    def legal_moves(name: str) -> int:
        count = -1
        with suppress(InputError):
            start, count = _start(record, built_in_variant(name)), 0
            for _ in _legal_moves(record, start):
                count += 1
        return count

    name = max(("nine", "morabaraba", *BUILT_IN), key=legal_moves)
    extent = "its moves are" if legal_moves(name) == len(record.moves) else f"the first {legal_moves(name)} moves are"
    return "" if name == "nine" else f" With --variant {name}, {extent} legal."


def _start(record: Record, variant: Variant) -> Position:
    return parse_position(variant, record.tag("FEN")) if record.tag("FEN") else Position.start(variant)


def _legal_moves(record: Record, position: Position) -> Iterator[Move]:
    for number, text in enumerate(record.moves, 1):
        try:
            move = parse_move(position, _from_numbers(position.variant, text) if text[0].isdigit() else text)
        except InputError as error:
            raise InputError(f"move {number} ({text}): {error}") from None
        yield move
        position = position.play(move)


def _played(record: Record, start: Position) -> Game:
    record.check_numbers(start.turn == "black")
    tags = record.tags | ({"Result": record.result} if record.result and not record.tag("Result") else {})
    return Game(start, tuple(_legal_moves(record, start)), tags)


def _from_numbers(variant: Variant, text: str) -> str:
    """A move in PlayOK's numbers, under the points' names."""
    require_three_rings(variant, "PlayOK's numbering of the points")

    def name(number: re.Match[str]) -> str:
        if not 1 <= int(number[0]) <= len(READING_ORDER):
            raise InputError(f"{number[0]} is not one of PlayOK's points, 1 to 24.")
        return READING_ORDER[int(number[0]) - 1]

    return re.sub(r"(?<![a-wyz])[0-9]+", name, text)


def read_moves(start: Position, text: str) -> Game:
    """The one game in `text`, from `start` unless its FEN tag says otherwise."""
    records = split_records(text)
    record = next(records, Record())
    if next(records, None):
        raise InputError("this is more than one game. `muehle analyse` reads several.")
    if record.fault:
        raise InputError(record.fault.removeprefix("line 1: " if "\n" not in text.strip() else ""))
    tagged = None
    with suppress(InputError):  # a tag that names some variant of the user's
        tagged = tagged_variant(record, [start.variant])
    if tagged and tagged != start.variant:
        raise InputError(f"the Variant tag says {tagged.name}, not {start.variant.name}.")
    if record.tag("FEN"):
        tagged_start = _start(record, start.variant)
        if start not in (tagged_start, Position.start(start.variant)):
            raise InputError(f"the FEN tag starts the game from {tagged_start}, not from {start}.")
        start = tagged_start
    return _played(record, start)


def play_moves(start: Position, moves: str | Iterable[Move | str]) -> Position:
    """The position after the moves: a list of them, or one text with or without numbers."""
    text = moves if isinstance(moves, str) else " ".join(map(str, as_items("moves", moves)))
    return read_moves(as_instance("start", start, Position), text).end
