"""What to tell someone whose question needs a table that is missing."""

from muehle.game.position import Position
from muehle.probing.tables import Tables
from muehle.support.errors import MissingTableError
from muehle.tables.sector import Sector


def missing_for(tables: Tables, position: Position, error: MissingTableError) -> MissingTableError:
    """The same error, with a command that solves all that `position` needs."""
    command = tables.folders[0].commands.solve(Sector.of(position.sides), position=position)
    return MissingTableError(error.args[0], command)
