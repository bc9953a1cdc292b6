"""Checking configs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import starmap, zip_longest
from typing import Any

from . import _core
from ._core import Slice
from ._values import Value, items_of, path_of


@dataclass(frozen=True)
class Related(Value):
    """Another place that bears on a finding, such as the command that uses a variable's value."""

    file: str
    line: int
    column: int
    message: str


@dataclass(frozen=True)
class Edit(Value):
    """Puts `text` in place of the bytes `[begin:end]` of a file. The text is ASCII, and takes the file's encoding."""

    file: str
    begin: int
    end: int
    text: str


@dataclass(frozen=True)
class SliceStatement(Value):
    """One place where a file names a slice: what was compared with it, and what could not be worked out."""

    name: str | None
    topology: str | None
    line: int
    compared: tuple[str, ...]
    unknown: tuple[str, ...]


@dataclass(frozen=True)
class Finding(Value):
    """One thing that a check found. Its severity is "error", "warning" or "note"."""

    severity: str
    code: str
    line: int
    column: int
    message: str
    fix: str
    related: tuple[Related, ...] = ()
    edits: tuple[Edit, ...] = ()

    def __str__(self) -> str:
        return f"{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}\n    fix: {self.fix}"


@dataclass(frozen=True)
class Report(Value):
    """The findings of one file. Its verdict is "consistent", "inconsistent" or "unknown"; it is true if `ok`."""

    file: str
    verdict: str
    findings: tuple[Finding, ...]
    slices: tuple[SliceStatement, ...] = ()

    @property
    def ok(self) -> bool:
        """True only if something was compared and all of it agrees."""
        return self.verdict == "consistent"

    def has_errors(self) -> bool:
        """Whether a finding is an error."""
        return self.verdict == "inconsistent"

    def has(self, code: str) -> bool:
        """Whether a finding has that code. One that is not in `finding_codes` raises Error."""
        _core.require_finding_code(code=code)
        return any(finding.code == code for finding in self.findings)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return "\n".join([f"{self.file}: {self.verdict}", *(f"{self.file}:{finding}" for finding in self.findings)])


@dataclass(frozen=True)
class PathReport(Value):
    """The reports of several files. It is inconsistent if any is, and else consistent if any is."""

    verdict: str
    files: tuple[Report, ...]

    @property
    def ok(self) -> bool:
        """True if no file has an error, and at least one is consistent."""
        return self.verdict == "consistent"

    def has_errors(self) -> bool:
        """Whether a file has an error."""
        return self.verdict == "inconsistent"

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those of every file."""
        return tuple(finding for file in self.files for finding in file.findings)

    def has(self, code: str) -> bool:
        """Whether a finding has that code. One that is not in `finding_codes` raises Error."""
        _core.require_finding_code(code=code)
        return any(file.has(code) for file in self.files)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return "\n".join(map(str, self.files))


def report_of(row: tuple[str, str, Any, Any, Any, Any]) -> Report:
    file, verdict, findings, related, edits, slices = row
    return Report(
        file,
        verdict,
        tuple(
            replace(Finding(*finding), related=tuple(starmap(Related, places)), edits=tuple(starmap(Edit, own)))
            for finding, places, own in zip_longest(findings, related, edits, fillvalue=())
        ),
        tuple(SliceStatement(name or None, shape or None, *rest) for name, shape, *rest in slices),
    )


def path_report_of(row: tuple[str, Any]) -> PathReport:
    return PathReport(row[0], tuple(map(report_of, row[1])))


def paths_of(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    return [path_of(path, "each of paths") for path in paths]


def options_of(
    slice: Slice | str | None, ignore: Iterable[str], together: bool, exclude: Iterable[str] = ()
) -> dict[str, Any]:
    lists = {"ignore": items_of(ignore, "ignore"), "exclude": items_of(exclude, "exclude")}
    return {"slice": slice, "together": bool(together), **lists}


def check_text(
    text: str | bytes,
    name: str | os.PathLike[str] = "<text>",
    *,
    slice: Slice | str | None = None,
    ignore: Iterable[str] = (),
    together: bool = False,
) -> Report:
    """Checks one file's content. `slice` is for a file that names none, and `ignore` has finding codes to drop."""
    return report_of(_core.check_text(text=text, name=path_of(name, "name"), **options_of(slice, ignore, together)))


def check_path(
    *paths: str | os.PathLike[str],
    slice: Slice | str | None = None,
    ignore: Iterable[str] = (),
    together: bool = False,
    exclude: Iterable[str] = (),
) -> PathReport:
    """Checks files and folders. `together` takes their environments as those of one job's processes.

    `exclude` has patterns as in a .gitignore, for what is left out of a folder.
    """
    return path_report_of(_core.check_paths(paths=paths_of(paths), **options_of(slice, ignore, together, exclude)))


def check_cluster(
    accelerator: Slice | str | None = None,
    *,
    topology: str | Sequence[int] | None = None,
    machine_type: str | None = None,
    hosts: int | None = None,
    chips_per_host: int | None = None,
    slices: int | None = None,
    devices: int | None = None,
    world_size: int | None = None,
    chips: int | None = None,
) -> Report:
    """Whether the stated values can all be true of one job. `hosts`, `devices` and `chips` are of one slice."""
    if isinstance(accelerator, Slice):
        topology, chips_per_host = topology or accelerator.topology, chips_per_host or accelerator.chips_per_host
        accelerator = accelerator.name
    return report_of(_core.check_cluster(**locals()))
