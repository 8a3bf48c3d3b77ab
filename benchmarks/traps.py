"""How often setting traps wins a drawn game, against an opponent that looks a few plies ahead."""

import random
from collections import Counter

import click

import muehle
from muehle.game.match import Match
from muehle.game.position import Sides, turns

MAX_PLIES = 200


def search(variant: muehle.Variant, sides: Sides, depth: int, floor: int = -999, ceiling: int = 999) -> int:
    """Alpha-beta on the difference in stones, for the side to move."""
    mover, other, mover_in_hand, other_in_hand = sides
    if mover.bit_count() + mover_in_hand < 3:
        return -100 - depth
    if not depth:
        return mover.bit_count() + mover_in_hand - other.bit_count() - other_in_hand
    best = -100 - depth
    for *_, after in turns(variant, sides):
        best = max(best, -search(variant, after, depth - 1, -ceiling, -max(floor, best)))
        if best >= ceiling:
            break
    return best


def shallow_move(position: muehle.Position, depth: int, rng: random.Random) -> muehle.Move:
    """A random one of the moves that look best."""
    successors = position.successors()
    rng.shuffle(successors)
    best, chosen = -999, successors[0][0]
    for move, after in successors:
        if (score := -search(position.variant, after.sides, depth - 1, -999, -best)) > best:
            best, chosen = score, move
    return chosen


def play(database: muehle.Database, seed: int, set_traps: bool, depth: int) -> str:
    """One game's outcome for the perfect side. It fails if that side ever lets its value drop."""
    side, rng = ("white", "black")[seed % 2], random.Random(seed)
    match, player = (
        Match(muehle.Position.start(database.variant)),
        muehle.PerfectPlayer(database, seed, traps=set_traps),
    )
    value = muehle.Value("draw")
    while not match.result() and (len(match.moves) < MAX_PLIES or value.outcome == "win"):
        if match.position.turn == side:
            before = database.probe(match.position)
            match.play(player.choose(match.position, match.positions))
            value = database.probe(match.position).one_ply_earlier()
            assert value == before, f"seed {seed}: a {before} became a {value}"
        else:
            match.play(shallow_move(match.position, depth, rng))
    over = match.result()
    outcome = "draw" if not over or not over.sign else "loss" if match.position.turn == side else "win"
    assert value.outcome != "win" or outcome == "win", f"seed {seed}: a won game was not won"
    return outcome


@click.command()
@click.argument("variant", default="six")
@click.option("--games", default=1000)
@click.option("--depth", default=4, help="The plies that the opponent looks ahead.")
def traps(variant: str, games: int, depth: int) -> None:
    """The perfect player with and without traps, against a shallow search, on the same seeds."""
    muehle.solve(variant, progress=True)
    with muehle.open_database(variant) as database:
        for set_traps, name in ((True, "traps"), (False, "random value-keeping moves")):
            outcomes = Counter(play(database, seed, set_traps, depth) for seed in range(games))
            print(f"{variant}, {name}: {outcomes['win']} wins, {outcomes['draw']} draws, {outcomes['loss']} losses")
