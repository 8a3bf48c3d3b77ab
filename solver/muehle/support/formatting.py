"""Numbers for people to read."""


def _scaled(number: float, base: int, units: tuple[str, ...]) -> str:
    power = 0
    while number >= 999.5 and power < len(units) - 1:
        number, power = number / base, power + 1
    return f"{number:.{int(power > 0 and number < 99.95)}f} {units[power]}".strip()


def disk_size(size: float) -> str:
    return _scaled(size, 1000, ("bytes", "kB", "MB", "GB", "TB"))


def memory_size(size: float) -> str:
    return _scaled(size, 1024, ("bytes", "KiB", "MiB", "GiB", "TiB"))


def amount(number: float) -> str:
    return _scaled(number, 1000, ("", "thousand", "million", "billion", "trillion"))


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.{int(seconds < 10)}f} s"
    return f"{seconds / 60:.{int(seconds < 600)}f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
