"""The commands of Sanmill's protocol, which is modelled on the UCI of chess."""

import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Self

from muehle.database.database import Database
from muehle.game.position import Position
from muehle.game.value import Value
from muehle.game.variant_file import VariantLike, load_variant, without_limit
from muehle.game.variant_schema import MOVE_LIMITS
from muehle.notation.foreign import engine_line
from muehle.notation.games import Game
from muehle.notation.positions import read_position
from muehle.notation.records import MAX_PLIES
from muehle.notation.replay import Written, replay
from muehle.play.engine.choosing import choose, spoken_parts
from muehle.play.levels import LEVELS, player_at
from muehle.support.arguments import as_instance, as_integer
from muehle.support.errors import InputError, MuehleError, quoted
from muehle.support.text import without_controls
from muehle.tables.folder import PathLike
from muehle.tables.solved_variants import find_variant
from muehle.tables.stats import Kind

MAX_LINE = 16 * MAX_PLIES
MAX_SEED = (1 << 31) - 1
_WON = 10_000
"""The score of a game that is won. Each ply of the distance takes one off."""
_OPTION = re.compile(r"name (?P<name>.*?)(?: value(?: (?P<value>.*))?)?", re.IGNORECASE)


class Engine:
    """An engine that answers the protocol line by line. `level` is a weaker level, or None for perfect play."""

    def __init__(
        self,
        variant: VariantLike,
        db: PathLike | None = None,
        *,
        seed: int | None = None,
        traps: bool = True,
        level: int | None = None,
        tables: Kind | None = None,
    ) -> None:
        self._variant, self._db, self._kind = find_variant(variant, db), db, tables
        self._database = Database(self._variant, db, tables=tables)
        self._seed = None if seed is None else as_integer("seed", seed, 0)
        self._traps, self._level = traps, level
        self._line = engine_line.START
        """The text of the last `position` command. It is read again at each `go`, since the rules may change."""
        self._new_player()
        self.has_quit = False
        self.status = 0
        """The exit status of the first failure, or 0 while there has been none."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def answer(self, line: str) -> list[str]:
        """Carry out one command, and return the lines to send back.

        A failure is reported in an `info string`, and a `go` gets its `bestmove` even then.
        """
        command, _, rest = " ".join(as_instance("line", line, str).split()).partition(" ")
        commands: dict[str, Callable[[], list[str] | None]] = {
            "uci": self._introduce,
            "isready": lambda: ["readyok"],
            "ucinewgame": lambda: self._set_position(engine_line.START),
            "setoption": lambda: self._set_option(rest),
            "position": lambda: self._set_position(rest),
            "go": self._go,
            "stop": lambda: None,  # each `go` has had its answer already
            "quit": self._quit,
            "": lambda: None,
        }
        if (command := command.lower()) not in commands:
            return [f"info string The command {quoted(command)} is unknown, and was ignored."]
        try:
            if len(line) > MAX_LINE:
                self._line = ""  # a `go` must not answer for the position before
                raise InputError(f"a line may have at most {MAX_LINE:,} characters.")
            return commands[command]() or []
        except MuehleError as error:
            self.status = self.status or error.status
            return [
                f"info string Error: {without_controls(str(error))}",
                *[_result(0, 0, 0, "none")] * (command == "go"),
            ]

    def _introduce(self) -> list[str]:
        seed, limit = -1 if self._seed is None else self._seed, self._database.variant.rules.move_limit or 0
        return [
            f"id name muehle {version('muehle')} ({self._variant.name})",
            "id author the muehle developers",
            f"option name Seed type spin default {seed} min -1 max {max(seed, MAX_SEED)}",
            f"option name Traps type check default {'true' if self._traps else 'false'}",
            f"option name Level type spin default {self._level or 0} min 0 max {LEVELS[-1]}",
            f"option name MoveLimit type spin default {limit} min 0 max {MOVE_LIMITS[-1]}",
            "uciok",
        ]

    def _quit(self) -> None:
        self.has_quit = True

    def _new_player(self) -> None:
        self._player = player_at(self._database, self._level, self._seed, traps=self._traps)
        self._captures_due: dict[Position, tuple[str, Value]] = {}
        """The words of the last chosen move that are still to be sent, by the position in which each is due."""

    def _set_option(self, text: str) -> list[str] | None:
        if not (option := _OPTION.fullmatch(text)):
            raise InputError("write an option like this: setoption name Level value 3")
        name, value = option["name"], option["value"] or ""
        match name.lower():
            case "seed":
                seed = _number("Seed", value, -1, max(self._seed or 0, MAX_SEED))
                self._seed = None if seed < 0 else seed
            case "traps" if value.lower() in ("true", "false"):
                self._traps = value.lower() == "true"
            case "traps":
                raise InputError(f"Traps must be true or false, not {quoted(value)}.")
            case "level":
                self._level = _number("Level", value, 0, LEVELS[-1]) or None
            case "movelimit":
                self._set_limit(_number("MoveLimit", value, 0, MOVE_LIMITS[-1]))
            case _:
                return [f"info string The option {quoted(name)} is unknown, and was ignored."]
        self._new_player()
        return None

    def _set_limit(self, limit: int) -> None:
        variant = load_variant(self._variant, limit=limit) if limit else without_limit(self._variant)
        replaced, self._database = self._database, Database(variant, self._db, tables=self._kind)
        replaced.close()

    def _set_position(self, text: str) -> None:
        self._line = text
        self._history()  # so that a fault is reported at once

    def _history(self) -> list[Position]:
        """Replay the last `position` command, and return the game's positions. The last one may owe a capture."""
        line = engine_line.split(self._line)
        start, notices = read_position(self._database.variant, line.start)
        if notices:  # a search from a position that was only partly read would be worthless
            raise InputError(notices[0])
        played = replay(start, map(Written, engine_line.whole_moves(line.moves)))
        if played.error:
            raise played.error
        return [*Game(start, tuple(played.moves)).positions(), *[played.end] * bool(played.unfinished)]

    def _go(self) -> list[str]:
        history = self._history()
        position = history[-1]
        if result := position.result():
            return [_result(0, _score(position, result), 0, "none")]
        if position not in self._captures_due:
            move, value = choose(self._database, self._player, history, is_perfect=self._level is None)
            self._captures_due = {due: (word, value) for due, word in spoken_parts(position, move)}
        word, value = self._captures_due.pop(position)
        return [_result(_distance(value) or 1, _score(position, value), len(position.legal_moves()), word)]


def _number(name: str, text: str, least: int, most: int) -> int:
    if not re.fullmatch(r"-?[0-9]{1,30}", text):
        raise InputError(f"{name} must be a whole number, not {quoted(text)}.")
    return as_integer(name, int(text), least, most)


def _distance(value: Value) -> int:
    return (value.quiet_plies if value.plies is None else value.plies) or 0


def _score(position: Position, value: Value) -> int:
    """Turn a value for the side to move into the protocol's score, which is always from White's side."""
    return value.sign * (_WON - _distance(value)) * (1 if position.turn == "white" else -1)


def _result(depth: int, score: int, nodes: int, move: str) -> str:
    return f"info depth {depth} score cp {score} nodes {nodes} bestmove {move}"
