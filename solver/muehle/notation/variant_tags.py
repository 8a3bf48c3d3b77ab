"""The rules that a record names, and the name that a written game gives its rules."""

import re
from collections.abc import Iterable

from muehle.game.variant import Variant
from muehle.game.variant_file import BUILT_IN, built_in_variant, load_variant
from muehle.notation.foreign.sanmill_rules import contradiction, is_rule, key_of
from muehle.notation.records import Record
from muehle.support.errors import InputError, quoted
from muehle.support.messages import Message

# Sanmill's Morabaraba draws on a full board, and its Twelve Men's Morris does not.
_SANMILL_TITLES = {"morabaraba": "Twelve Men's Morris", "morabaraba-draw": "Morabaraba"}
# Sanmill's other ids, such as lasker_morris, are names that the variants go by anyway.
_SANMILL_IDS = {"morabaraba": "morabaraba-draw", "standard_9mm": "nine"}
_OUT_OF_REACH = re.compile("dooz|elfilja|chamgonu|zhiqi|chengsanqi|dasanqi|nerenchi|mulmulan|russianmill|onetimemill")
"""The pattern of Sanmill's rule sets that no variant file can hold, without the spaces and dashes in their names."""
_CUSTOM = "custom"
"""The Variant tag that Sanmill writes as soon as any of its rule settings is changed."""
_NO_RULES = {"white", "black", "event", "site", "date", "round", "result", "variant", "fen"} | {
    *("weiß", "weiss", "schwarz", "turnier", "ort", "datum", "runde", "ergebnis", "variante")
}
"""The names of the settings that are known to say nothing about the rules."""


def variant_tag(variant: Variant) -> str:
    """Return the Variant tag for a game of `variant`. The tag never reads back as another variant."""
    if variant.name in BUILT_IN:
        return _SANMILL_TITLES.get(variant.name, built_in_variant(variant.name).title)
    is_taken = _built_in(variant.name) not in (None, variant) or variant.name.lower() == _CUSTOM
    return f"{variant.name} (own rules)" if is_taken else variant.name


def tagged_variant(record: Record, own: Iterable[Variant] = ()) -> Variant | None:
    """Find the variant that a record names, among the user's `own` and then the built-in ones."""
    tag = _tag(record)
    for variant in own:
        if tag == variant_tag(variant) or (tag == variant.name and tag not in BUILT_IN):
            return variant
    if tag.lower() in ("", "?", "-", _CUSTOM):
        return built_in_variant("nine") if record.tag("Site").lower() == "playok" else None
    if _is_out_of_reach(tag):
        raise InputError("muehle does not have the rules of {tag}, and no variant file can hold them.", tag=quoted(tag))
    if not (built_in := _built_in(tag)):
        raise InputError(
            "the Variant tag {tag} names no built-in variant. If a variant file has its rules, give that as --variant.",
            tag=quoted(tag),
        )
    return built_in


def fits(tagged: Variant, variant: Variant) -> bool:
    """Tell whether a game whose tag names `tagged` is one of `variant`. Other programs' tags omit the move limit."""
    return variant in (tagged, load_variant(tagged, limit=variant.rules.move_limit))


def suits_settings(record: Record, name: str) -> bool:
    """Tell whether a built-in variant has the rules that a record's settings state, if they state any."""
    variant = built_in_variant(name)
    stated = {key_of(setting): record.tags[setting] for setting in record.settings if is_rule(variant, setting)}
    usual = {"maymoveinplacingphase": "false", "hasdiagonallines": "false"} if stated else {}
    return not any(contradiction(variant, *setting) for setting in (usual | stated).items())


def check_settings(record: Record, variant: Variant) -> None:
    """Raise if a record's settings state other rules than `variant` has, whose values would be wrong for it."""
    for name in record.settings:
        if fault := contradiction(variant, name, record.tags[name]):
            raise InputError(fault)


def notices_on_rules(record: Record, variant: Variant, *, by_tag: bool) -> list[str]:
    """List notices on whatever a record says about its rules that reading it as `variant` might not honour."""
    tag, notices = _tag(record), list[str]()
    if by_tag and variant.name in _SANMILL_TITLES:
        notices.append(
            Message(
                "by its Variant tag, the game is read as {variant}: a full board is a draw. Sanmill's Morabaraba has "
                "two more rules, which the tables do not know: a stone may not move straight back from mill to mill, "
                "and 10 quiet plies draw once a side has three stones.",
                variant=variant.name,
            )
            if variant.rules.full_board == "draw"
            else Message(
                "by its Variant tag, the game is read as {variant}: a full board loses for the side to move.",
                variant=variant.name,
            )
        )
    elif tag.lower() == _CUSTOM and tag != variant.name:
        notices.append(
            Message(
                "the Variant tag {tag} does not say which rules differ, so {variant} was used.",
                tag=quoted(tag),
                variant=variant.name,
            )
        )
    elif not by_tag and tag != variant.name and (_is_out_of_reach(tag) or not fits(_built_in(tag) or variant, variant)):
        notices.append(
            Message(
                "the Variant tag says {tag}, but the game is read as {variant}, as you asked.",
                tag=quoted(tag),
                variant=variant.name,
            )
        )
    notices += filter(None, (contradiction(variant, name, record.tags[name]) for name in record.settings))
    if unused := [name for name in record.settings if name.lower() not in _NO_RULES and not is_rule(variant, name)]:
        notices.append(
            Message(
                "the settings {names} are kept as tags, and do not change the rules of {variant}.",
                names=quoted(", ".join(unused)),
                variant=variant.name,
            )
        )
    return notices


def _tag(record: Record) -> str:
    # In German PGN, a tag Variante may name an opening instead.
    german = record.tag("Variante")
    return record.tag("Variant") or (german if "Variante" in record.settings or _built_in(german) else "")


def _is_out_of_reach(tag: str) -> bool:
    return bool(_OUT_OF_REACH.fullmatch(re.sub(r"[\W_]", "", tag.lower())))


def _built_in(tag: str) -> Variant | None:
    try:
        return built_in_variant(_SANMILL_IDS.get(tag.lower(), tag)) if tag else None
    except InputError:
        return None
