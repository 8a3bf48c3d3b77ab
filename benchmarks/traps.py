"""How often setting traps wins a drawn game, against engines that have no tables."""

import time
from collections import Counter
from functools import partial

import click
import numpy as np

import muehle
from muehle.game.match import Match

MAX_PLIES = 200


PLAYERS = {"traps": muehle.PerfectPlayer, "losing-share": partial(muehle.PerfectPlayer, traps=False)}


def play(database: muehle.Database, player, opponent, seed: int, seconds: list[float]) -> str:
    """One game's outcome for the perfect `player`. It fails if that ever lets its value drop."""
    side, match = ("white", "black")[seed % 2], Match(muehle.Position.start(database.variant))
    is_won = False
    while not match.result() and (len(match.moves) < MAX_PLIES or is_won):
        if match.position.turn == side:
            before, started = database.probe(match.position), time.process_time()
            match.play(player.choose(match.position, match.positions))
            seconds += [time.process_time() - started] * (before.outcome == "draw")
            assert database.probe(match.position).sign == -before.sign, f"seed {seed}: a {before} was given away"
            is_won = before.outcome == "win"
        else:
            match.play(opponent.choose(match.position, match.positions))
    over = match.result()
    outcome = "draw" if not over or not over.sign else "loss" if match.position.turn == side else "win"
    assert outcome == "win" or not is_won, f"seed {seed}: a won game was not won"
    return outcome


def interval(wins: int, games: int) -> str:
    """Wilson's, at 95%."""
    share, spread = wins / games, 1.96**2 / games
    middle, half = share + spread / 2, np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return f"{(middle - half) / (1 + spread):.1%} to {(middle + half) / (1 + spread):.1%}"


@click.command()
@click.argument("variant", default="six")
@click.option("--games", default=400)
@click.option("--budget", default=100_000, help="The positions that an opponent looks at for a move.")
@click.option("--opponent", "opponents", multiple=True, default=["AlphaBeta", "MonteCarlo"])
@click.option("--player", "players", multiple=True, default=["traps", "losing-share"], type=click.Choice(list(PLAYERS)))
def traps(variant: str, games: int, budget: int, opponents: list[str], players: list[str]) -> None:
    """Ways to choose among draws against each opponent, on the same seeds and one thread, from compact tables."""
    import opponents as engines

    muehle.solve(variant, progress=True, compact=True)
    with muehle.open_database(variant, tables="compact", threads=1) as database:
        muehle.PerfectPlayer(database).choose(muehle.Position.start(variant))  # loads the kernels
        for opponent, player in ((opponent, player) for opponent in opponents for player in players):
            outcomes, seconds = Counter[str](), list[float]()
            for seed in range(games):
                engine = getattr(engines, opponent)(database.variant, budget, seed)
                outcomes[play(database, PLAYERS[player](database, seed), engine, seed, seconds)] += 1
            wins, milliseconds = outcomes["win"], np.percentile(seconds, [50, 99, 100]) * 1000
            print(
                f"{player} v {opponent}: {wins} wins ({interval(wins, games)}), {outcomes['draw']} draws, "
                f"{outcomes['loss']} losses; median, 99% and longest move in ms: {milliseconds.round().tolist()}",
                flush=True,
            )


@click.command()
@click.argument("variant", default="nine")
@click.option("--games", default=20)
@click.option("--plies", default=6)
def variety(variant: str, games: int, plies: int) -> None:
    """Count the different openings, up to symmetry, in games of the perfect player against itself."""
    openings = set()
    with muehle.open_database(variant) as database:
        for seed in range(games):
            player, match = muehle.PerfectPlayer(database, seed), Match(muehle.Position.start(variant))
            for _ in range(plies):
                match.play(player.choose(match.position, match.positions))
            images = muehle.symmetric_images(variant, match.position.sides[:2])
            openings.add(min(map(tuple, images.tolist())))
    print(f"{games} games have reached {len(openings)} different positions after {plies} plies")
