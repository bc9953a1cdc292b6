"""Host lists, worker maps, and what a machine says of itself."""

from __future__ import annotations

import os

from . import _core
from ._core import Slice
from ._values import Notice, Value, notices_of, pairs_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any


class HostList(Value):
    """Hosts in worker order. `slice` is set if the text was `describe` output; `notices` has likely mistakes."""

    hosts: tuple[str, ...]
    slice: Slice | None
    notices: tuple[Notice, ...]

    def __iter__(self) -> Iterator[str]:
        return iter(self.hosts)


class Detection(Value):
    """A machine's slice and its place in it. What no source gives is None or empty. make_plan() takes it."""

    slice: Slice
    hosts: tuple[str, ...]
    worker: int | None
    local_rank: int | None
    num_slices: int | None
    slice_id: int
    coordinator: str | None
    notices: tuple[Notice, ...]
    _native: Any


def _detection(native: Any) -> Detection:
    state = native.__getstate__()
    return Detection(*state[:7], notices_of(state[7]), native)


def detect() -> Detection:
    """The slice that this machine belongs to, from the environment and, on a TPU, the metadata server."""
    return _detection(_core.detect())


def detect_from(variables: Mapping[str, str], metadata: Mapping[str, str] | None = None) -> Detection:
    """The same from values that you give. It does no I/O."""
    return _detection(_core.detect_from([f"{name}={value}" for name, value in variables.items()], pairs_of(metadata)))


def _host_list(row: tuple[Any, ...]) -> HostList:
    return HostList(row[0], row[1], notices_of(row[2]))


def read_hosts(text: str | bytes) -> HostList:
    """Reads a list, a table, an inventory or the output of `gcloud compute tpus tpu-vm describe`."""
    return _host_list(_core.read_hosts(text))


def read_hosts_file(path: str | os.PathLike[str]) -> HostList:
    """The same from a file."""
    return _host_list(_core.read_hosts_file(os.fspath(path)))


def expand_host_pattern(pattern: str, slice: Slice | str, num_slices: int = 1) -> tuple[str, ...]:
    """`pattern` with {slice} and {worker} filled in, for every host of a job."""
    return tuple(_core.expand_host_pattern(pattern, slice, num_slices))


def read_worker_map(text: str | bytes) -> tuple[int, ...]:
    """The process index of each worker, from lines that hold worker=N and process_index=M."""
    return tuple(_core.read_worker_map(text))


def read_worker_map_file(path: str | os.PathLike[str]) -> tuple[int, ...]:
    """The same from a file."""
    return tuple(_core.read_worker_map_file(os.fspath(path)))
