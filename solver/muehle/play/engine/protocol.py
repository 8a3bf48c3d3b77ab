"""The commands of Sanmill's protocol, which is modelled on the UCI of chess."""

import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.metadata import version
from typing import Self

from muehle.database.answer import best_moves
from muehle.database.database import Database
from muehle.game.position import Move, Position
from muehle.game.value import Value
from muehle.game.variant import Variant
from muehle.game.variant_file import VariantLike, load_variant, without_limit
from muehle.game.variant_schema import MOVE_LIMITS
from muehle.notation.foreign import engine_line
from muehle.notation.foreign.sanmill_rules import as_number, contradiction, is_rule, key_of
from muehle.notation.games import Game
from muehle.notation.position_text import play_line, read_position
from muehle.notation.records import MAX_PLIES
from muehle.play.engine.choosing import choose, first_word, moves_named, spoken_parts, warm_up
from muehle.play.engine.request import Request, number, read_request
from muehle.play.levels import LEVELS, player_at
from muehle.support.arguments import as_instance, as_integer
from muehle.support.errors import InputError, MuehleError, quoted
from muehle.support.messages import joined
from muehle.support.text import without_controls
from muehle.tables.both_kinds import Folders
from muehle.tables.folder import PathLike
from muehle.tables.sector import first_sector
from muehle.tables.solved_variants import find_variant
from muehle.tables.stats import Kind

