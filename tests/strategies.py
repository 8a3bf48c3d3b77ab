"""Hypothesis strategies for positions and games."""

from hypothesis import assume
from hypothesis import strategies as st

import muehle


@st.composite
def positions(draw, names=muehle.BUILT_IN):
    variant = muehle.load_variant(draw(st.sampled_from(names)))
    stones, bits = variant.rules.stones, draw(st.permutations(list(variant.board.bit.values())))
    white, black = draw(st.integers(0, stones)), draw(st.integers(0, stones))
    hands = [draw(st.integers(max(0, 3 - count), stones - count)) for count in (white, black)]
    white, black = sum(bits[:white]), sum(bits[white : white + black])
    turn = draw(st.sampled_from(["white", "black"]))
    assume(variant.rules.mill != "wins" or not variant.board.in_mills(white if turn == "white" else black))
    return muehle.Position(variant, white, black, *hands, turn)


@st.composite
def games(draw):
    position = start = draw(positions() | st.sampled_from(muehle.BUILT_IN).map(muehle.Position.start))
    moves = []
    for choice in draw(st.lists(st.integers(0, 1000), max_size=40)):
        if successors := position.successors():
            move, position = successors[choice % len(successors)]
            moves.append(move)
    return muehle.Game(start, tuple(moves))
