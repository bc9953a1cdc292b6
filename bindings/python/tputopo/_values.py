"""What the package's values share, and the checks of arguments that Python reads before the module does."""

from __future__ import annotations

import copyreg
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from . import _core
from ._core import Error

# nanobind's functions cannot be pickled, as multiprocessing needs. A name makes pickle look one up again.
for _function in (_core.parse, _core.Slice.to_json):
    copyreg.pickle(type(_function), lambda function: str(function.__qualname__))
_bound_method: Any = _core.parse("v4-8").to_json
copyreg.pickle(type(_bound_method), lambda method: (getattr, (method.__self__, method.__name__)))


@dataclass(frozen=True)
class Value:
    def __post_init__(self) -> None:
        # So that the lists of to_dict() make an equal value again.
        for name, value in vars(self).items():
            if isinstance(value, list):
                vars(self)[name] = _frozen(value)

    def to_dict(self) -> dict[str, Any]:
        """Its fields as dicts, lists, strings and numbers, as json.dumps() takes them."""
        return {field.name: _plain(getattr(self, field.name)) for field in fields(self)}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.to_dict() if hasattr(value, "to_dict") else value


@dataclass(frozen=True)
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


def wrong_type(name: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def notices_of(rows: Iterable[tuple[str, str]]) -> tuple[Notice, ...]:
    return tuple(Notice(*row) for row in rows)


def pairs_of(mapping: Mapping[Any, Any] | None, name: str) -> tuple[tuple[Any, Any], ...]:
    try:
        return tuple(dict(mapping or {}).items())
    except (TypeError, ValueError):
        raise wrong_type(name, "a mapping", mapping) from None


def items_of(items: Iterable[Any], name: str) -> tuple[Any, ...]:
    """A copy that later changes do not reach. One string would fall apart into its letters."""
    if isinstance(items, (str, bytes)) or not (isinstance(items, Iterable) or hasattr(items, "__getitem__")):
        raise wrong_type(name, "a list", items)
    return tuple(items)


def path_of(path: str | os.PathLike[str], name: str) -> str:
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise wrong_type(name, "a path", path)
    return os.fspath(path)
