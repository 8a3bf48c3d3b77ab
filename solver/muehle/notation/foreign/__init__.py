"""The forms of other programs and of books, one to a file. To add one, write its file and list it here.

`forms.py` says what each kind provides. `engine_line` is no position form: it wraps a position of any form.
`digit_first` respells one move at a time, and `sanmill_rules` reads settings.
"""

from muehle.notation.foreign import (
    bologna,
    caption,
    engine_line,
    goldtoken,
    malom,
    morabaraba,
    nine_morris_3d,
    nmm_llm,
    old_sanmill,
    openspiel,
    playok,
    printed_list,
    sanmill_fen,
)
from muehle.notation.forms import PointNumbers, PositionForm, Spelling
from muehle.support.text import plain

POSITION_FORMS: list[PositionForm] = [sanmill_fen, nine_morris_3d, nmm_llm, bologna, malom, caption]
SPELLINGS: list[Spelling] = [old_sanmill, goldtoken, printed_list, caption, engine_line]
NUMBERINGS: dict[str, PointNumbers] = {"playok": playok, "openspiel": openspiel, "morabaraba": morabaraba}
"""The other ways to name the points of moves, by their names in --numbering."""


def respelt(text: str) -> str:
    """Make the text of moves or games plain, and replace the words of each of the `SPELLINGS` with ours."""
    text = plain(text)
    for spelling in SPELLINGS:
        text = spelling.respell(text)
    return text
