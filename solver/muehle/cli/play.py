"""`muehle play`."""

import io
import sys
from pathlib import Path

import click

from muehle.cli.common import (
    OUTPUT_FILE,
    at_most_one,
    db_option,
    numbering_option,
    position_option,
    seed_option,
    starting_line,
    tables_option,
    variant_and_moves,
)
from muehle.cli.terminal_game import TerminalGame
from muehle.database.database import Database
from muehle.game.position import Colour
from muehle.game.variant import Variant
from muehle.notation.games import Game
from muehle.notation.pgn import write_pgn
from muehle.notation.saving import add_game
from muehle.play.drills import GOALS, Goal, drill_position
from muehle.play.levels import LEVELS
from muehle.play.training import TrainingGame
from muehle.support.errors import MuehleError
from muehle.support.language import localised
from muehle.tables.stats import Kind


@click.command()
@variant_and_moves
@click.option(
    "--colour",
    "--color",
    "colour",
    type=click.Choice(["white", "black"], case_sensitive=False),
    help="Your side.  [default: the side to move]",
)
@position_option
@click.option(
    "--level",
    type=click.IntRange(LEVELS[0], LEVELS[-1]),
    metavar="N",
    help="A weaker opponent; 1 is the weakest.  [default: perfect play]",
)
@click.option("--coach", is_flag=True, help="Say when a move throws something away, and offer to take it back.")
@click.option("--drill", metavar="STONES", help="Start from a random position with these stones, like 6v6.")
@click.option("--goal", type=click.Choice(GOALS, case_sensitive=False), help="The task of the drill.  [default: win]")
@click.option("--save", type=OUTPUT_FILE, metavar="FILE", help="Add the game to this PGN file when it ends.")
@seed_option
@numbering_option
@tables_option
@db_option
def command(
    variant: Variant,
    moves: tuple[str, ...],
    colour: Colour | None,
    start: str | None,
    level: int | None,
    coach: bool,
    drill: str | None,
    goal: Goal | None,
    save: Path | None,
    seed: int | None,
    numbering: str | None,
    kind: Kind | None,
    db: Path | None,
) -> None:
    """Play VARIANT against the tables, from the starting line MOVES. The third repetition of a position is a draw.

    \b
    muehle play nine --level 2 --coach
    muehle play nine d6 f4 d2
    muehle play nine --drill 6v6
    """
    at_most_one(drill=drill is not None, position=start is not None)
    if drill is not None and moves:
        raise click.UsageError(localised("--drill starts from a random position, and takes no MOVES."))
    if goal and drill is None:
        raise click.UsageError(localised("--goal is the task of a drill. Add one, like: --drill 6v6"))
    line = starting_line(variant, start, moves, numbering)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    with Database(variant, db, tables=kind) as database:
        if drill is not None:
            goal = goal or "win"
            line = Game(drill_position(database, drill, goal, colour=colour, seed=seed))
        database.rank_moves(line.end)  # this reports a missing table before the game, and not during it
        training = TrainingGame(database, line, colour=colour, level=level, seed=seed, goal=goal)
        if save:
            add_game(save, training.game, only_check=True)
        terminal = TerminalGame(database, training, coach)
        try:
            terminal.run()
        finally:
            if save and (training.game.moves or training.ending):
                _save_or_print(terminal, training.game, save)


def _save_or_print(terminal: TerminalGame, game: Game, path: Path) -> None:
    """Save a game that has ended. If that fails, print it, since there is no prompt left at which to try again."""
    try:
        terminal.save(path)
    except MuehleError:
        print(f"\n{write_pgn(game)}")
        raise
