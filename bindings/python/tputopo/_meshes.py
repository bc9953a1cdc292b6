"""Logical meshes."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _core
from ._compiler import compile_only_devices
from ._core import Slice
from ._jax import by_slice_and_id
from ._values import Value, error_of, items_of, pairs_of, wrong_type

Axes = Mapping[str, int] | Sequence[int] | str


@dataclass(frozen=True)
class MeshAxis(Value):
    """One axis. `physical` has the factors taken from x, y, z and the core; it is None where JAX has a fixed order.

    The hop and the load are a model of one slice, not a measurement.
    """

    name: str | None
    ici: int
    dcn: int
    physical: tuple[int, int, int, int] | None
    longest_hop: int
    link_load: float
    is_closed_ring: bool


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Mesh(Value):
    """The devices of one or more slices on named axes. Get one from make_mesh().

    `version_caveat` is a sentence where JAX 0.10 and the newest build different meshes.
    """

    slice: Slice
    num_slices: int
    is_split: bool
    version_caveat: str | None
    shape: tuple[int, ...]
    if TYPE_CHECKING:
        _names: tuple[str | None, ...]
        _settings: dict[str, Any]
        _native: Any

    def __init__(self, slice: Slice | str, settings: dict[str, Any]) -> None:
        native = _core.Mesh(slice, settings)
        *facts, axes = native.facts()
        vars(self).update(
            zip(("slice", "num_slices", "is_split", "version_caveat", "_names", "shape"), (*facts, *zip(*axes)))
        )
        vars(self).update(_settings=settings, _native=native)

    @property
    def ids(self) -> tuple[int, ...]:
        """The id of every device, in row-major order. Ids start from 0 in each slice."""
        return tuple(self._native.ids())

    @property
    def slices(self) -> tuple[int, ...]:
        """The slice of every device, in the same order."""
        return tuple(self._native.slices())

    @property
    def axes(self) -> tuple[MeshAxis, ...]:
        """Each axis, with its cost."""
        return tuple(MeshAxis(*row) for row in self._native.axes())

    def shards(self, batch_axes: Iterable[str | int] | str) -> tuple[tuple[int, ...], ...]:
        """The shards of the batch that each process must load, by slice and then process index."""
        names = [batch_axes] if isinstance(batch_axes, str) else items_of(batch_axes, "batch_axes")
        return tuple(self._native.shards(list(map(str, names))))

    def to_json(self) -> str:
        """The line that `tputopo mesh --format json` prints."""
        return str(self._native.to_json())

    def to_jax(self, devices: Iterable[Any] | None = None, *, compile_only: bool = False) -> Any:
        """A jax.sharding.Mesh of `devices`, by default jax.devices(). A bare axis is named by its number.

        It refuses devices whose `coords` or `slice_index` are not those of this mesh's slices. With `compile_only`, it
        takes those of compile_only_devices(), and needs no TPU.
        """
        if not isinstance(compile_only, bool):
            raise wrong_type("compile_only", "True or False", compile_only)
        if compile_only and devices is not None:
            raise error_of("invalid_option", "compile_only makes its own devices; leave them out")
        if compile_only:
            devices = compile_only_devices(self.slice, self.num_slices)
        jax, numpy = importlib.import_module("jax"), importlib.import_module("numpy")
        given = jax.devices() if devices is None else items_of(devices, "devices")
        groups = by_slice_and_id(given, self.slice, self.num_slices)
        placed = [groups[own_slice][id] for own_slice, id in zip(self.slices, self.ids)]
        names = tuple(name or str(index) for index, name in enumerate(self._names))
        return jax.sharding.Mesh(numpy.array(placed).reshape(self.shape), names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and (other.slice, other.to_json()) == (self.slice, self.to_json())

    def __hash__(self) -> int:
        return hash((self.slice, self.shape))

    def __reduce__(self) -> tuple[Any, ...]:
        return Mesh, (self.slice, self._settings)

    def __repr__(self) -> str:
        axes = ",".join(f"{name}={size}" if name else str(size) for name, size in zip(self._names, self.shape))
        return f"<Mesh of {self.slice}: {axes}>"


def _pairs(axes: Axes, name: str) -> Any:
    if isinstance(axes, str):
        return axes
    return pairs_of(axes, name) if isinstance(axes, Mapping) else tuple((None, size) for size in items_of(axes, name))


def make_mesh(
    slice: Slice | str,
    axes: Axes,
    *,
    dcn: Axes = (),
    num_slices: int | None = None,
    allow_split: bool = False,
    contiguous: bool = False,
    order: str = "jax",
) -> Mesh:
    """The mesh that JAX would build: `axes` is {"data": -1, "tensor": 4} or bare sizes, with the busiest last.

    `dcn` gives the sizes across slices. `order="rings"` keeps JAX's groups, and reorders each into a better ring.
    `order="jax-0.10"` is that of JAX before it preferred the core axis of tpu7x.
    """
    settings = {"axes": _pairs(axes, "axes"), "dcn": _pairs(dcn, "dcn"), "num_slices": num_slices, "order": order}
    settings["prefers_core"] = order != "jax-0.10"
    return Mesh(slice, {**settings, "allow_split": bool(allow_split), "contiguous": bool(contiguous)})
