"""Mending files, and moving them to another slice. Nothing here writes."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import starmap
from typing import Any

from . import _core
from ._checks import PathReport, options_of, path_report_of, paths_of
from ._core import Slice
from ._values import Value


@dataclass(frozen=True)
class FileChange(Value):
    """The bytes of a file as they were read, and as they should be. Write it only if it still has the former."""

    file: str
    before: bytes
    after: bytes


@dataclass(frozen=True)
class Chore(Value):
    """Something that is left for a person. Its severity is "error" if the job cannot work until it is done."""

    severity: str
    file: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.severity}: {self.message}"


@dataclass(frozen=True)
class Changes(Value):
    """`report` is the check of the paths as they are after the changes, and `patch` is for `git apply`."""

    files: tuple[FileChange, ...]
    left: tuple[Chore, ...]
    report: PathReport
    patch: bytes


def _changes(row: tuple[Any, Any, Any, bytes]) -> Changes:
    files, left, report, patch = row
    return Changes(tuple(starmap(FileChange, files)), tuple(starmap(Chore, left)), path_report_of(report), patch)


def plan_fixes(
    *paths: str | os.PathLike[str],
    slice: Slice | str | None = None,
    ignore: Iterable[str] = (),
    exclude: Iterable[str] = (),
) -> Changes:
    """Makes every edit that the findings offer, but none that brings a new error. The options are check_path()'s."""
    return _changes(_core.plan_fixes(paths=paths_of(paths), **options_of(slice, ignore, False, exclude)))


def plan_retarget(
    old: Slice | str, new: Slice | str, *paths: str | os.PathLike[str], exclude: Iterable[str] = ()
) -> Changes:
    """Moves the files that name one slice to another. It adds no key, and lists what it leaves."""
    options = options_of(None, (), False, exclude)
    return _changes(_core.plan_retarget(old=old, new=new, paths=paths_of(paths), **options))
