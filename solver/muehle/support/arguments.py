"""Checks of what programs pass to the public API, so that a wrong type is named at the door and not deep inside."""

import operator
import os
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any, TypeVar

from muehle.support.errors import InputError, quoted

T = TypeVar("T")


def wrong_type(name: str, value: object, wanted: str) -> InputError:
    found = "None" if value is None else f"the {type(value).__name__} {quoted(value)}"
    return InputError(f"{name} must be {wanted}, not {found}.")


def as_instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise wrong_type(name, value, "text" if kind is str else f"a {kind.__name__}")
    return value


def as_choice(name: str, value: object, choices: tuple[T, ...]) -> T:
    names = ", ".join(map(str, choices))
    if not isinstance(value, str):
        raise wrong_type(name, value, f"one of {names}")
    if value not in choices:
        raise InputError("{name} must be one of {names}, not {value}.", name=name, names=names, value=quoted(value))
    return choices[choices.index(value)]


def as_integer(name: str, value: Any, least: int | None = None, most: int | None = None) -> int:
    """Return `value` as a plain integer, or raise if it is none or lies outside the bounds.

    NumPy's integers pass, and so does a whole float like 1e6.
    """
    if not hasattr(value, "__index__") and not (isinstance(value, Real) and value % 1 == 0):
        raise wrong_type(name, value, "an integer")
    number = operator.index(value) if hasattr(value, "__index__") else int(value)
    if (least is not None and number < least) or (most is not None and number > most):
        bounds = f"at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be {bounds}, not {quoted(number)[1:-1]}.")
    return number


def as_path(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value):
        raise wrong_type(name, value, "a name or a path")
    return os.fsdecode(value)


def as_items(name: str, value: Iterable[T]) -> Iterator[T]:
    try:
        return iter(value)
    except TypeError:
        raise wrong_type(name, value, "a list") from None
