"""Host lists, worker maps, and what a machine says of itself."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from . import _core
from ._core import Slice
from ._values import Notice, Value, notices_of, pairs_of, path_of


@dataclass(frozen=True)
class HostList(Value):
    """Hosts in worker order. `slice` is set if the text was `describe` output; `notices` has likely mistakes.

    `num_slices` is set if the text tells slices apart.
    """

    hosts: tuple[str, ...]
    slice: Slice | None = None
    notices: tuple[Notice, ...] = ()
    num_slices: int | None = None

    def __iter__(self) -> Iterator[str]:
        return iter(self.hosts)


@dataclass(frozen=True)
class Detection(Value):
    """A machine's slice and its place in it. What no source gives is None or empty. make_plan() takes it.

    The fields from `ports` on are what the platform has set up otherwise than a block would, and a plan keeps.
    """

    slice: Slice
    hosts: tuple[str, ...] = ()
    worker: int | None = None
    local_rank: int | None = None
    num_slices: int | None = None
    slice_id: int = 0
    coordinator: str | None = None
    notices: tuple[Notice, ...] = ()
    ports: tuple[tuple[str, int], ...] = ()
    resiliency_off: bool = False
    uses_metadata: bool = False
    metrics_ports: str | None = None
    wrap: tuple[bool, bool, bool] | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_native" in state:
            vars(self).update(vars(vars(self).pop("_native")))


class _StoredDetection:
    """Pickles of release 0.2 hold three fields of a Detection in an object of the module, which this stands for."""

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.ports = tuple((_core.ports[kind], number) for kind, number in state[8])
        self.resiliency_off, self.uses_metadata = state[9:11]


vars(_core)["Detection"] = _StoredDetection


def _detection(row: tuple[Any, ...]) -> Detection:
    return replace(Detection(*row), notices=notices_of(row[7]))


def detect() -> Detection:
    """The slice that this machine belongs to, from the environment and, on a TPU, the metadata server."""
    return _detection(_core.detect())


def detect_from(variables: Mapping[str, str], metadata: Mapping[str, str] | None = None) -> Detection:
    """The same from values that you give. It does no I/O."""
    entries = [f"{name}={value}" for name, value in pairs_of(variables, "variables")]
    return _detection(_core.detect_from(variables=entries, metadata=pairs_of(metadata, "metadata")))


def _host_list(row: tuple[Any, ...]) -> HostList:
    return HostList(row[0], row[1], notices_of(row[2]), row[3])


def read_hosts(text: str | bytes) -> HostList:
    """Reads a list, a table, an inventory or the output of `gcloud compute tpus tpu-vm describe`."""
    return _host_list(_core.read_hosts(text=text))


def read_hosts_file(path: str | os.PathLike[str]) -> HostList:
    """The same from a file."""
    return _host_list(_core.read_hosts_file(path=path_of(path, "path")))


def expand_host_pattern(pattern: str, slice: Slice | str, num_slices: int = 1) -> tuple[str, ...]:
    """`pattern` with {slice} and {worker} filled in, for every host of a job."""
    return tuple(_core.expand_host_pattern(**locals()))


def read_worker_map(text: str | bytes) -> tuple[int, ...]:
    """The process index of each worker, from lines that hold worker=N and process_index=M."""
    return tuple(_core.read_worker_map(text=text))


class NamedWorkerMap(tuple[int, ...]):
    """A worker map that knows the hosts on which it was made. It is stored without them."""

    hosts: tuple[str, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


def read_worker_map_file(path: str | os.PathLike[str]) -> tuple[int, ...]:
    """The same from a file. make_plan() refuses it if its hosts are those of an earlier TPU VM."""
    process_indexes, hosts = _core.read_worker_map_file(path=path_of(path, "path"))
    named = NamedWorkerMap(process_indexes)
    named.hosts = hosts
    return named
