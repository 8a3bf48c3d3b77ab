"""Numbers for people to read."""

from collections.abc import Iterable

from muehle.support.messages import Message, Plural, joined


def figure(number: float, form: str = ",") -> Message:
    """Format a number by the format spec `form`, so that each language can use its own marks between the digits."""
    return Message(f"{{number:{form}}}", number=number)


def _scaled(number: float, base: int, units: tuple[str, ...]) -> str:
    power = 0
    while number >= 999.5 and power < len(units) - 1:
        number, power = number / base, power + 1
    return joined(" ", [figure(number, ".1f" if power > 0 and number < 99.95 else ".0f"), units[power]])


def disk_size(size: float) -> str:
    return _scaled(size, 1000, (Message("bytes"), "kB", "MB", "GB", "TB"))


def memory_size(size: float) -> str:
    return _scaled(size, 1024, (Message("bytes"), "KiB", "MiB", "GiB", "TiB"))


def amount(number: float) -> str:
    return _scaled(number, 1000, ("", Message("thousand"), Message("million"), Message("billion"), Message("trillion")))


def duration(seconds: float) -> str:
    if seconds < 120:
        number, unit, is_small = seconds, "s", seconds < 10
    elif seconds < 7200:
        number, unit, is_small = seconds / 60, "min", seconds < 600
    else:
        number, unit, is_small = seconds / 3600, "h", True
    return joined(" ", [figure(number, ".1f" if is_small else ".0f"), unit])


def listed(items: Iterable[object]) -> Message:
    """Join one or more items as a sentence does: a, b and c."""
    *others, last = items
    return Message("{others} and {last}", others=joined(", ", others), last=last) if others else joined("", [last])


def counted(number: int, noun: str, plural: str = "") -> str:
    return joined(" ", [figure(number), Plural(noun, plural or noun + "s", number)])
