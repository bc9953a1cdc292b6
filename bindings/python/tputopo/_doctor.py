"""Whether a host can join its slice."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._checks import Report, report_of
from ._core import Slice
from ._values import items_of, pairs_of, path_of


@dataclass(frozen=True)
class Diagnosis(Report):
    """The report on a host. `host` is the snapshot that it was made from."""

    _line: str = field(default="", repr=False)

    @property
    def host(self) -> dict[str, Any]:
        """As observe_host() gives it."""
        return dict(json.loads(self._line)["host"])

    def to_dict(self) -> dict[str, Any]:
        """The report's fields, and `host`."""
        return Report(self.file, self.verdict, self.findings, self.slices).to_dict() | {"host": self.host}

    def to_json(self) -> str:
        """The line of `tputopo doctor --format json`, which check_text() reads."""
        return self._line


def observe_host(slice: Slice | str | None = None, *, root: str | os.PathLike[str] = "/") -> dict[str, Any]:
    """A snapshot of this host, with the keys of schemas/host.schema.json. It opens no device and writes nothing.

    `root` is the folder that has sys, proc, dev and tmp.
    """
    return dict(json.loads(_core.observe_host(slice=None if slice == "auto" else slice, root=path_of(root, "root"))))


def diagnose(host: Mapping[str, Any], *, ignore: Iterable[str] = ()) -> Diagnosis:
    """The findings about a snapshot, which may be from another machine."""
    row, line = _core.diagnose(host=json.dumps(dict(pairs_of(host, "host"))), ignore=items_of(ignore, "ignore"))
    report = report_of(row)
    return Diagnosis(report.file, report.verdict, report.findings, report.slices, line)


def doctor(
    slice: Slice | str | None = None, *, root: str | os.PathLike[str] = "/", ignore: Iterable[str] = ()
) -> Diagnosis:
    """Observes this host and diagnoses it. With no slice it takes the host's own, and goes on if there is none."""
    return diagnose(observe_host(slice, root=root), ignore=ignore)