MAX_LINE = 16 * MAX_PLIES
MAX_SEED = (1 << 31) - 1
_SANMILLS_LIMIT = 100
"""The move limit that Sanmill plays by unless it is told another."""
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
        self._rule_options: dict[str, tuple[str, str]] = {}
        """The name and the value of each option that has stated a rule."""
        self._limits_lacking: set[int] = set()
        self._runners_limit, self._milliseconds, self._minds_repetitions, self._is_warm = 0, 0, True, False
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
            "isready": self._get_ready,
            "ucinewgame": lambda: self._set_position(engine_line.START),
            "setoption": lambda: self._set_option(rest),
            "position": lambda: self._set_position(rest),
            "go": lambda: self._go(read_request(rest)),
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
                *{"go": [_result(0, 0, 0, "none")], "isready": ["readyok"]}.get(command, []),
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

    def _get_ready(self) -> list[str]:
        if not self._is_warm:
            self._is_warm = True
            warm_up(self._database)
        return ["readyok"]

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
        match key_of(name):
            case "seed":
                seed = number("Seed", value, -1, max(self._seed or 0, MAX_SEED))
                self._seed = None if seed < 0 else seed
            case "traps":
                self._traps = _truth("Traps", value)
            case "level":
                self._level = number("Level", value, 0, LEVELS[-1]) or None
            case "movelimit":
                self._use(self._with_limit(number("MoveLimit", value, 0, MOVE_LIMITS[-1])))
            case _:
                return self._set_runners_option(name, value)
        self._new_player()
        return None

    def _set_runners_option(self, name: str, value: str) -> list[str]:
        """Follow one of Sanmill's options, and return what there is to say about it."""
        match key := key_of(name):
            case "nmoverule":
                self._runners_limit = number(name, value, 0, MAX_SEED)
                return self._follow_runners_limit()
            case "endgamenmoverule":
                if 0 < number(name, value, 0, MAX_SEED) < (self._runners_limit or _SANMILLS_LIMIT):
                    return [f"info string No table knows a shorter limit in the endgame, so {name} is not followed."]
            case "threefoldrepetitionrule":
                self._minds_repetitions = _truth(name, value)
            case "movetime" | "movetimems":
                self._milliseconds = number(name, value, 0, MAX_SEED) * (1000 if key == "movetime" else 1)
            case _ if is_rule(self._variant, name):
                self._rule_options[key] = name, value
                self._check_rules([(name, value)])
            case _:
                return [f"info string The option {quoted(name)} is unknown, and was ignored."]
        return []

    def _check_rules(self, options: Iterable[tuple[str, str]]) -> None:
        if faults := [fault for option in options if (fault := contradiction(self._variant, *option))]:
            raise InputError(joined(" ", [*faults, "No move is given until that is changed."]))

    def _follow_runners_limit(self) -> list[str]:
        """Use the tables of the runner's limit if they cover the engine's own. Else say once what to solve."""
        limit, wanted = self._runners_limit, None
        with suppress(InputError):
            wanted = Folders(self._with_limit(limit), self._db, self._kind)
        has = set(wanted.sectors() if wanted else ())
        needed = {first_sector(self._variant)} & has or set(Folders(self._variant, self._db, self._kind).sectors())
        is_solved = wanted and has and has >= needed
        self._use(wanted.variant if wanted and is_solved else self._variant)
        self._new_player()
        if is_solved or limit in self._limits_lacking or limit == (self._variant.rules.move_limit or 0):
            return []
        self._limits_lacking.add(limit)
        advice = f" Solve them: {wanted.all[-1].commands.solve()}" if wanted else ""
        return [f"info string There are no tables for NMoveRule {limit}, so a win may take too long.{advice}"]

    def _with_limit(self, limit: int) -> Variant:
        return load_variant(self._variant, limit=limit) if limit else without_limit(self._variant)

    def _use(self, variant: Variant) -> None:
        if variant != self._database.variant:
            replaced, self._database = self._database, Database(variant, self._db, tables=self._kind)
            replaced.close()
            self._is_warm = False

    def _set_position(self, text: str) -> None:
        self._line = text
        self._history()  # so that a fault is reported at once

    def _history(self) -> list[Position]:
        """Replay the last `position` command, and return the game's positions. The last one may owe a capture."""
        line = engine_line.split(self._line)
        start, on_start = read_position(self._database.variant, line.start)
        played, on_moves = play_line(start, line.moves)
        if notices := [*on_start, *on_moves]:  # a search from a position that was only partly read would be worthless
            raise InputError(notices[0])
        return [*Game(start, tuple(played.moves)).positions(), *[played.end] * bool(played.unfinished)]

    def _go(self, request: Request) -> list[str]:
        started = time.monotonic()
        self._check_rules(self._rule_options.values())
        history, said = self._history(), []
        position, history = history[-1], history if self._minds_repetitions else history[-1:]
        if request.ignored:
            said.append(f"info string This engine does not know {quoted(' '.join(request.ignored))}, and ignored it.")
        if result := position.result():
            return [*said, _result(0, _score(position, result), 0, "none")]
        among = moves_named(position, request.searchmoves) if request.searchmoves else None
        if among or position not in self._captures_due:
            seconds = request.seconds(position.turn, self._milliseconds)
            left = None if seconds is None else seconds - (time.monotonic() - started)
            move, value = choose(self._database, self._player, history, among, left)
            self._captures_due = {due: (word, value) for due, word in spoken_parts(position, move)}
        word, value = self._captures_due.pop(position)
        if "topn" in request.numbers:
            said += self._top_moves(position, among, word)[: max(1, request.numbers["topn"])]
        return [*said, _result(_distance(value) or 1, _score(position, value), len(position.legal_moves()), word)]

    def _top_moves(self, position: Position, among: list[Move] | None, chosen: str) -> list[str]:
        """List each first word of a move with its best value, best first. Among equals, the `chosen` one leads."""
        entries = [entry for entry in self._database.rank_moves(position) if not among or entry.move in among]
        leading = [entry for entry in best_moves(entries) if first_word(position, entry.move) == chosen]
        values: dict[str, Value] = {}
        for entry in (*leading, *entries):
            values.setdefault(first_word(position, entry.move), entry.value)
        ranked = enumerate(values.items(), 1)
        return [f"info topn rank {n} move {word} score cp {_score(position, value)}" for n, (word, value) in ranked]


def _truth(name: str, text: str) -> bool:
    if as_number(text) not in ("0", "1"):
        raise InputError(f"{name} must be true or false, not {quoted(text)}.")
    return as_number(text) == "1"


def _distance(value: Value) -> int:
    return (value.quiet_plies if value.plies is None else value.plies) or 0


def _score(position: Position, value: Value) -> int:
    """Turn a value for the side to move into the protocol's score, which is always from White's side."""
    return value.sign * (_WON - _distance(value)) * (1 if position.turn == "white" else -1)


def _result(depth: int, score: int, nodes: int, move: str) -> str:
    return f"info depth {depth} score cp {score} nodes {nodes} bestmove {move}"
