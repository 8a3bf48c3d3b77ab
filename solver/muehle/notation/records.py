"""Gathering tokens into records, one for each game."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from muehle.notation.forms import ABOUT_HANDS
from muehle.notation.move_numbers import Number
from muehle.notation.replay import Written
from muehle.notation.results import DECIDED, pgn_result
from muehle.notation.tokens import Token, not_a_token, tokens
from muehle.support.errors import InputError, at_line, quoted
from muehle.support.messages import Message
from muehle.support.text import plain

MAX_FILE_BYTES = 16 << 20
MAX_PLIES = 10_000
MAX_REMARKS = 10_000

_LONGEST_MOVE = 64
"""The length to which a written move is cut.

Only an endless row of captures is longer, and its start gets it refused.
"""
_MOST_VARIATIONS = 1000
"""The most variations that are kept for one move. No position has so many moves, so the rest count as comments."""
_RESULT_NAMES = ("result", "ergebnis")
_USUAL_TAGS = dict.fromkeys(("white", "weiß", "weiss"), "White") | dict.fromkeys(("black", "schwarz"), "Black")
_USUAL_TAGS["ergebnis"] = "Result"
_COMMENTED_MOVE = re.compile(r"; [a-z][0-9](?![a-wyz])", re.IGNORECASE)


def tag_in(tags: dict[str, str], name: str) -> str:
    """Return the value of a tag, whatever the case of its name, or "" if there is none."""
    return next((value.strip() for key, value in tags.items() if key.lower() == name.lower()), "")


@dataclass
class Record:
    """One game as it is written. Nothing has been checked against any rules yet."""

    tags: dict[str, str] = field(default_factory=dict)
    settings: list[str] = field(default_factory=list)
    """The names of those tags that were written as `Key: value` or `Key = value`."""
    position: str = ""
    """The text of the starting position, if that stands on a line of its own."""
    moves: list[Written] = field(default_factory=list)
    """The moves as they are written, up to the `fault` if there is one."""
    numbers: list[Number] = field(default_factory=list)
    on_hands: str = ""
    """A remark or setting before the moves that speaks of stones in hand."""
    has_comments: bool = False
    notices: list[str] = field(default_factory=list)
    fault: str | None = None
    """The message about the first thing that could not be read."""

    def tag(self, name: str) -> str:
        return tag_in(self.tags, name)

    @property
    def has_variations(self) -> bool:
        return any(move.variations for move in self.moves)

    @property
    def start(self) -> str:
        """The text of the position that the game starts from, or an empty string if the record gives none."""
        return self.position or self.tag("FEN")


def split_records(text: str, first_line: int = 1) -> Iterator[Record]:
    """Yield a record for each game in `text`. A tag, a position, a result, a divider or a new "1." parts two games.

    Messages name no line if `first_line` is 0.
    """
    records = _parted(text, first_line)
    if not (record := next(records, None)):
        return
    for later in records:
        if _is_rest_of(record, later):
            due = record.numbers[-1].number + 1
            slip = Message("the move number is 1 where {due} is due, and no new game begins here.", due=due)
            record.fault = record.fault or at_line(later.numbers[0].line, slip)
        else:
            yield record
            record = later
    yield record


def _is_rest_of(record: Record, later: Record) -> bool:
    """Tell whether the "1." that parts two records is a slip: the old numbers go on, or a slide opens the new game."""
    if record.tag("Result") or later.start or not (record.numbers and later.numbers and later.moves):
        return False
    goes_on = [each.number for each in later.numbers[:2]] == [1, record.numbers[-1].number + 2]
    return goes_on or (later.numbers[0].number == 1 and not later.tags and "-" in later.moves[0].text[1:3])


def _parted(text: str, first_line: int) -> Iterator[Record]:
    draft = _Draft()

    def in_pgn() -> bool:
        return draft.has_tags

    for token in tokens(text, first_line, in_pgn):
        if draft.is_over_at(token):
            next_heading = draft.hand_on_heading()
            yield draft.finished()
            draft = _Draft()
            for earlier in next_heading:
                draft.add(earlier)
        draft.add(token)
    if draft.is_game or draft.asides:
        yield draft.finished()


def only_record(text: str) -> Record:
    """Return the record of the one game in `text`, and raise if there are several."""
    records = split_records(text, first_line=int("\n" in text.strip()))
    record = next(records, Record())
    if next(records, None):
        raise InputError(record.fault or Message("this is more than one game. `muehle analyse` reads several."))
    return record


class _Draft:
    """A record that is being read."""

    def __init__(self) -> None:
        self.record = Record()
        self.has_tags = False
        self.asides: list[Token] = []
        """The remarks and settings since the last move. What follows will tell which game they belong to."""
        self._has_moves = False
        self._results: list[Token] = []
        self._is_divided = False
        """Whether a fence or a ruled line stands behind the moves. Only a move number carries the game across one."""
        self._last_line = 0

    @property
    def is_game(self) -> bool:
        record = self.record
        return bool(self.has_tags or self._has_moves or record.position or record.numbers or record.fault)

    @property
    def _has_ended(self) -> bool:
        return bool(self._results)

    def is_over_at(self, token: Token) -> bool:
        """Tell whether `token` belongs to the next game."""
        match token.kind:
            case "tag":
                return self._has_moves or self._has_ended or token.text in self.record.tags
            case "position":
                return self._has_moves or self._has_ended or bool(self.record.start)
            case "number" if self._has_ended:
                return not self._is_next_number(token.text)
            case "number":
                return self._has_moves and token.text == "1" and token.value.count(".") < 2
            case "move" if self._is_divided:
                return True
            case "move" | "fault":
                return self._has_ended and not self.record.fault
        return False

    def add(self, token: Token) -> None:
        match token.kind:
            case "remark" | "setting":
                self._add_aside(token)
                return
            case "tag":
                self.record.tags[token.text], self.has_tags = token.value, True
            case "position":
                self.record.position = token.text
            case "number" | "move" | "capture":
                self._add_to_moves(token)
            case "result":
                self._add_result(token)
            case "variation" if self.record.moves and len(self.record.moves[-1].variations) < _MOST_VARIATIONS:
                move = self.record.moves.pop()
                self.record.moves.append(move._replace(variations=(*move.variations, token.text)))
            case "comment" | "variation":
                self.record.has_comments = True
                if _COMMENTED_MOVE.match(token.text):
                    self._notice(
                        token,
                        Message(
                            "{text} was skipped: in a game with tags, ; begins a comment.", text=quoted(token.text)
                        ),
                    )
            case "divider":
                self._is_divided = self._has_moves
            case "fault":
                self._fail(token.line, token.text)
        self._last_line = token.line

    def hand_on_heading(self) -> list[Token]:
        """Remove and return the remarks and settings that head the next game.

        This game keeps the first ones, as long as they stand on its last line or state its result.
        """

        def is_ours(aside: Token) -> bool:
            return aside.line == self._last_line or aside.text.lower() in _RESULT_NAMES

        ours = list(takewhile(is_ours, self.asides))
        heading, self.asides = self.asides[len(ours) :], ours
        return heading

    def finished(self) -> Record:
        if not self.is_game:
            self._fail(self.asides[0].line, not_a_token(self.asides[0].text))
            self.asides = []
        self._keep_asides()
        self._add_usual_tags()
        self._settle_result()
        self._settle_bare_numbers()
        if len(self.record.moves) > MAX_PLIES:
            raise _too_long()
        return self.record

    def _notice(self, token: Token, message: str) -> None:
        self.record.notices.append(at_line(token.line, message))

    def _fail(self, line: int, message: str) -> None:
        self.record.fault = self.record.fault or at_line(line, message)

    def _is_next_number(self, digits: str) -> bool:
        return bool(self.record.numbers) and digits == str(self.record.numbers[-1].number + 1)

    def _add_aside(self, token: Token) -> None:
        if not self._has_ended and self._is_next_number(token.text.partition(".")[0]):
            self._fail(token.line, not_a_token(token.text))
            return
        self.asides.append(token)
        if len(self.asides) > MAX_REMARKS:
            raise InputError("more than {limit:,} lines in a row are no part of a game.", limit=MAX_REMARKS)

    def _keep_asides(self) -> None:
        """Add the waiting asides to the record: a setting as a tag, and a remark as a notice."""
        for aside in self.asides:
            text = f"{aside.text}: {aside.value}" if aside.value else aside.text
            is_a_name = aside.text.lower() in _USUAL_TAGS and not re.search("[0-9]", text)
            if ABOUT_HANDS.search(text) and not self._has_moves and not is_a_name:
                self.record.on_hands = text
            if aside.kind == "setting" and aside.text not in self.record.tags:
                self.record.tags[aside.text] = aside.value
                self.record.settings.append(aside.text)
            else:
                self._notice(aside, Message("{text} was taken for a remark, and skipped.", text=quoted(text)))
        self.asides = []

    def _add_to_moves(self, token: Token) -> None:
        record = self.record
        if self._has_ended:
            self._fail(token.line, Message("the moves go on after the result."))
        elif self.asides and self._has_moves:
            aside, self.asides = self.asides[0], []
            self._fail(
                aside.line,
                Message("{text} is not a move. Between moves, put a remark in {{braces}}.", text=quoted(aside.text)),
            )
        self._keep_asides()
        self._has_moves |= token.kind != "number"
        self._is_divided = False
        if record.fault:
            return
        if token.kind == "number":
            record.numbers.append(Number(int(token.text), len(record.moves), token.line, token.value.count(".") > 1))
        elif token.kind == "capture" and record.moves:
            move = record.moves.pop()
            record.moves.append(move._replace(text=(move.text + token.text)[:_LONGEST_MOVE]))
        else:
            record.moves.append(Written(token.text[:_LONGEST_MOVE], token.line, in_capitals=token.value[0].isupper()))
        if len(record.moves) > 2 * MAX_PLIES:  # half of them may yet turn out to be move numbers
            raise _too_long()

    def _add_result(self, token: Token) -> None:
        if not self._has_moves and (token.text[0].isalpha() or not self.is_game):
            if token.text != "*":
                self._add_aside(token._replace(kind="remark"))
            return
        self._keep_asides()
        if self.record.numbers and self.record.numbers[-1].ply == len(self.record.moves):
            self.record.numbers.pop()  # it numbers the result, and no move
        self._results.append(token)

    def _add_usual_tags(self) -> None:
        """Add the players and the result under their names in PGN, if the record has them under others."""
        tags = self.record.tags
        for name, value in list(tags.items()):
            if (usual := _USUAL_TAGS.get(name.lower())) and (usual != "Result" or not self.record.tag(usual)):
                tags.setdefault(usual, value)

    def _settle_result(self) -> None:
        """Make the first result that decides the game its Result tag, unless that tag decides the game already."""
        tags = self.record.tags
        name = next((name for name in tags if name.lower() == "result"), "Result")
        stated = pgn_result(plain(tags.get(name, "")).strip())
        for token in self._results:
            result = pgn_result(token.text)
            if token.text[0].isalpha():
                tags.setdefault("Termination", token.text)
            if stated not in DECIDED:
                tags[name] = stated = result
            elif result not in (stated, "*"):
                self._notice(
                    token,
                    Message(
                        "the result {result} was skipped, since the record has given {stated} before.",
                        result=result,
                        stated=stated,
                    ),
                )

    def _settle_bare_numbers(self) -> None:
        """Decide what the numbers without a dot are: moves if all moves are numbers, and else move numbers."""
        record, written = self.record, self.record.moves
        bare = [index for index, word in enumerate(written) if word.text.isdigit()]
        if not bare or all(word.text[0].isdigit() for word in written):
            return
        if record.numbers or bare[0]:
            word, record.moves = written[bare[0]], written[: bare[0]]
            record.numbers = [number for number in record.numbers if number.ply <= bare[0]]
            record.fault = at_line(word.line, Message("{text} is neither a move nor a move number.", text=word.text))
        else:
            record.moves = [word for word in written if not word.text.isdigit()]
            for before, index in enumerate(bare):
                record.numbers.append(Number(int(written[index].text), index - before, written[index].line))


def _too_long() -> InputError:
    return InputError("a game has more than {limit:,} plies.", limit=MAX_PLIES)
