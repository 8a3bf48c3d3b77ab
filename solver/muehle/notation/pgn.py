"""Writing games, in a PGN that `read_games` and Sanmill read back."""

import itertools
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from muehle.game.position import Position
from muehle.notation.foreign.sanmill_fen import to_fen
from muehle.notation.games import Game
from muehle.notation.points import has_three_rings
from muehle.notation.records import tag_in
from muehle.notation.results import DECIDED, pgn_result
from muehle.notation.variant_tags import variant_tag
from muehle.support.arguments import as_instance, as_items
from muehle.support.errors import InputError
from muehle.support.text import plain, without_controls

_LONGEST_NAME = 64
_GERMAN_LETTERS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"})


def numbered(start: Position, moves: Iterable[str], after: int = 0) -> str:
    """Join moves into one text, with a number before each of White's.

    The first of the moves is made `after` that many plies of a game that began at `start`.
    """
    words: list[str] = []
    for ply, move in enumerate(moves, after + (start.turn == "black")):
        resumes = not words or words[-1].endswith(")")  # at the start, or behind a variation
        number = f"{ply // 2 + 1}. " if ply % 2 == 0 else f"{ply // 2 + 1}... " if resumes else ""
        words.append(number + move)
    return " ".join(words)


def result_of(position: Position) -> str:
    """Return the result, as PGN writes it, of a game that has reached `position`."""
    value = position.result()
    if value is None:
        return "*"
    return "1/2-1/2" if value.outcome == "draw" else "0-1" if position.turn == "white" else "1-0"


def result_of_game(game: Game) -> str:
    """Return the result that the game's tags state, or else the result of its last position."""
    recorded = tag_in(game.tags, "Result") or "*"
    return stated if (stated := pgn_result(plain(recorded).strip())) in DECIDED else result_of(game.end)


def with_its_fault(game: Game) -> Game:
    """Put the error of a game that is cut short into its tags, in place of the result. It must not pass for whole."""
    if not (reason := tag_in(game.tags, "CutShort") or game.error):
        return game
    replaced = "result", "ergebnis", "termination", "cutshort"
    tags = {name: value for name, value in game.tags.items() if name.lower() not in replaced}
    return replace(game, tags=tags | {"Termination": "unterminated", "CutShort": str(reason)})


def _in_ascii(name: str) -> str:
    """Spell a tag's name as PGN allows. A letter that has no Latin form is given by its code, like u0416."""

    def spelt(character: str) -> str:
        if character.isalnum():
            return character if character.isascii() else f"u{ord(character):04x}"
        return "" if unicodedata.combining(character) else "_"

    safe = "".join(map(spelt, unicodedata.normalize("NFKD", plain(name).translate(_GERMAN_LETTERS))))
    return safe if safe[:1].isalnum() else f"Tag{safe}"


def _tag_lines(tags: dict[str, str]) -> list[str]:
    """Write tags as lines of PGN.

    No two names become the same, since a repeated tag starts another game.
    """
    lines: dict[str, str] = {}
    counter = itertools.count(2)
    for name, value in tags.items():
        safe = _in_ascii(name)[:_LONGEST_NAME]
        # Sanmill takes any record with this very tag for one in PlayOK's numbers.
        value = "playok.com" if (safe, value) == ("Site", "PlayOK") else value
        stem = safe[: _LONGEST_NAME - 8]
        while safe in lines:
            safe = f"{stem}_{next(counter)}"
        escaped = without_controls(value).replace("\\", "\\\\").replace('"', '\\"')
        lines[safe] = f'[{safe} "{escaped}"]'
    return list(lines.values())


def write_pgn(game: Game, notes: Sequence[str] = ()) -> str:
    """Return the game as the text of a PGN file. Each of `notes` is put right behind its move."""
    game = with_its_fault(as_instance("game", game, Game))
    variant = game.start.variant
    notes = list(as_items("notes", notes or ()))
    if 0 < len(notes) < len(game.moves):
        raise InputError(
            "there are {count} moves, but notes for only {notes}.", count=len(game.moves), notes=len(notes)
        )
    ours = {"Variant": variant_tag(variant)}
    if game.start != Position.start(variant):
        ours |= {"SetUp": "1", "FEN": to_fen(game.start) if has_three_rings(variant) else str(game.start)}
    result = result_of_game(game)
    theirs = {
        name: text for name, text in game.tags.items() if name.lower() not in ("variant", "setup", "fen", "result")
    }
    tags = _tag_lines(theirs | {"Result": result} | ours)
    moves = (f"{move}{notes[ply] if notes else ''}" for ply, move in enumerate(game.moves))
    text = textwrap.fill(f"{numbered(game.start, moves)} {result}".strip(), 80, break_on_hyphens=False)
    return "\n".join([*tags, "", text, ""])
