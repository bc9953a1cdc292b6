"""Plans, and the block of each process."""

from __future__ import annotations

import os

from . import _core
from ._core import Slice
from ._values import Immutable, Value, error_of, pairs_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, KeysView, Mapping, MutableMapping
    from typing import Any

    from ._platform import Detection
else:
    # The same class, in a module that Python has already loaded.
    from _collections_abc import Mapping


class Note(Value):
    """Where a plan rests on weak evidence, or a known consumer will trip on it. `code` is stable."""

    code: str
    variable: str | None
    message: str

    def __str__(self) -> str:
        return f"{self.variable}: {self.message}" if self.variable else self.message


class Block(Immutable, Mapping[str, str]):
    """The variables that one process must have. `unset` has the names that it must not inherit."""

    plan: Plan
    slice_id: int
    worker: int
    local_rank: int
    host: str
    subslice: int | None
    _variables: dict[str, str]

    def __init__(self, plan: Plan, fields: tuple[dict[str, str], int, int, int, str, int | None]) -> None:
        own = vars(self)
        own["plan"] = plan
        own["_variables"], own["slice_id"], own["worker"], own["local_rank"], own["host"], own["subslice"] = fields

    @property
    def unset(self) -> tuple[str, ...]:
        return self.plan._unset

    def __getitem__(self, name: str) -> str:
        return self._variables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def keys(self) -> KeysView[str]:
        return self._variables.keys()

    def to_dict(self) -> dict[str, str]:
        """A copy of the variables."""
        return self._variables.copy()

    def to_string(self, format: str = "sh") -> str:
        """The block as a file in one of `tputopo.formats`."""
        return str(self.plan._native.text(self.slice_id, self.worker, self.local_rank, format))

    def merged_over(self, parent: Mapping[str, str]) -> dict[str, str]:
        """The block over `parent`, less the names to unset: the `env` of a child process."""
        merged = dict(parent)
        self.apply(merged)
        return merged

    def apply(self, environment: MutableMapping[str, str] | None = None) -> None:
        """Changes os.environ, or another mapping. Call it before jax or torch_xla is imported."""
        target = os.environ if environment is None else environment
        for name in self.unset:
            target.pop(name, None)
        target.update(self._variables)

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan.block, (self.plan, self.worker, self.local_rank, self.slice_id)

    def __repr__(self) -> str:
        process = f"slice {self.slice_id}, worker {self.worker}, local rank {self.local_rank}"
        return f"<Block of {self.plan.slice}: {process}, {len(self)} variables>"


class Plan(Immutable):
    """A validated job. Get one from make_plan()."""

    slice: Slice
    profile: str
    num_slices: int
    processes_per_host: int
    processes: int
    notes: tuple[Note, ...]
    _unset: tuple[str, ...]
    _settings: dict[str, Any]
    _native: Any

    def __init__(self, slice: Slice | str, settings: dict[str, Any]) -> None:
        native = _core.Plan(slice, settings)
        *facts, notes = native.facts()
        vars(self).update(zip(("slice", "profile", "num_slices", "processes_per_host", "processes", "_unset"), facts))
        vars(self).update(notes=tuple(Note(*row) for row in notes), _settings=settings, _native=native)

    def block(self, worker: int | None = None, local_rank: int | None = None, slice_id: int | None = None) -> Block:
        """The block of one process. In a plan made from detect(), the default is this machine's."""
        own = self._settings
        if worker is None:
            worker = own.get("worker")
        if worker is None and self.slice.hosts > 1 and self.profile != "split":
            raise error_of("out_of_range", f"{self.slice} has {self.slice.hosts} workers; say which with worker=")
        rank = own.get("local_rank") if local_rank is None else local_rank
        return Block(
            self, self._native.block(own["slice_id"] if slice_id is None else slice_id, worker or 0, rank or 0)
        )

    def blocks_of_worker(self, worker: int, slice_id: int | None = None) -> list[Block]:
        """The blocks of one host, by local rank."""
        return [self.block(worker, rank, slice_id) for rank in range(self.processes_per_host)]

    def blocks(self) -> list[Block]:
        """Every block, by slice, worker and local rank."""
        return [Block(self, fields) for fields in map(self._native.block_at, range(self.processes))]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plan) and (other.slice, other._settings) == (self.slice, self._settings)

    def __hash__(self) -> int:
        return hash((self.slice, self.profile, self.processes))

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (self.slice, self._settings)

    def __repr__(self) -> str:
        return f"<Plan of {self.slice} ({self.slice.topology}): profile={self.profile}, processes={self.processes}>"


def job_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Keyword arguments of make_plan() over its defaults, as copies that later changes do not reach."""
    settings = dict(make_plan.__kwdefaults__ or {})
    if unknown := given.keys() - settings.keys():
        raise TypeError(f"a job has no setting {min(unknown)!r}")
    settings.update(given)
    for key in ("hosts", "service_hosts", "job_bounds", "chips", "worker_map", "unset"):
        if isinstance(settings[key], (set, frozenset)) and key != "unset":
            raise TypeError(f"{key} must have an order, the same on every worker, and a set has none")
        if settings[key] is not None and not isinstance(settings[key], str):
            settings[key] = tuple(settings[key])
    return {**settings, "ports": pairs_of(settings["ports"]), "extra_variables": pairs_of(settings["extra_variables"])}


def make_plan(
    slice: Slice | str | Detection,
    *,
    profile: str = "host",
    hosts: Iterable[str] | str = (),
    service_hosts: Iterable[str] | str = (),
    num_slices: int | None = None,
    coordinator: str | None = None,
    slice_id: int | None = None,
    processes_per_host: int | None = None,
    chips_per_job: int | None = None,
    job_bounds: tuple[int, int, int] | None = None,
    chips: Iterable[int] | None = None,
    subslice: str | None = None,
    worker_map: Iterable[int] | None = None,
    ports: Mapping[str, int] | None = None,
    extra_variables: Mapping[str, str] | None = None,
    unset: Iterable[str] | str = (),
) -> Plan:
    """Validates a job. Each setting means what the flag of `tputopo env` does; `ports` is as {"base": 9000}.

    Given what detect() found in place of a slice, it also takes the hosts and the multislice place from that.
    """
    given = dict(locals())
    del given["slice"]
    settings = job_settings(given)
    if isinstance(slice, (Slice, str)):
        return Plan(slice, settings)
    if not hasattr(slice, "_native"):
        raise TypeError(f"expected a Slice, its name or a Detection, not {type(slice).__name__}")
    own = {"detected": slice, "worker": slice.worker, "local_rank": slice.local_rank if profile == "host" else None}
    if slice_id is None and profile != "split" and not subslice:
        own["slice_id"] = slice.slice_id
    return Plan(slice.slice, {**settings, **own})
