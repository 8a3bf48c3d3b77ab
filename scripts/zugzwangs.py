"""Count the mutual zugzwangs of an endgame: the positions that are lost for whichever side is to move.

    python scripts/zugzwangs.py VARIANT STONES [--db DIR] [--show N]

STONES is a table such as 3-3 or 5-4. Symmetric positions count as one.
"""

import argparse
from collections.abc import Iterator

import numpy as np

import muehle


def zugzwangs(database: muehle.Database, table: str) -> Iterator[muehle.Position]:
    """Yield each mutual zugzwang of the table once, with the table's mover as White."""
    for lost in database.scan(table, value="loss"):
        is_mutual = database.probe_many(lost.other, lost.mover, lost.other_in_hand, lost.mover_in_hand).outcome < 0
        for row in np.column_stack([lost.mover, lost.other, lost.mover_in_hand, lost.other_in_hand])[is_mutual]:
            yield muehle.Position(database.variant, *row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("variant")
    parser.add_argument("stones")
    parser.add_argument("--db")
    parser.add_argument("--show", type=int, default=10, help="how many of them to print")
    options, count = parser.parse_args(), 0
    try:
        with muehle.open_database(options.variant, options.db) as database:
            for count, position in enumerate(zugzwangs(database, options.stones), 1):
                if count <= options.show:
                    print(position)
    except muehle.MuehleError as error:
        parser.exit(error.status, f"Error: {error}\n")
    print(f"Mutual zugzwangs: {count}")


if __name__ == "__main__":
    main()
