"""A small alpha-beta player in Numba that probes endgame tables at the leaves of its search.

    muehle solve nine --compact --up-to 6
    python scripts/alpha_beta.py nine W:Wa1,a4,b2,c3,d6,f4,g7:Bb4,c5,d2,d7,e3,f6 --up-to 6

It counts stones wherever the tables do not reach, so it is only an example of `Database.native`, and no strong player.
"""

import time
from pathlib import Path

import click
import numba
import numpy as np

import muehle

WON = 1000
MOST_MOVES = 4096


@numba.njit
def stones(bitboard):
    count = 0
    while bitboard:
        bitboard, count = bitboard & bitboard - 1, count + 1
    return count


@numba.njit(nogil=True)
def search(outcome, successors, handle, position, up_to, room, floor, ceiling):
    """Score a position for the side to move. `room` has a list of moves for each ply that is left to search."""
    mover, other, in_hand, other_in_hand = position
    if in_hand + other_in_hand == 0 and max(stones(mover), stones(other)) <= up_to:
        # A failure is below -1. The search may go on with it, since leaving the `with` block raises its error.
        return WON * outcome(handle, mover, other, 0, 0)
    if len(room) == 0:
        return stones(mover) + in_hand - stones(other) - other_in_hand
    count = successors(handle, mover, other, in_hand, other_in_hand, room[0].ctypes.data, MOST_MOVES)
    for move in range(count):
        floor = max(floor, -search(outcome, successors, handle, room[0][move], up_to, room[1:], -ceiling, -floor))
        if floor >= ceiling:
            break
    return floor  # a side without a move keeps the lowest score


def choose(database: muehle.Database, position: muehle.Position, depth: int, up_to: int) -> tuple[muehle.Move, int]:
    """Return the move that looks best after a search of `depth` plies, and its score."""
    room, scores = np.empty((depth - 1, MOST_MOVES, 4), np.int64), {}
    with database.native() as native:
        for move, after in position.successors():
            functions = native.outcome, native.successors, native.handle
            scores[move] = -search(*functions, np.array(after.sides), up_to, room, -WON, WON)
    return max(scores.items(), key=lambda entry: entry[1])


@click.command(help=__doc__)
@click.argument("variant")
@click.argument("position")
@click.option("--depth", default=8, type=click.IntRange(1), help="The plies to search.")
@click.option("--up-to", default=6, help="The tables cover the endgames of up to so many stones a side.")
@click.option("--db", type=Path)
def main(variant: str, position: str, depth: int, up_to: int, db: Path | None) -> None:
    try:
        with muehle.open_database(variant, db) as database:
            start, started = muehle.parse_position(database.variant, position), time.perf_counter()
            if start.result():
                raise click.ClickException("the game is over.")
            move, score = choose(database, start, depth, up_to)
    except muehle.MuehleError as error:
        raise click.ClickException(str(error)) from None
    verdict = {WON: "a sure win", -WON: "a sure loss"}.get(score, f"a lead of {score} stones")
    print(f"{move}: {verdict} ({time.perf_counter() - started:.1f} s, with compiling)")


if __name__ == "__main__":
    main()
