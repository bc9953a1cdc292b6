"""Immutable values. Importing dataclasses or typing would cost more than all the rest of the package."""

from __future__ import annotations

from ._core import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any, TypeVar

    Item = TypeVar("Item")


class Immutable:
    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)


class Value(Immutable):
    """Its fields are the annotations of its class, in order. It compares, hashes and pickles by them."""

    def __init__(self, *fields: Any) -> None:
        vars(self).update(zip(type(self).__annotations__, fields, strict=True))

    def _public(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and type(other) is type(self) and other._public() == self._public()

    def __hash__(self) -> int:
        return hash(tuple(self._public().values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._public().items())
        return f"{type(self).__name__}({fields})"


class Notice(Value):
    """A "note" or a "warning", for the caller to show."""

    severity: str
    message: str

    def __str__(self) -> str:
        return f"{self.severity}: {self.message}"


def error_of(code: str, message: str) -> Error:
    error = Error(message)
    error.code, error.nearest = code, ()
    return error


def notices_of(rows: Iterable[tuple[str, str]]) -> tuple[Notice, ...]:
    return tuple(Notice(*row) for row in rows)


def pairs_of(mapping: Mapping[str, Item] | None) -> tuple[tuple[str, Item], ...]:
    return tuple(dict(mapping or {}).items())


def words_of(words: Iterable[str], what: str) -> tuple[str, ...]:
    if isinstance(words, str):
        raise TypeError(f"{what} must be a list of strings, not one string")
    return tuple(words)
