"""Plans, and the block of each process."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterable, Iterator, KeysView, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from ._core import Slice
from ._platform import Detection, HostList, NamedWorkerMap, detect
from ._types import Profile
from ._values import Notice, Value, items_of, notices_of, pairs_of, wrong_type


@dataclass(frozen=True)
class Note(Value):
    """Where a plan is based on weak evidence, or a framework is known to trip on it. `code` is stable."""

    code: str
    variable: str | None
    message: str

    def __str__(self) -> str:
        return f"{self.variable}: {self.message}" if self.variable else self.message


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Block(Mapping[str, str]):
    """The variables that one process must have. `unset` has the names that it must not inherit.

    `notices` says what worker="auto" went by, and what disagrees.
    """

    plan: Plan
    slice_id: int
    worker: int
    local_rank: int
    host: str
    subslice: int | None
    notices: tuple[Notice, ...] = ()
    if TYPE_CHECKING:
        _variables: dict[str, str] = {}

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
        merged = dict(pairs_of(parent, "parent"))
        self.apply(merged)
        return merged

    def apply(self, environment: MutableMapping[str, str] | None = None) -> None:
        """Changes os.environ, or another mapping. Call it before jax or torch_xla is imported."""
        target = os.environ if environment is None else environment
        if not isinstance(target, MutableMapping):
            raise wrong_type("environment", "a mapping that can be changed", target)
        if target is os.environ and getattr(sys.modules.get("jax._src.xla_bridge"), "_backends", None):
            message = "JAX has already started its backend, which will not see this block; call apply() before that"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        for name in self.unset:
            target.pop(name, None)
        target.update(self._variables)

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan.block, (self.plan, self.worker, self.local_rank, self.slice_id)

    def __repr__(self) -> str:
        process = f"slice {self.slice_id}, worker {self.worker}, local rank {self.local_rank}"
        return f"<Block of {self.plan.slice}: {process}, {len(self)} variables>"


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Plan(Value):
    """A validated job. Get one from make_plan(). `notices` has the doubts about its hosts and its detection."""

    slice: Slice
    profile: Profile
    num_slices: int
    processes_per_host: int
    processes: int
    notes: tuple[Note, ...]
    notices: tuple[Notice, ...]
    if TYPE_CHECKING:
        _unset: tuple[str, ...]
        _lacks_slice_id: bool
        _given: tuple[Slice | str, dict[str, Any]]
        _native: Any

    def __init__(self, slice: Slice | str, settings: dict[str, Any]) -> None:
        native = _core.Plan(slice, settings)
        *facts, notes, notices = native.facts()
        names = ("slice", "profile", "num_slices", "processes_per_host", "processes", "_unset", "_lacks_slice_id")
        vars(self).update(zip(names, facts), notes=tuple(Note(*row) for row in notes), notices=notices_of(notices))
        vars(self).update(_given=(slice, settings), _native=native)

    def block(
        self, worker: int | Literal["auto"] | None = None, local_rank: int | None = None, slice_id: int | None = None
    ) -> Block:
        """The block of one process; by default, that of rank 0. A plan with several slices needs `slice_id`.

        worker="auto" finds this machine as `--worker auto` does. In a plan made from detect(), that is the default.
        """
        if self._lacks_slice_id and slice_id is not None:
            return Plan(self._given[0], {**self._given[1], "slice_id": slice_id}).block(worker, local_rank)
        fields, notices = self._native.choose(worker, local_rank, slice_id)
        block = Block(self, fields)
        vars(block)["notices"] = notices_of(notices)
        return block

    def blocks_of_worker(self, worker: int | Literal["auto"], slice_id: int | None = None) -> list[Block]:
        """The blocks of one host, by local rank."""
        return [self.block(worker, rank, slice_id) for rank in range(self.processes_per_host)]

    def blocks_of_host(self, host: str) -> list[Block]:
        """The blocks of the host that the job lists under this name or address, by local rank."""
        return [Block(self, fields) for fields in self._native.blocks_of_host(host)]

    def blocks(self) -> list[Block]:
        """Every block, by slice, worker and local rank."""
        return [Block(self, fields) for fields in self._native.blocks()]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plan) and bool(other._native.key() == self._native.key())

    def __hash__(self) -> int:
        return hash((self.slice, self.profile, self.processes))

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, self._given

    def __repr__(self) -> str:
        return f"<Plan of {self.slice} ({self.slice.topology}): profile={self.profile}, processes={self.processes}>"


def job_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Keyword arguments of make_plan() over its defaults, as copies that later changes do not reach."""
    settings = dict(make_plan.__kwdefaults__ or {})
    if unknown := given.keys() - settings.keys():
        raise TypeError(f"a job has no setting {min(unknown)!r}")
    settings.update(given)
    if isinstance(settings["subslice"], list):
        settings["subslice"] = tuple(settings["subslice"])
    if isinstance(settings["worker_map"], Mapping):
        settings["worker_map"] = _core.make_worker_map(worker_map=pairs_of(settings["worker_map"], "worker_map"))
    for key in ("hosts", "service_hosts", "job_bounds", "chips", "worker_map", "unset"):
        if isinstance(settings[key], (set, frozenset)) and key != "unset":
            raise TypeError(f"{key} must have an order, the same on every worker, and a set has none")
        if settings[key] is not None and not isinstance(settings[key], (str, HostList, NamedWorkerMap)):
            settings[key] = items_of(settings[key], key)
    return {**settings, **{key: pairs_of(settings[key], key) for key in ("ports", "extra_variables")}}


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
    subslice: Slice | str | Sequence[int] | None = None,
    worker_map: Iterable[int] | Mapping[int, int] | None = None,
    ports: Mapping[str, int] | None = None,
    extra_variables: Mapping[str, str] | None = None,
    unset: Iterable[str] | str = (),
    no_metadata: bool = False,
) -> Plan:
    """Validates a job. Each setting means what the flag of `tputopo env` does; `ports` is as {"base": 9000}.

    Given "auto" or what detect() found in place of a slice, it also takes the hosts and the multislice place from that.
    A HostList as `hosts` brings the shape that its file describes, if the slice's name leaves it open.
    """
    given = dict(locals())
    del given["slice"]
    settings = job_settings(given)
    if slice == "auto":
        slice = detect()
    if isinstance(slice, Detection):
        return Plan(slice.slice, {**settings, "detected": slice})
    if not isinstance(slice, (Slice, str)):
        raise wrong_type("slice", "a Slice, its name or a Detection", slice)
    return Plan(slice, settings)
