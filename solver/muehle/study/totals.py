"""Each player's record over many analysed games."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from muehle.game.position import COLOURS, Colour
from muehle.study.analysis import Analysis
from muehle.support.arguments import as_instance, as_items

_Player = tuple[str | None, Colour | None]


@dataclass(frozen=True)
class PlayerTotals:
    """Counts of one player's moves. All players without a name count as one player for each colour."""

    name: str | None
    colour: Colour | None
    """The colour of a player without a name. It is None for a named player."""
    games: int = 0
    moves: int = 0
    best: int = 0
    slower: int = 0
    mistakes: int = 0
    unvalued: int = 0
    wins_given_away: int = 0
    draws_given_away: int = 0
    decisive_mistakes: int = 0

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def player_totals(analyses: Iterable[Analysis]) -> list[PlayerTotals]:
    """Total the moves of each player that the games' White and Black tags name, in the order of their first game."""
    counts: dict[_Player, Counter[str]] = {}
    for analysis in as_items("analyses", analyses):
        if as_instance("an analysis", analysis, Analysis).moves:
            for colour in COLOURS:
                name = analysis.game.tags.get(colour.title(), "").strip()
                player: _Player = (None, colour) if name in ("", "?") else (name, None)  # ? is PGN's unknown name
                counts.setdefault(player, Counter()).update(_counts(analysis, colour))
    return [PlayerTotals(name, colour, **totals) for (name, colour), totals in counts.items()]


def _counts(analysis: Analysis, colour: Colour) -> dict[str, int]:
    moves = [move for move in analysis.moves if move.position.turn == colour]
    verdicts = Counter(move.verdict for move in moves)
    given_away = Counter(move.best_value.outcome for move in moves if move.verdict == "mistake" and move.best_value)
    return {
        "games": 1,
        "moves": len(moves),
        "best": verdicts["best"],
        "slower": verdicts["slower"],
        "mistakes": verdicts["mistake"],
        "unvalued": verdicts[None],
        "wins_given_away": given_away["win"],
        "draws_given_away": given_away["draw"],
        "decisive_mistakes": int(analysis.decisive_mistake in moves),
    }
