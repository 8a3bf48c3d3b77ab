"""The forms of other programs and of books, one to a file. To add one, write its file and list it here.

`forms.py` says what each kind provides. `engine_line` is no position form: it wraps a position of any form.
"""

from muehle.notation.foreign import (
    bologna,
    engine_line,
    german_diagram,
    goldtoken,
    malom,
    nine_morris_3d,
    nmm_llm,
    old_sanmill,
    openspiel,
    playok,
    sanmill_fen,
)
from muehle.notation.forms import PointNumbers, PositionForm, Spelling

POSITION_FORMS: list[PositionForm] = [sanmill_fen, nine_morris_3d, nmm_llm, bologna, malom, german_diagram]
SPELLINGS: list[Spelling] = [old_sanmill, goldtoken, german_diagram, engine_line]
NUMBERINGS: dict[str, PointNumbers] = {"playok": playok, "openspiel": openspiel}
"""The ways to write moves in numbers, by their names in --numbering. If several suit a list, the first is taken."""
