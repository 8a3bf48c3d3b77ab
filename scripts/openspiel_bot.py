"""A perfect bot for OpenSpiel's nine_mens_morris, and a match of it against a random bot.

    python scripts/openspiel_bot.py [--db DIR] [--games N] [--seed N]

It plays at random where a table is missing, so it is perfect with all of nine, and in the endgames that are solved.
OpenSpiel calls a draw after 200 turns, which can cut a long win short.
"""

import argparse
import random
from collections import Counter
from functools import lru_cache

import pyspiel

import muehle

# OpenSpiel numbers the points in reading order.
POINTS = sorted(muehle.load_variant("nine").board.points, key=lambda point: (-int(point[1]), point[0]))


def actions_of(move: muehle.Move) -> list[int]:
    """A capture is a second action by the same player."""
    target = POINTS.index(move.target)
    first = target if move.source is None else 24 + 24 * POINTS.index(move.source) + target
    return [first] if move.capture is None else [first, POINTS.index(move.capture)]


@lru_cache(maxsize=1000)
def replay(history: tuple[int, ...]) -> tuple[muehle.Position, list[int]]:
    """The position before the current turn, and the actions of that turn so far."""
    if not history:
        return muehle.Position.start("nine"), []
    position, begun = replay(history[:-1])
    begun = [*begun, history[-1]]
    return next(((after, []) for move, after in position.successors() if actions_of(move) == begun), (position, begun))


class PerfectBot(pyspiel.Bot):
    def __init__(self, database: muehle.Database, seed: int = 0) -> None:
        pyspiel.Bot.__init__(self)
        self._database, self._random = database, random.Random(seed)
        self.known_steps = 0
        """How many of its actions came from the tables."""

    def restart_at(self, state: pyspiel.State) -> None:
        """The bot keeps nothing between steps."""

    def step(self, state: pyspiel.State) -> int:
        position, begun = replay(tuple(state.history()))
        try:
            turns = (actions_of(ranked.move) for ranked in self._database.rank_moves(position))
        except muehle.MissingTableError:
            return self._random.choice(state.legal_actions())
        self.known_steps += 1
        return next(actions[len(begun)] for actions in turns if actions[: len(begun)] == begun)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--db")
    parser.add_argument("--games", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    game, results, known_steps = pyspiel.load_game("nine_mens_morris"), Counter[float](), 0
    with muehle.open_database("nine", options.db) as database:
        for number in range(options.games):
            side, seed = number % 2, options.seed + number
            bots = [pyspiel.make_uniform_random_bot(player, seed) for player in (0, 1)]
            bots[side] = bot = PerfectBot(database, seed)
            results[pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)[side]] += 1
            known_steps += bot.known_steps
    print(f"{results[1]} wins, {results[0]} draws, {results[-1]} losses; {known_steps} actions came from the tables")


if __name__ == "__main__":
    main()
