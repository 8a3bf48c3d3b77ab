"""How often a small alpha-beta engine throws a game away, by phase of the game.

    python scripts/error_rates.py [VARIANT] [--db DIR] [--positions N] [--depth N] [--seed N]

It takes labelled positions from games, asks the engine for a move in each, and looks that move up among the labels.
An error is a move that worsens the outcome. Only positions in which some move does so count, since in the others no
engine can go wrong. To measure your own engine, replace `engine_move`.
"""

import argparse
import random
from collections import Counter

import muehle

WON = 100
PHASES = ("placing", "sliding", "flying")


def search(position: muehle.Position, depth: int, floor: int, ceiling: int) -> int:
    """The lead in stones that the side to move can reach in so many plies."""
    if result := position.result():
        return result.sign * (WON + depth)
    if not depth:
        mover, other, mover_in_hand, other_in_hand = position.sides
        return mover.bit_count() + mover_in_hand - other.bit_count() - other_in_hand
    for _, after in position.successors():
        floor = max(floor, -search(after, depth - 1, -ceiling, -floor))
        if floor >= ceiling:
            break
    return floor


def engine_move(position: muehle.Position, depth: int, rng: random.Random) -> muehle.Move:
    """A random one of the moves that look best."""
    successors = position.successors()
    rng.shuffle(successors)
    best, chosen = -2 * WON, successors[0][0]
    for move, after in successors:
        if (score := -search(after, depth - 1, -2 * WON, -best)) > best:
            best, chosen = score, move
    return chosen


def phase_of(position: muehle.Position) -> str:
    mover, _, in_hand, _ = position.sides
    return "placing" if in_hand else "flying" if position.variant.rules.flies(mover.bit_count(), 0) else "sliding"


def measure(drawn: muehle.Sample, depth: int, rng: random.Random) -> tuple[Counter[str], Counter[str]]:
    """By phase, the positions in which an error is possible, and the errors."""
    moves, chances, errors = drawn.moves, Counter[str](), Counter[str]()
    for index, position in enumerate(drawn.positions()):
        # The labels stand in the order of `legal_moves`.
        optimal = moves.optimal[moves.offsets[index] : moves.offsets[index + 1]]
        if not optimal.all():
            chances[phase_of(position)] += 1
            errors[phase_of(position)] += not optimal[position.legal_moves().index(engine_move(position, depth, rng))]
    return chances, errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("variant", nargs="?", default="nine")
    parser.add_argument("--db")
    parser.add_argument("--positions", type=int, default=3000)
    parser.add_argument("--depth", type=int, default=2, choices=range(1, 9), metavar="1..8")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    try:
        with muehle.open_database(options.variant, options.db, cache="1.5G") as database:
            drawn = muehle.sample(
                database, options.positions, seed=options.seed, from_play=True, unique=True, moves=True
            )
    except muehle.MuehleError as error:
        parser.exit(error.status, f"Error: {error}\n")
    chances, errors = measure(drawn, options.depth, random.Random(options.seed))
    for phase in filter(chances.get, PHASES):
        print(f"{phase}: {errors[phase]} errors in {chances[phase]} positions, {errors[phase] / chances[phase]:.1%}")


if __name__ == "__main__":
    main()
