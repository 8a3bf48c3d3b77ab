"""The actions of OpenSpiel's nine_mens_morris, such as `10, 19, 3`.

The points are 0 to 23 in reading order. Such an action places a stone, or takes one if a capture is owed. A slide or
a flight is 24 + 24 * from + to.
"""

from muehle.game.owed_capture import OwedCapture
from muehle.game.position import Position
from muehle.notation.points import READING_ORDER, require_three_rings
from muehle.support.errors import InputError

TITLE = "OpenSpiel"


def spell(position: Position, word: str) -> str:
    if not word[0].isdigit():
        return word
    require_three_rings(position.variant)
    if not word.isdigit() or int(word) >= 24 + 24 * 24:
        raise InputError("{word} is not one of OpenSpiel's actions, 0 to 599.", word=word)
    source, target = divmod(int(word) - 24, 24)
    if source >= 0:
        return f"{READING_ORDER[source]}-{READING_ORDER[target]}"
    return f"x{READING_ORDER[target]}" if isinstance(position, OwedCapture) else READING_ORDER[target]
