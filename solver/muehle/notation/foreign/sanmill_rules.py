"""Sanmill's settings of the rules, which a match runner sends as options and a saved game may list."""

import re
from functools import lru_cache

from muehle.game.variant import Variant
from muehle.support.errors import quoted
from muehle.support.messages import Message

_TRUTHS = {"true": "1", "yes": "1", "on": "1", "false": "0", "no": "0", "off": "0"}
_NEVER = (
    *("MillFormationActionInPlacingPhase", "IsDefenderMoveFirst", "RestrictRepeatedMillsFormation", "OneTimeUseMill"),
    *("StopPlacingWhenTwoEmptySquares", "CustodianCaptureEnabled", "InterventionCaptureEnabled", "LeapCaptureEnabled"),
)
"""The settings that have to be false or 0, because no variant has their rules."""


def key_of(name: str) -> str:
    """Normalise the name of a setting. Sanmill takes any case, and spaces between the words."""
    return re.sub(r"[\s_]", "", name).lower().replace("piececount", "piecescount")


@lru_cache(maxsize=16)
def _settings(variant: Variant) -> dict[str, int | None]:
    """Give each setting the value that states the variant's rule, or None if it makes no difference to this variant."""
    rules, board = variant.rules, variant.board
    can_fill = 2 * rules.stones >= len(board.points)
    settings: dict[str, int | None] = {
        "PiecesCount": rules.stones,
        "PiecesAtLeastCount": 3,
        "HasDiagonalLines": any(a[0] != b[0] and a[1] != b[1] for a, b in board.edges),
        "MayFly": rules.flying,
        "FlyPieceCount": 3 if rules.flying else None,
        "MayMoveInPlacingPhase": rules.slide_while_placing,
        "MayRemoveMultiple": rules.double_mill == "two",
        "MayRemoveFromMillsAlways": rules.capture_from_mills == "always",
        "BoardFullAction": {"loss": 0, "draw": 4}[rules.full_board] if can_fill else None,
        "StalemateAction": {"loss": 0, "pass": 1, "draw": 4}[rules.blocked],
    }
    return {key_of(name): value for name, value in (settings | dict.fromkeys(_NEVER, 0)).items()}


def is_rule(variant: Variant, name: str) -> bool:
    return key_of(name) in _settings(variant)


def as_number(value: str) -> str:
    """Spell a truth value as 1 or 0, and leave any other as it is."""
    return _TRUTHS.get(value.strip().lower(), value.strip())


def contradiction(variant: Variant, name: str, value: str) -> Message | None:
    """Return a sentence if this setting states another rule than the variant has."""
    ours = _settings(variant).get(key_of(name))
    if ours is None or as_number(value) == str(int(ours)):
        return None
    return Message(
        "the setting {setting} contradicts the rules of {variant}, which have {ours}.",
        setting=quoted(f"{name} = {value}"),
        variant=variant.name,
        ours=str(ours).lower() if isinstance(ours, bool) or not value.strip().isalpha() else "false",
    )
