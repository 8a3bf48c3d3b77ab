"""Writing games, in a PGN that `read_games` and Sanmill read back."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from muehle.game.position import Position
from muehle.notation.games import Game, variant_tag
from muehle.notation.sanmill import has_three_rings, to_fen
from muehle.support.arguments import as_instance, as_items
from muehle.support.errors import InputError

_RESULTS = ("1-0", "0-1", "1/2-1/2", "*")


def numbered(start: Position, moves: Iterable[str]) -> str:
    """The moves with a number before each of White's."""
    words: list[str] = []
    for ply, move in enumerate(moves, start.turn == "black"):
        number = f"{ply // 2 + 1}. " if ply % 2 == 0 else "" if words else "1... "
        words.append(number + move)
    return " ".join(words)


def result_of(position: Position) -> str:
    """PGN's result for a game that has reached `position`."""
    value = position.result()
    if value is None:
        return "*"
    return "1/2-1/2" if value.outcome == "draw" else "0-1" if position.turn == "white" else "1-0"


def _tag(name: str, value: str) -> str:
    one_line = "".join(character if character.isprintable() else " " for character in value)
    escaped = one_line.replace("\\", "\\\\").replace('"', '\\"')
    return f'[{re.sub(r"[^A-Za-z0-9_]", "_", name)[:64] or "_"} "{escaped}"]'


def write_pgn(game: Game, notes: Sequence[str] = ()) -> str:
    """The game as PGN. Each of `notes` is put right behind its move."""
    variant = as_instance("game", game, Game).start.variant
    notes = list(as_items("notes", notes or ()))
    if 0 < len(notes) < len(game.moves):
        raise InputError(f"there are {len(game.moves)} moves, but notes for only {len(notes)}.")
    ours = {"Variant": variant_tag(variant)}
    if game.start != Position.start(variant):
        ours |= {"SetUp": "1", "FEN": to_fen(game.start) if has_three_rings(variant) else str(game.start)}
    recorded = next((value for name, value in game.tags.items() if name.lower() == "result"), "*")
    result = recorded if recorded in _RESULTS[:3] else result_of(game.end)
    theirs = {
        name: text for name, text in game.tags.items() if name.lower() not in ("variant", "setup", "fen", "result")
    }
    tags = [_tag(name, value) for name, value in (theirs | {"Result": result} | ours).items()]
    moves = (f"{move}{notes[ply] if notes else ''}" for ply, move in enumerate(game.moves))
    text = textwrap.fill(f"{numbered(game.start, moves)} {result}".strip(), 80, break_on_hyphens=False)
    return "\n".join([*tags, "", text, ""])
