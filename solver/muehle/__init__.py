"""A strong solver and endgame database toolkit for the Mill (Morris) family of games.

The names in `__all__` are the public API. Each is imported at its first use, so that `import muehle` is instant.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from muehle.arrays.actions import Actions
    from muehle.arrays.moves import Moves, ValuedMoves, legal_moves
    from muehle.arrays.symmetry import symmetric_images, symmetries
    from muehle.database.answer import Answer, RankedMove
    from muehle.database.database import Database, open_database
    from muehle.database.native import Native
    from muehle.database.upgrade import upgrade
    from muehle.database.values import Values
    from muehle.engine.protocol import Engine
    from muehle.game.board import Board
    from muehle.game.owed_capture import OwedCapture
    from muehle.game.position import Move, Position
    from muehle.game.value import Value
    from muehle.game.variant import Rules, Variant
    from muehle.game.variant_file import BUILT_IN, load_variant
    from muehle.notation.diagram import diagram
    from muehle.notation.foreign.sanmill_fen import to_fen
    from muehle.notation.games import Game, play_moves, read_games
    from muehle.notation.moves import parse_move
    from muehle.notation.pgn import write_pgn
    from muehle.notation.positions import parse_position
    from muehle.proof.verification import Problem, Verification, verify
    from muehle.retrograde.planning.estimate import Estimate
    from muehle.retrograde.prune import PruneReport, prune
    from muehle.retrograde.solve import SolveReport, solve
    from muehle.sampling.result import Sample
    from muehle.sampling.sample import sample
    from muehle.study.annotation import AnalysedMove, Analysis, analyse
    from muehle.study.comparison import VariantSummary, compare_variants
    from muehle.study.drills import drill_position
    from muehle.study.levels import LEVELS, player_at
    from muehle.study.openings import OpeningMove, OpeningTree, Trap, opening_tree
    from muehle.study.player import PerfectPlayer
    from muehle.study.puzzles import Puzzle, find_puzzles
    from muehle.study.sheet import puzzle_sheet
    from muehle.study.totals import PlayerTotals, player_totals
    from muehle.study.training import Ending, TrainingGame
    from muehle.support.errors import DamagedTableError, InputError, MissingTableError, MuehleError, ResourceError
    from muehle.support.language import set_language, translate
    from muehle.tables.sector import Sector
    from muehle.tables.stats import TableStats

__version__ = "1.1.0"

_EXPORTS = {
    "study.annotation": ("AnalysedMove", "Analysis", "analyse"),
    "database.answer": ("Answer", "RankedMove"),
    "database.database": ("Database", "open_database"),
    "study.comparison": ("VariantSummary", "compare_variants"),
    "study.player": ("PerfectPlayer",),
    "sampling.result": ("Sample",),
    "sampling.sample": ("sample",),
    "study.drills": ("drill_position",),
    "study.levels": ("LEVELS", "player_at"),
    "study.openings": ("OpeningMove", "OpeningTree", "Trap", "opening_tree"),
    "study.puzzles": ("Puzzle", "find_puzzles"),
    "study.sheet": ("puzzle_sheet",),
    "study.totals": ("PlayerTotals", "player_totals"),
    "study.training": ("Ending", "TrainingGame"),
    "database.native": ("Native",),
    "database.upgrade": ("upgrade",),
    "database.values": ("Values",),
    "proof.verification": ("Problem", "Verification", "verify"),
    "support.errors": ("DamagedTableError", "InputError", "MissingTableError", "MuehleError", "ResourceError"),
    "support.language": ("set_language", "translate"),
    "arrays.actions": ("Actions",),
    "arrays.moves": ("Moves", "ValuedMoves", "legal_moves"),
    "arrays.symmetry": ("symmetric_images", "symmetries"),
    "engine.protocol": ("Engine",),
    "game.position": ("Move", "Position"),
    "game.owed_capture": ("OwedCapture",),
    "game.value": ("Value",),
    "game.board": ("Board",),
    "game.variant": ("Rules", "Variant"),
    "game.variant_file": ("BUILT_IN", "load_variant"),
    "notation.diagram": ("diagram",),
    "notation.games": ("Game", "play_moves", "read_games"),
    "notation.moves": ("parse_move",),
    "notation.pgn": ("write_pgn",),
    "notation.positions": ("parse_position",),
    "notation.foreign.sanmill_fen": ("to_fen",),
    "retrograde.planning.estimate": ("Estimate",),
    "retrograde.prune": ("PruneReport", "prune"),
    "retrograde.solve": ("SolveReport", "solve"),
    "tables.sector": ("Sector",),
    "tables.stats": ("TableStats",),
}

__all__ = [
    "BUILT_IN",
    "LEVELS",
    "Actions",
    "AnalysedMove",
    "Analysis",
    "Answer",
    "Board",
    "DamagedTableError",
    "Database",
    "Ending",
    "Engine",
    "Estimate",
    "Game",
    "InputError",
    "MissingTableError",
    "Move",
    "Moves",
    "MuehleError",
    "Native",
    "OpeningMove",
    "OpeningTree",
    "OwedCapture",
    "PerfectPlayer",
    "PlayerTotals",
    "Position",
    "Problem",
    "PruneReport",
    "Puzzle",
    "RankedMove",
    "ResourceError",
    "Rules",
    "Sample",
    "Sector",
    "SolveReport",
    "TableStats",
    "TrainingGame",
    "Trap",
    "Value",
    "ValuedMoves",
    "Values",
    "Variant",
    "VariantSummary",
    "Verification",
    "analyse",
    "compare_variants",
    "diagram",
    "drill_position",
    "find_puzzles",
    "legal_moves",
    "load_variant",
    "open_database",
    "opening_tree",
    "parse_move",
    "parse_position",
    "play_moves",
    "player_at",
    "player_totals",
    "prune",
    "puzzle_sheet",
    "read_games",
    "sample",
    "set_language",
    "solve",
    "symmetric_images",
    "symmetries",
    "to_fen",
    "translate",
    "upgrade",
    "verify",
    "write_pgn",
]


if not TYPE_CHECKING:  # or a type checker would take any misspelt name for one of ours

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(f"muehle.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'muehle' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
